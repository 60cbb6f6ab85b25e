package dev.agentbridge.proxy;

import com.sun.net.httpserver.Headers;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a request tells of the client's intent.
 *
 * @param conversation Claude Code's session and subagent; null for other clients
 * @param idempotencyKey the client's own name for the request; empty when it gave none
 * @param laterAttempt whether an official SDK marked the request as one
 * @param resumes whether Claude Code asks, with no new words from its user, to go on from the last answer
 * @param sideRequest whether Claude Code sent it for its own ends, such as a title or a summary
 */
record Caller(
        @Nullable String conversation,
        String idempotencyKey,
        boolean laterAttempt,
        boolean resumes,
        boolean sideRequest) {
    private static final Set<String> SIDE_CLASSES = Set.of("auxiliary", "compaction");

    /** The client's clock starts before its request reaches us. */
    private static final Duration SLACK = Duration.ofSeconds(2);

    static Caller of(Headers headers, MessageRequest request) {
        String session = value(headers, "x-claude-code-session-id");

        return new Caller(
                session.isEmpty() ? null : session + "/" + value(headers, "x-claude-code-agent-id"),
                value(headers, "Idempotency-Key"),
                value(headers, "x-stainless-retry-count").matches("[1-9][0-9]*"),
                !session.isEmpty() && request.conversation().endsInReminder(),
                (isClaudeCode(headers) && !request.offersTools())
                        || SIDE_CLASSES.contains(value(headers, "x-claude-code-request-class")));
    }

    static boolean isClaudeCode(Headers headers) {
        return value(headers, "x-app").startsWith("cli");
    }

    /**
     * How long to keep a job for a client that left after waiting this long. An official SDK that has reached its own
     * time-out comes back after a pause, which doubles from half a second up to eight. Any other client has gone for good.
     */
    static Duration timeToComeBack(Headers headers, Duration waited) {
        String timeout = value(headers, "x-stainless-timeout");
        if (!timeout.matches("\\d{1,9}") || waited.plus(SLACK).toSeconds() < Long.parseLong(timeout)) {
            return Duration.ZERO;
        }
        String retries = value(headers, "x-stainless-retry-count");
        return Duration.ofMillis(500L << (retries.matches("[0-3]") ? Integer.parseInt(retries) : 4))
                .plus(SLACK);
    }

    /** Whether the client says that an identical earlier request was this one. */
    boolean declaresRetry() {
        return laterAttempt || !idempotencyKey.isEmpty();
    }

    private static String value(Headers headers, String name) {
        return Objects.requireNonNullElse(headers.getFirst(name), "");
    }
}
