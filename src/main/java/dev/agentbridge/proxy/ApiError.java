package dev.agentbridge.proxy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An error in the form that Anthropic's API uses. */
final class ApiError extends RuntimeException {

    enum Kind {
        INVALID_REQUEST(400, "invalid_request_error"),
        AUTHENTICATION(401, "authentication_error"),
        PERMISSION(403, "permission_error"),
        NOT_FOUND(404, "not_found_error"),
        WRONG_METHOD(405, "invalid_request_error"),
        TOO_LARGE(413, "request_too_large"),
        RATE_LIMIT(429, "rate_limit_error"),
        FAILED(500, "api_error"),
        TIMEOUT(504, "timeout_error"),
        OVERLOADED(529, "overloaded_error");

        final int status;
        final String type;

        Kind(int status, String type) {
            this.status = status;
            this.type = type;
        }
    }

    private final Kind kind;
    private final @Nullable Instant retryAt;

    ApiError(Kind kind, String message) {
        this(kind, message, null);
    }

    private ApiError(Kind kind, String message, @Nullable Instant retryAt) {
        super(Redaction.hideKeys(message), null, false, false);
        this.kind = kind;
        this.retryAt = retryAt;
    }

    static ApiError invalid(String message) {
        return new ApiError(Kind.INVALID_REQUEST, message);
    }

    /** Returns the error for a job that gave no answer. At a usage limit, {@code retryAt} says when to try again. */
    static ApiError of(Outcome outcome, @Nullable Instant retryAt) {
        String cause = Objects.requireNonNullElse(outcome.ending().error(), "The agent ended without an answer.");
        return new ApiError(
                outcome.ending().refusal() == Refusal.Reason.BUSY ? Kind.OVERLOADED : kindOf(outcome.status()),
                Vocabulary.CHAT.of(cause) + changesNote(outcome),
                retryAt);
    }

    /** Returns the error for a failure outside any job, such as a failure to list the models. */
    static ApiError of(Status status, String cause) {
        return new ApiError(kindOf(status), cause);
    }

    Kind kind() {
        return kind;
    }

    String reason() {
        return String.valueOf(getMessage());
    }

    Optional<Long> retryAfterSeconds() {
        return Optional.ofNullable(retryAt)
                .map(time -> Math.max(1, Duration.between(Instant.now(), time).toSeconds() + 1));
    }

    ObjectNode envelope(String requestId) {
        ObjectNode envelope = Json.object().put("type", "error");
        envelope.putObject("error").put("type", kind.type).put("message", reason());
        return envelope.put("request_id", requestId);
    }

    private static Kind kindOf(Status status) {
        return switch (status) {
            case REFUSED -> Kind.INVALID_REQUEST;
            case AUTH_REQUIRED -> Kind.AUTHENTICATION;
            case USAGE_LIMIT -> Kind.RATE_LIMIT;
            case TIMED_OUT -> Kind.TIMEOUT;
            default -> Kind.FAILED;
        };
    }

    private static String changesNote(Outcome outcome) {
        if (outcome.changedPaths().isEmpty()) {
            return "";
        }
        String undo = outcome.canUndo() ? ", and `" + Receipt.undoCommand(outcome) + "` reverts it." : ".";
        return "\nThe job had already changed "
                + Excerpts.count(outcome.changedPaths().size(), "file") + ". `" + Receipt.diffCommand(outcome)
                + "` shows the change" + undo;
    }
}
