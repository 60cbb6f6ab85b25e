package dev.agentbridge.agents.claude;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.agentbridge.agents.Prompts;
import dev.agentbridge.json.Json;
import dev.agentbridge.json.JsonTrees;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Brief;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.util.List;
import org.apache.commons.io.function.IOConsumer;

/** The lines that we write to Claude's stdin. */
final class ClaudeInput {
    private ClaudeInput() {}

    /**
     * Returns a writer for the message with the task. It converts the images one at a time to save memory. Each is also
     * converted once in advance, so that a bad image is refused before Claude starts.
     *
     * @param call the start of the task if that is a slash command for the CLI to expand, and otherwise empty
     */
    static IOConsumer<OutputStream> userMessage(Brief brief, String call) {
        Prompts.images(brief).forEach(ApiImages::accepted);
        return stdin -> {
            JsonGenerator json = JsonTrees.generator(new OutputStreamWriter(stdin, UTF_8));
            json.writeStartObject();
            json.writeStringField("type", "user");
            json.writeObjectFieldStart("message");
            json.writeStringField("role", "user");
            json.writeArrayFieldStart("content");
            for (Attachment.Image image : Prompts.images(brief)) {
                JsonTrees.write(text("Attached image (" + image.name() + "):"), json);
                JsonTrees.write(image(ApiImages.accepted(image)), json);
            }
            // The CLI looks for a command and its arguments only in the last block, and leaves the others as they are.
            String rest = Prompts.text(brief.withTask(brief.task().substring(call.length())));
            for (String block : call.isEmpty() ? List.of(rest) : List.of(rest.strip(), call)) {
                if (!block.isEmpty()) {
                    JsonTrees.write(text(block), json);
                }
            }
            json.writeEndArray();
            json.writeEndObject();
            // This makes the CLI treat a leading slash command and @path mentions as plain text.
            json.writeBooleanField("client_composed", call.isEmpty());
            json.writeEndObject();
            json.writeRaw('\n');
            json.flush();
        };
    }

    /** Builds the reply that allows a tool call. {@code input} is the tool's input as the CLI sent it. */
    static String allow(String requestId, String input) {
        ObjectNode decision = Json.object().put("behavior", "allow");
        return success(requestId, decision.putRawValue("updatedInput", new RawValue(input)));
    }

    static String deny(String requestId) {
        return deny(requestId, "The user rejected this call.");
    }

    static String deny(String requestId, String reason) {
        return success(requestId, Json.object().put("behavior", "deny").put("message", reason));
    }

    static String serverStatus(String requestId) {
        ObjectNode line = Json.object().put("type", "control_request").put("request_id", requestId);
        return line.set("request", Json.object().put("subtype", "mcp_status")) + "\n";
    }

    static String unsupported(String requestId) {
        return response(requestId, Json.object().put("subtype", "error").put("error", "Not supported."));
    }

    private static ObjectNode text(String text) {
        return Json.object().put("type", "text").put("text", text);
    }

    private static ObjectNode image(Attachment.Image image) {
        ObjectNode block = Json.object().put("type", "image");
        block.putObject("source")
                .put("type", "base64")
                .put("media_type", image.mediaType())
                .put("data", image.base64());
        return block;
    }

    private static String success(String requestId, ObjectNode decision) {
        return response(requestId, Json.object().put("subtype", "success").set("response", decision));
    }

    private static String response(String requestId, ObjectNode response) {
        return Json.object().put("type", "control_response").set("response", response.put("request_id", requestId))
                + "\n";
    }
}
