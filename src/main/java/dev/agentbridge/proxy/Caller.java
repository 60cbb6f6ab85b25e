package dev.agentbridge.proxy;

import com.sun.net.httpserver.Headers;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an HTTP request reveals about its client and why the client sent it.
 *
 * @param conversation the ids of Claude Code's session and subagent, or null for other clients
 * @param idempotencyKey the client's own name for the request, or empty if it gave none
 * @param sdkRetry true if an official SDK marked the request as a retry
 * @param resumes true if Claude Code asks to continue from the last answer, with no new words from its user
 * @param sideRequest true if Claude Code sent the request for its own purposes, such as making a title or a summary
 */
record Caller(
        @Nullable String conversation, String idempotencyKey, boolean sdkRetry, boolean resumes, boolean sideRequest) {
    private static final Set<String> SIDE_CLASSES = Set.of("auxiliary", "compaction");

    /** A margin for the fact that the client's time-out starts before its request reaches us. */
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
     * Returns how long to keep a job running for a client that disconnected after waiting for {@code waited}. An
     * official SDK that has reached its own time-out retries after a pause, which doubles from half a second up to
     * eight seconds. Any other client is taken to have gone for good.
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

    /** Returns true if the client says that this request is a retry of any identical earlier one. */
    boolean declaresRetry() {
        return sdkRetry || !idempotencyKey.isEmpty();
    }

    private static String value(Headers headers, String name) {
        return Objects.requireNonNullElse(headers.getFirst(name), "");
    }
}
