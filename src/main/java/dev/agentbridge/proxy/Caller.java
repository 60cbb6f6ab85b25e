package dev.agentbridge.proxy;

import com.sun.net.httpserver.Headers;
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

    /** Whether the client says that an identical earlier request was this one. */
    boolean declaresRetry() {
        return laterAttempt || !idempotencyKey.isEmpty();
    }

    private static String value(Headers headers, String name) {
        return Objects.requireNonNullElse(headers.getFirst(name), "");
    }
}
