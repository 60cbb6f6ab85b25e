package dev.agentbridge.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.admit.Admission;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.model.Usage;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.ChatRecord;
import dev.agentbridge.store.ChatRecord.Conversation;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Handles one prompt: it records the user's message, asks for permission, runs the job and reports the outcome. */
final class Turn {
    private static final int TITLE_CHARS = 80;
    private static final String PLAN_REQUEST =
            "\n\nFor this message, change nothing. Look into it and reply with a step-by-step plan.";

    private final Bridge bridge;
    private final AcpSettings settings;
    private final OpenChat chat;
    private final ChatRecord choices;
    private final Cancellation cancellation;
    private final Redaction redaction;
    private final Path directory;
    private final TurnWriter history;
    private final TurnStream stream;
    private final PermissionPrompts permissions;

    Turn(Bridge bridge, AcpSettings settings, OpenChat chat, ChatRecord choices, Cancellation cancellation) {
        this.bridge = bridge;
        this.settings = settings;
        this.chat = chat;
        this.choices = choices;
        this.cancellation = cancellation;
        this.redaction = chat.withCredentials(bridge.redaction());
        this.directory = chat.record().cwd();
        this.history = new TurnWriter(chat.history()::nextTurn);
        this.stream = new TurnStream(chat::update, history, redaction, directory);
        this.permissions = new PermissionPrompts(chat, stream, cancellation, directory);
    }

    /**
     * Runs the turn and returns the response. {@code underWay} is called once the user's message is in the history and
     * the request has been built from the chat's state.
     */
    JsonNode run(List<JsonNode> blocks, Consumer<TurnStream> underWay) {
        try (history) {
            Prompt prompt = new Prompt(blocks, directory);
            List<Path> earlierTurns = chat.history().turns();
            record(prompt.text(), blocks);
            JobRequest request = requestFor(prompt);
            underWay.accept(stream);
            Outcome outcome = converse(request, earlierTurns).orElse(null);
            if (outcome == null) {
                stream.finish("");
                return TurnReport.cancelled();
            }
            report(outcome);
            return TurnReport.response(outcome, cancellation.isCancelled(), redaction);
        } catch (InterruptedException e) {
            cancellation.cancel();
            Thread.currentThread().interrupt();
            return TurnReport.cancelled();
        }
    }

    private void record(String text, List<JsonNode> blocks) {
        // Keys are hidden before the title is shortened, because half of a key would no longer be recognised.
        String title = Excerpts.oneLine(redaction.hide(Excerpts.head(text.strip(), 20_000)), TITLE_CHARS);
        ChatRecord saved = chat.change(old -> old.withTitle(Objects.requireNonNullElse(old.title(), title))
                .withUpdatedAt(settings.clock().instant()));
        // The id keeps an unanswered prompt apart from the next one in a replay.
        String messageId = UUID.randomUUID().toString();
        blocks.forEach(block ->
                stream.keep(Updates.of(Updates.USER).put("messageId", messageId).set("content", block)));
        chat.update(Updates.info(saved));
    }

    private JobRequest requestFor(Prompt prompt) {
        String task = ChatMode.of(choices) == ChatMode.PLAN ? prompt.text() + PLAN_REQUEST : prompt.text();
        AgentOptions options = AgentOptions.builder()
                .streamText(true)
                .mcpServers(chat.mcpServers())
                .authless(choices.authless())
                .build();
        JobRequest request = JobRequest.builder("acp", settings.agent().name(), task)
                .account(settings.account())
                .title(task)
                .access(access())
                .model(settings.model(choices))
                .directory(directory)
                .timeout(settings.timeout())
                .attachments(prompt.attachments())
                .options(options)
                .build();
        return settings.byAuto() ? bridge.onOwnAccount(request) : request;
    }

    private Access access() {
        if (ChatMode.of(choices) != ChatMode.CODE) {
            return Access.READ;
        }
        if (bridge.readOnly(directory)) {
            stream.remark(
                    "This turn is read-only",
                    "`read_only` is set, in agent-bridge's settings or in this repository's `.agent-bridge.json`.");
            return Access.READ;
        }
        return settings.force(choices) ? Access.FULL : Access.EDIT;
    }

    /**
     * Runs the job in the agent's existing conversation. If that cannot be resumed, it starts a new conversation and
     * gives it a recap of the history. Returns empty if the turn is cancelled before its job starts.
     */
    private Optional<Outcome> converse(JobRequest asked, List<Path> earlierTurns) throws InterruptedException {
        Conversation known = chat.record().conversation();
        boolean resumes = known != null && isResumable(known, asked);
        List<Path> moved = Objects.requireNonNullElse(chat.record().earlierCwds(), List.of());
        List<Gathered> recap = known != null && resumes && known.complete() ? List.of() : Recap.of(earlierTurns, moved);
        Admission admission =
                permitted(asked.withContext(recap).withSessionId(known != null && resumes ? known.id() : null));
        if (cancellation.isCancelled()) {
            return Optional.empty();
        }
        if (!resumes && (known != null || !recap.isEmpty())) {
            announceNewConversation(recap);
        }
        Outcome outcome = runJob(admission);
        if (resumes && outcome.ending().sessionLost() && !cancellation.isCancelled()) {
            recap = Recap.of(earlierTurns, moved);
            announceNewConversation(recap);
            outcome = runJob(bridge.admit(admission.asked().withContext(recap).withSessionId(null)));
        }
        return Optional.of(outcome);
    }

