package dev.agentbridge.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.model.Usage;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.ChatRecord;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/** One prompt, from the user's message to the response: record it, ask for leave, run the job, report. */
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

    JsonNode run(List<JsonNode> blocks) {
        try (history) {
            Prompt prompt = Prompt.read(blocks, directory);
            List<Path> earlierTurns = chat.history().turns();
            record(prompt);
            Continuation continuation =
                    new Continuation(bridge, settings.agent(), chat, stream, permissions, cancellation);
            Outcome outcome = continuation.run(briefFor(prompt), earlierTurns).orElse(null);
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

    private void record(Prompt prompt) {
        // Hidden before it is cut, or half of a key would be left.
        String title =
                Excerpts.oneLine(redaction.hide(Excerpts.head(prompt.text().strip(), 20_000)), TITLE_CHARS);
        ChatRecord saved = chat.change(old -> old.withTitle(Objects.requireNonNullElse(old.title(), title))
                .withUpdatedAt(settings.clock().instant()));
        // The id keeps an unanswered prompt apart from the next one in a replay.
        String messageId = UUID.randomUUID().toString();
        prompt.blocks()
                .forEach(block -> stream.keep(
                        Updates.of(Updates.USER).put("messageId", messageId).set("content", block)));
        chat.update(Updates.info(saved));
    }

    private Brief briefFor(Prompt prompt) {

        AgentOptions options = AgentOptions.builder()
                .streamText(true)
                .mcpServers(chat.mcpServers())
                .authless(choices.authless())
                .build();
        return Brief.builder(
                        "acp",
                        settings.agent().name(),
                        ChatMode.of(choices) == ChatMode.PLAN ? prompt.text() + PLAN_REQUEST : prompt.text())
                .access(access())
                .model(settings.model(choices))
                .directory(directory)
                .timeout(settings.timeout())
                .attachments(prompt.attachments())
                .options(options)
                .build();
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
}
