package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.AnswerSchema;
import dev.agentbridge.agents.stream.AnswerBuffer;
import dev.agentbridge.agents.stream.CliReport;
import dev.agentbridge.agents.stream.CliReport.Failed;
import dev.agentbridge.agents.stream.ResetTime;
import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.agents.stream.Transcript;
import dev.agentbridge.config.Environment;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Status;
import java.time.Clock;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides how a Claude run went. Neither {@code subtype} nor the exit code can be trusted alone. */
final class ClaudeResult {
    private static final Pattern LIMIT = Pattern.compile(
            "(?i)(hit|reached) your [\\w -]{0,30}limit|(usage|weekly|session|-hour) limit reached|out of (extra )?usage"
                    + "|credit balance is too low");
    private static final Pattern LOGIN =
            Pattern.compile("(?i)not logged in|please run /login|invalid api key|failed to authenticate");

    private final AgentRun run;
    private final Transcript transcript;
    private final AnswerBuffer answer;
    private final Spending spending;
    private final @Nullable AnswerSchema schema;
    private final String loginAdvice;
    private final Clock clock;
    private @Nullable ResultEvent last;
    private @Nullable ApiFailure apiError;
    private boolean rejected;

    /** What one {@code result} event said. */
    private record ResultEvent(
            @Nullable String error,
            @Nullable Long httpStatus,
            boolean hasText,
            @Nullable String json) {}

    private record ApiFailure(String kind, boolean planLimit, String message) {}

    ClaudeResult(AgentRun run, @Nullable AnswerSchema schema, String loginAdvice, Environment environment) {
        this.run = run;
        this.transcript = run.transcript();
        this.answer = transcript.answer();
        this.spending = new Spending(transcript, run.brief().sessionId() != null, environment);
        this.schema = schema;
        this.loginAdvice = loginAdvice;
        this.clock = environment.clock();
    }

    /**
     * Records a message from the model. It shows that an earlier error is over, and that an earlier result wasn't the
     * last.
     */
    void message(JsonView message) {
        apiError = null;
        last = null;
        spending.message(message);
    }

    /** Reads an event of a streamed message for its tokens. */
    void streamed(JsonView api) {
        if (api.get("type").is("message_start")) {
            spending.message(api.get("message"));
        } else if (api.get("type").is("message_delta")) {
            spending.messageEnded(api.get("usage"));
        }
    }

    void apiError(JsonView event) {
        StringBuilder text = new StringBuilder();
        event.get("message").get("content").forEachElement(block -> addLine(text, block.get("text")));
        apiError = new ApiFailure(
                event.get("error").word(), event.get("api_error").is("usage_limit_reached"), text.toString());
    }

    void limits(JsonView info) {
        rejected =
                info.get("status").is("rejected") && !info.get("isUsingOverage").isTrue();
        transcript.ending().limitResetsAt(rejected ? ResetTime.at(info.get("resetsAt")) : null);
        spending.caps(info);
    }

    /**
     * Reads a result. If the reply was {@code continued} after it was cut off, the result holds only the end of the
     * answer.
     */
    void read(JsonView event, boolean continued) {
        spending.result(event);
        JsonView text = event.get("result");
        boolean failed =
                event.get("is_error").isTrue() || event.get("subtype").word().startsWith("error");
        boolean hasText = continued || !text.excerpt().isBlank();
        JsonView json = event.get("structured_output");
        last = new ResultEvent(
                failed ? errors(event) : null,
                event.get("api_error_status").wholeNumber(),
                hasText,
                schema != null && json.exists() && json.size() <= answer.limit() ? json.json() : null);
        if (schema != null && json.size() > answer.limit()) {
            transcript.note("The structured output was larger than this server keeps. Ask for less.");
        }
        if (failed) {
            return;
        }
        transcript.start(event.get("session_id").name(), null);
        answer.endMessage();
        if (hasText && !continued) {
            answer.conclude(text);
        }
    }

    /** True if the latest result has neither an answer nor an error. */
    boolean isEmpty() {
        return last != null && last.error() == null && !last.hasText() && last.json() == null;
    }

    CliReport report(String diagnostics) {
        spending.finish();
        ResultEvent turn = last;
        if (turn == null) {
            Failed failure = failure(apiError == null ? diagnostics : apiError.message(), null);
            return apiError == null && failure.status() == Status.FAILED ? new CliReport.Unfinished() : failure;
        }
        if (turn.error() != null) {
            return failure(turn.error().isBlank() ? diagnostics : turn.error(), turn.httpStatus());
        }
        if (apiError != null) {
            return failure(apiError.message(), turn.httpStatus());
        }
        if (schema != null) {
            return structured(schema, turn.json());
        }
        return turn.hasText() ? new CliReport.Answered() : new Failed("claude finished with an empty answer.");
    }

    private CliReport structured(AnswerSchema schema, @Nullable String json) {
        if (json == null) {
            return new Failed("claude finished without the structured output that the schema asks for.");
        }
        return schema.conclude(run, json);
    }

    /**
     * Classifies an error. HTTP 429 is the plan's limit only when the CLI says so. Otherwise it is throttling, which
     * passes within a minute.
     */
    private Failed failure(String message, @Nullable Long httpStatus) {
        String kind = apiError == null ? "" : apiError.kind();
        String said = " It said:\n" + TerminalText.ends(message);
        boolean throttled = kind.equals("rate_limit") || Objects.equals(httpStatus, 429L);
        if ((apiError != null && apiError.planLimit())
                || (throttled && rejected)
                || kind.equals("billing_error")
                || LIMIT.matcher(message).find()) {
            if (transcript.ending().limitResetsAt() == null) {
                transcript.ending().limitResetsAt(ResetTime.in(message, clock.instant()));
            }
            return Failed.atLimit("claude", message);
        }
        if (kind.equals("authentication_failed")
                || Objects.equals(httpStatus, 401L)
                || LOGIN.matcher(message).find()) {
            return new Failed(Status.AUTH_REQUIRED, "claude is not logged in. " + loginAdvice + said);
        }
        transcript.ending().sessionLost(message.contains("No conversation found"));
        String what = throttled ? "claude was rate-limited. Try again shortly." : "claude reported an error.";
        return new Failed(what + (message.isBlank() ? "" : said));
    }

    /**
     * Returns a failed result's error text. If the event lists errors, its {@code result} field is left out, because it
     * then holds the model's last message.
     */
    private static String errors(JsonView event) {
        if (event.get("terminal_reason").word().startsWith("aborted")) {
            return "The turn was stopped from outside, for example by Ctrl-C.";
        }
        StringBuilder errors = new StringBuilder();
        event.get("errors").forEachElement(error -> addLine(errors, error));
        if (errors.isEmpty()) {
            addLine(errors, event.firstText("result", "subtype"));
        }
        return errors.toString();
    }

    private static void addLine(StringBuilder lines, JsonView text) {
        if (text.isText() && lines.length() < JsonView.EXCERPT_BYTES) {
            lines.append(lines.isEmpty() ? "" : "\n").append(text.text(JsonView.EXCERPT_BYTES));
        }
    }
}
