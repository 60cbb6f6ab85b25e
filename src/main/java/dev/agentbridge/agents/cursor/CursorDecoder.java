package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.stream.AnswerBuffer;
import dev.agentbridge.agents.stream.CliReport;
import dev.agentbridge.agents.stream.CliReport.Failed;
import dev.agentbridge.agents.stream.StreamDecoder;
import dev.agentbridge.agents.stream.Transcript;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.UsageBuilder;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads Cursor's stream-json. */
final class CursorDecoder implements StreamDecoder {
    private static final int COMPARED_BYTES = 64 * 1024;
    private static final Pattern SUCCESS = Pattern.compile("^\\{\"type\":\"result\".*\"is_error\":false");

    private final AgentRun run;
    private final Transcript transcript;
    private final AnswerBuffer answer;
    private final BackgroundCommands background;
    private final CursorTools tools;
    private final CursorFailures failures;
    private final boolean askedForDeltas;
    private final Optional<DefaultModel> usersModel;
    private boolean sawDelta;
    private boolean deltasAwaitRepeat;
    private boolean lostLastMessage;
    private boolean succeeded;
    private @Nullable String error;

    /** The start of the latest piece of a message, as it was sent. */
    private String lastWords = "";

    CursorDecoder(AgentRun run, boolean askedForDeltas, CursorFailures failures, Optional<DefaultModel> usersModel) {
        this.run = run;
        this.usersModel = usersModel;
        this.transcript = run.transcript();
        this.answer = transcript.answer();
        this.background = new BackgroundCommands(run);
        this.tools = new CursorTools(run, background);
        this.failures = failures;
        this.askedForDeltas = askedForDeltas;
        transcript.holdBackNotices(CursorFailures.NOTICES, CursorFailures.ERRORS);
    }

    @Override
    public void event(JsonView event) {
        switch (event.get("type").word()) {
            case "system" -> system(event);
            case "thinking" -> answer.think(event.get("text"));
            case "assistant" -> assistant(event);
            case "tool_call" -> {
                answer.endMessage();
                deltasAwaitRepeat = false;
                tools.call(event);
            }
            case "interaction_query" -> tools.query(event);
            case "connection", "retry" -> retry(event);
            case "error" -> error = event.firstText("message", "error").excerpt();
            case "result" -> result(event);
            default -> {}
        }
    }

    @Override
    public void skipped(String head) {
        if (head.startsWith("{\"type\":\"assistant\"")) {
            lostLastMessage = !(askedForDeltas && sawDelta);
        } else if (SUCCESS.matcher(head).find()) {
            // The result event repeats every message, so it can be too long to read even when no single message was.
            succeeded = true;
            run.turnOver();
        } else {
            tools.skipped(head);
        }
    }

    @Override
    public CliReport report(String diagnostics) {
        background.reportThoseStillRunning();
        usersModel.ifPresent(DefaultModel::putBack);
        if (!succeeded) {
            return failures.explain(error, diagnostics, transcript);
        }
        if (lostLastMessage) {
            return new Failed("The last message was too long to read. Ask for a shorter answer.");
        }
        return failures.inPlaceOfAnswer(transcript).orElseGet(CliReport.Answered::new);
    }

    private void system(JsonView event) {
        if (event.get("subtype").is("task_notification")) {
            background.notification(event);
        }
        if (!event.get("subtype").is("init")) {
            return;
        }
        usersModel.ifPresent(DefaultModel::putBack);
        String session = event.get("session_id").name();
        String asked = run.brief().sessionId();
        if (asked != null && session != null && !asked.equals(session)) {
            transcript.note("Cursor started a new chat instead of continuing session " + asked + ".");
        }
        transcript.start(session, event.get("model").name());
    }

    /**
     * Reads a piece of a message (a delta), or the whole message, which Cursor sends again after its deltas. The two
     * are told apart by their fields and not by their text, because a delta may also repeat earlier text.
     */
    private void assistant(JsonView event) {
        boolean delta = event.get("timestamp_ms").exists()
                && !event.get("model_call_id").exists();
        JsonView content = event.get("message").get("content");
        lostLastMessage = false;
        forEachText(content, this::remember);
        if (delta) {
            sawDelta = true;
            deltasAwaitRepeat = true;
            forEachText(content, answer::say);
            return;
        }
        if (!(askedForDeltas && sawDelta)) {
            forEachText(content, deltasAwaitRepeat ? answer::restate : answer::say);
        }
        deltasAwaitRepeat = false;
        answer.endMessage();
    }

    private void remember(JsonView text) {
        String opening = text.opening();
        lastWords = opening.isEmpty() ? lastWords : opening;
    }

    private void retry(JsonView event) {
        if (!event.get("subtype").is("reconnected")) {
            Long attempt = event.get("attempt").wholeNumber();
            transcript.retry("connection lost" + (attempt == null ? "" : ", attempt " + attempt));
        }
    }

    private void result(JsonView event) {
        answer.endMessage();
        JsonView subtype = event.get("subtype");
        succeeded = !event.get("is_error").isTrue() && (!subtype.exists() || subtype.is("success"));
        if (!succeeded) {
            error = event.firstText("error", "message", "result").excerpt();
        } else {
            transcript.start(event.get("session_id").name(), null);
            answerFrom(event.get("result"));
        }
        JsonView usage = event.get("usage");
        if (usage.isObject()) {
            transcript
                    .ending()
                    .usage(UsageBuilder.builder()
                            .inputTokens(usage.get("inputTokens").wholeNumber())
                            .outputTokens(usage.get("outputTokens").wholeNumber())
                            .cacheReadTokens(usage.get("cacheReadTokens").wholeNumber())
                            .cacheWriteTokens(usage.get("cacheWriteTokens").wholeNumber())
                            .build());
        }
        run.turnOver();
    }

    /**
     * Takes the answer from the result event, but only if the messages themselves didn't arrive. The result's text
     * joins all the messages together, including the narration before the answer.
     */
    private void answerFrom(JsonView result) {
        String text = result.textOr("", COMPARED_BYTES);
        boolean repeats = !lastWords.isEmpty() && (result.size() > COMPARED_BYTES || text.contains(lastWords));
        if (!text.isBlank() && !tools.usedPlanTool() && (lostLastMessage || !repeats)) {
            answer.say(result);
            answer.endMessage();
            lostLastMessage = false;
        }
    }

    private static void forEachText(JsonView content, Consumer<JsonView> action) {
        content.forEachElement(block -> {
            JsonView text = block.get("text");
            if (text.isText()) {
                action.accept(text);
            }
        });
    }
}
