package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.AnswerSchema;
import dev.agentbridge.agents.stream.AnswerBuffer;
import dev.agentbridge.agents.stream.CliReport;
import dev.agentbridge.agents.stream.StreamDecoder;
import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.agents.stream.Transcript;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.text.Excerpts;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the events of {@code codex exec --json}, and decides how the run went. */
final class CodexDecoder implements StreamDecoder {
    /** Codex gives a failure no code, so we recognise its kind from its message. */
    private static final Pattern LOGIN =
            Pattern.compile("unexpected status 401|Your access token could not be refreshed");

    private static final Pattern UNKNOWN_KEY = Pattern.compile("unknown configuration field `([^`]{1,200})` for -c");
    private static final Pattern FENCED = Pattern.compile("(?s)```\\w*\\R(.*)```");

    private final AgentRun run;
    private final Transcript transcript;
    private final CodexCredentials credentials;
    private final SessionMeter meter;
    private final @Nullable AnswerSchema schema;
    private final RunningCommands running;
    private final CodexSteps steps;
    private final CodexSandbox sandbox;
    private final OverruledSettings overruled;
    private @Nullable String session;
    private @Nullable String failure;
    private boolean completed;
    private boolean lostLastMessage;

    CodexDecoder(AgentRun run, CodexCredentials credentials, SessionMeter meter, @Nullable AnswerSchema schema) {
        this.run = run;
        this.transcript = run.transcript();
        this.credentials = credentials;
        this.meter = meter;
        this.schema = schema;
        this.running = new RunningCommands(run.shellLines());
        this.steps = new CodexSteps(run, running);
        this.sandbox = new CodexSandbox(credentials);
        this.overruled = new OverruledSettings(run);
    }

    @Override
    public void event(JsonView event) {
        switch (event.get("type").word()) {
            case "thread.started" -> started(event.get("thread_id").name());
            case "item.started" -> steps.item(event.get("item"), false);
            case "item.completed" -> item(event.get("item"));
            case "error" -> {
                if (event.get("message").word().startsWith("Reconnecting")) {
                    transcript.retry(Excerpts.oneLine(
                            transcript.withoutSecrets(event.get("message").excerpt()), 200));
                }
            }
            case "turn.completed" -> {
                completed = true;
                meter.completed(event.get("usage"));
                steps.endTurn();
                run.turnOver();
            }
            case "turn.failed" -> {
                failure = event.get("error").get("message").excerpt();
                run.turnOver();
            }
            default -> {}
        }
    }

    @Override
    public void skipped(String head) {
        lostLastMessage |= head.contains("\"type\":\"agent_message\"");
    }

    @Override
    public CliReport report(String diagnostics) {
        meter.report(session, completed || failure != null);
        if (completed || failure != null) {
            running.report(new Rollouts(credentials.cli().environment()), session);
        }
        if (session != null && failure == null && !run.brief().options().persistSession()) {
            new UnsavedRunMeter(run, credentials).report();
        }
        if (diagnostics.contains("patch rejected")) {
            // Codex reports a rejected patch only on stderr, and doesn't name the file.
            transcript.tools().deny(new ToolCall("patch", ToolCall.Kind.EDIT, "Edit", null, null));
        }
        if (failure != null) {
            return failed(failure);
        }
        Matcher unknownKey = UNKNOWN_KEY.matcher(diagnostics);
        if (session == null && unknownKey.find()) {
            return new CliReport.FalseStart(
                    "Codex doesn't know the setting " + unknownKey.group(1) + ", which a delegated run needs."
                            + " Update Codex and agent-bridge, or ask another agent.",
                    unknownKey.group(1));
        }
        if (session == null && diagnostics.contains("no rollout found")) {
            transcript.ending().sessionLost(true);
            return new CliReport.Failed("Codex no longer has that session. " + Advice.START_NEW_SESSION);
        }
        if (session == null
                && diagnostics.contains("fs sandbox helper failed")
                && (diagnostics.contains("in mount table") || diagnostics.contains("failed to enumerate"))) {
            // Now and then one of Codex's placeholders vanishes while Codex is mounting over it, or searching its
            // folder.
            return new CliReport.FalseStart("Codex could not start its sandbox:\n" + TerminalText.ends(diagnostics));
        }
        return completed
                ? steps.sandboxFault(sandbox)
                        .<CliReport>map(CliReport.Failed::new)
                        .orElseGet(this::answered)
                : new CliReport.Unfinished();
    }

    private void started(@Nullable String id) {
        String asked = run.brief().sessionId();
        if (asked != null && !asked.equals(id)) {
            run.abort("Codex started a new session instead of continuing " + asked + ". " + Advice.START_NEW_SESSION);
            transcript.ending().sessionLost(true);
            return;
        }
        if (session == null && id != null) {
            if (run.brief().options().persistSession()) {
                meter.watch(id);
            } else {
                new UnsavedRunMeter(run, credentials).watch();
            }
        }
        session = id;
        transcript.start(id, run.brief().model());
    }

    private void item(JsonView item) {
        switch (item.get("type").word()) {
            case "agent_message" -> {
                lostLastMessage = false;
                transcript.answer().say(item.get("text"));
                transcript.answer().endMessage();
            }
            case "reasoning" -> transcript.answer().think(item.get("text"));
            case "error" -> {
                String warning = item.get("message").excerpt();
                transcript.emit(new AgentEvent.Notice(Excerpts.oneLine(transcript.withoutSecrets(warning), 200)));
                overruled.warned(warning);
            }
            default -> steps.item(item, true);
        }
    }

    private CliReport answered() {
        if (lostLastMessage) {
            return new CliReport.Failed("The last message was too long to read. Ask for a shorter answer.");
        }
        AnswerBuffer answer = transcript.answer();
        return schema == null
                ? new CliReport.Answered()
                : schema.conclude(run, unfenced(answer.ending(answer.limit())));
    }

    /**
     * Removes a code fence around the answer. A schema given in the prompt is not enforced, and models often put their
     * JSON in a fence.
     */
    private static String unfenced(String message) {
        Matcher fenced = FENCED.matcher(message.strip());
        return fenced.matches() ? fenced.group(1) : message;
    }

    private CliReport failed(String message) {
        Optional<CodexLimit> limit = meter.limit(message, credentials.cli().environment());
        if (limit.isPresent()) {
            transcript.ending().limitResetsAt(limit.get().resetsAt());
            return CliReport.Failed.atLimit(run.brief().agent(), limit.get().explain(message));
        }
        // The message may be the API's whole JSON reply.
        byte[] bytes = message.getBytes(UTF_8);
        String said = TerminalText.plain(JsonView.of(bytes, 0, bytes.length)
                .get("error")
                .get("message")
                .textOr(message, JsonView.EXCERPT_BYTES));
        return LOGIN.matcher(message).lookingAt()
                ? new CliReport.Failed(
                        Status.AUTH_REQUIRED, "codex is not logged in. " + credentials.advice() + " It said:\n" + said)
                : new CliReport.Failed("codex failed: " + said);
    }
}