    private boolean isResumable(Conversation known, JobRequest request) {
        return bridge.session(known.id())
                .filter(session -> session.agent().equals(request.agent()))
                .filter(session -> session.directory().equals(Folders.real(directory)))
                .isPresent();
    }

    /**
     * Admits the request, as a read-only one if the user declines to allow edits. The user is not asked about a request
     * that would be refused anyway.
     */
    private Admission permitted(JobRequest request) throws InterruptedException {
        Admission admission = bridge.admit(request);
        boolean mustAsk = request.access() == Access.EDIT
                && !settings.agent().has(Descriptor.Trait.FORWARDS_PERMISSIONS)
                && admission.refusal().isEmpty();
        if (!mustAsk) {
            return admission;
        }
        // The rules may have changed while the question was open.
        return bridge.admit(permissions.allowsEdits(settings.agent()) ? request : request.withAccess(Access.READ));
    }

    private void announceNewConversation(List<Gathered> recap) {
        stream.remark(
                "The agent's conversation can't be resumed here, so it starts a new one",
                recap.isEmpty()
                        ? "No earlier answer was saved, so it knows only this message."
                        : "It is given this session's messages, without tool output or attachments.");
    }

    private Outcome runJob(Admission admission) throws InterruptedException {
        JobRequest request = admission.asked();
        Watcher watcher = new Watcher(request);
        Job job = bridge.submit(admission, watcher);
        cancellation.onCancel(job::cancel);
        Outcome outcome = job.await();
        if (outcome.agent().equals(request.agent())) {
            watcher.saveConversation(outcome.ending().sessionId());
        } else {
            // A fallback agent answered, so our own agent has missed a turn.
            chat.change(old -> old.conversation() == null
                    ? old
                    : old.withConversation(new Conversation(old.conversation().id(), false)));
        }
        return outcome;
    }

    private void report(Outcome outcome) {
        Usage usage = outcome.ending().usage();
        double cost = Objects.requireNonNullElse(usage.costUsd(), 0.0);
        ChatRecord saved = chat.change(old -> old.withCostUsd(old.costUsd() + cost)
                .withUpdatedAt(settings.clock().instant()));
        stream.finish(outcome.ending().answer());
        Updates.usage(usage, saved.costUsd()).ifPresent(stream::send);
        TurnReport.showReceipt(outcome, stream);
        if (TurnReport.isError(outcome, cancellation.isCancelled())) {
            // The client shows the error response now, but a replay has no responses.
            ToolCall failure = Updates.ownCall(ToolCall.Kind.OTHER, "The turn failed");
            stream.keep(Updates.of("tool_call")
                    .setAll(Updates.toolCall(
                            failure, AgentEvent.Progress.FAILED, TurnReport.cause(outcome), directory)));
        }
        if (history.failed()) {
            stream.remark(
                    "This turn was not saved",
                    "It will be missing when the session is loaded again. Check that " + settings.chats()
                            + " is writable and that its disk has room.");
        }
    }

    private final class Watcher implements Observer {
        private final JobRequest request;
        private @Nullable String lastSavedId;

        Watcher(JobRequest request) {
            this.request = request;
        }

        @Override
        public void on(AgentEvent event) {
            if (event instanceof AgentEvent.Started started && !isAnotherAgents(started.sessionId())) {
                saveConversation(started.sessionId());
            }
            stream.on(event);
        }

        @Override
        public Optional<Approver> approver() {
            return Optional.of(permissions::allows);
        }

        private boolean isAnotherAgents(@Nullable String id) {
            return id != null
                    && bridge.session(id)
                            .filter(known -> !known.agent().equals(request.agent()))
                            .isPresent();
        }

        /**
         * Saves the id of the agent's conversation at once, so that it can be resumed even if our process is killed
         * during the turn. After a hand-over, this may be called with a second id.
         */
        synchronized void saveConversation(@Nullable String id) {
            if (id == null || id.equals(lastSavedId)) {
                return;
            }
            lastSavedId = id;
            boolean complete = request.sessionId() == null || id.equals(request.sessionId());
            chat.change(old -> old.withConversation(new Conversation(id, complete)));
            if (!complete) {
                stream.remark(
                        "The agent started a new conversation",
                        "It may have forgotten the earlier one, and is given this session's messages with your next prompt.");
            }
        }
    }
}
