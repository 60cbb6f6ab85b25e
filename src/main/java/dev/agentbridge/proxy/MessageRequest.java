package dev.agentbridge.proxy;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a Messages request that an agent can act on. Unknown fields are ignored, since clients keep adding them.
 *
 * @param probe true if the request allows at most one token, as when a client tests a model or a key
 * @param mode the body's {@code mode} field, which clients of cursor-api-proxy send in place of the mode header
 */
record MessageRequest(
        String model,
        FlatConversation conversation,
        boolean stream,
        boolean offersTools,
        boolean probe,
        @Nullable String mode) {

    /** Parses a request's body, and throws an {@link ApiError} if the proxy cannot serve it. */
    static MessageRequest parse(byte[] body, boolean strict) {
        JsonNode request = object(body);
        String model = request.path("model").asText("").strip();
        if (!request.path("model").isTextual() || model.isEmpty()) {
            throw ApiError.invalid("model: a model's name is required.");
        }
        JsonNode stream = request.path("stream");
        if (request.hasNonNull("stream") && !stream.isBoolean()) {
            throw ApiError.invalid("stream: must be true or false.");
        }
        if (List.of("any", "tool")
                .contains(request.path("tool_choice").path("type").asText())) {
            throw ApiError.invalid("tool_choice: the proxy can't force a tool call, because Cursor runs its own tools"
                    + " and answers in text. Use \"auto\" or leave it out.");
        }
        refuseSchema("output_format", request.path("output_format"));
        refuseSchema("output_config.format", request.path("output_config").path("format"));
        return new MessageRequest(
                model,
                FlatConversation.of(request, strict),
                stream.asBoolean(),
                !request.path("tools").isEmpty(),
                request.path("max_tokens").isInt() && request.path("max_tokens").asInt() <= 1,
                Json.text(request, "mode"));
    }

    /** Parses only the conversation, which is all that counting tokens needs. */
    static FlatConversation conversation(byte[] body) {
        return FlatConversation.of(object(body), false);
    }

    private static JsonNode object(byte[] body) {
        try {
            JsonNode request = Json.mapper().readTree(body);
            if (!request.isObject()) {
                throw ApiError.invalid("The request body must be a JSON object.");
            }
            return request;
        } catch (IOException e) {
            String cause = e instanceof JacksonException json ? json.getOriginalMessage() : e.getMessage();
            throw ApiError.invalid("The request body is not valid JSON: " + Excerpts.oneLine("" + cause, 200));
        }
    }

    private static void refuseSchema(String field, JsonNode format) {
        if (!format.isMissingNode() && !format.isNull()) {
            throw ApiError.invalid(
                    field + ": Cursor can't enforce an output schema. Describe the format in the prompt.");
        }
    }
}
