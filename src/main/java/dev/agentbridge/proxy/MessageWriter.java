package dev.agentbridge.proxy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.json.Json;
import java.io.IOException;

/** Writes one assistant message in the API's format, as one body or as events. It always has a single text block. */
final class MessageWriter {
    private final HttpReply reply;
    private final MessageRequest request;
    private long chars;

    MessageWriter(HttpReply reply, MessageRequest request) {
        this.reply = reply;
        this.request = request;
    }

    void whole(String text) throws IOException {
        chars = text.length();
        ObjectNode message = message().put("stop_reason", stopReason());
        message.withArrayProperty("content").add(textBlock("text", text));
        reply.json(message);
    }

    /** Answers a request that allows only one token. No real answer fits in one, so this sends an ellipsis. */
    void cutShort() throws IOException {
        if (request.stream()) {
            text("…");
            end();
        } else {
            whole("…");
        }
    }

    void ping() throws IOException {
        open();
        reply.event(event("ping"));
    }

    void text(String text) throws IOException {
        if (text.isEmpty()) {
            return;
        }
        open();
        if (!hasText()) {
            reply.event(event("content_block_start").put("index", 0).set("content_block", textBlock("text", "")));
        }
        chars += text.length();
        reply.event(event("content_block_delta").put("index", 0).set("delta", textBlock("text_delta", text)));
    }

    boolean hasText() {
        return chars > 0;
    }

    void end() throws IOException {
        closeBlock();
        ObjectNode delta = event("message_delta");
        delta.putObject("delta").put("stop_reason", stopReason()).putNull("stop_sequence");
        reply.event(delta.set("usage", usage()));
        reply.event(event("message_stop"));
    }

    /**
     * Reports an error. If the stream has begun, the reason is also sent as text, because Claude Code hides the text of
     * an error event but shows a block that was completed before it.
     */
    void fail(ApiError error) throws IOException {
        if (reply.committed()) {
            text((hasText() ? "\n\n" : "") + "[agent-bridge] " + error.reason());
            closeBlock();
        }
        reply.error(error);
    }

    private void open() throws IOException {
        if (!reply.committed()) {
            reply.event(event("message_start").set("message", message()));
        }
    }

    private void closeBlock() throws IOException {
        reply.event(event("content_block_stop").put("index", 0));
    }

    private ObjectNode message() {
        ObjectNode message = Json.object()
                .put("id", reply.messageId())
                .put("type", "message")
                .put("role", "assistant")
                .put("model", request.model());
        message.putArray("content");
        return message.putNull("stop_reason").putNull("stop_sequence").set("usage", usage());
    }

    private String stopReason() {
        return request.probe() ? "max_tokens" : "end_turn";
    }

    /**
     * Returns estimated token counts. Clients take them for the size of their context, and decide from them when to
     * compact it. The CLI's own counts would mislead them, because they are the sum over all of its steps.
     */
    private ObjectNode usage() {
        return Json.object()
                .put("input_tokens", request.conversation().estimatedTokens())
                .put("cache_creation_input_tokens", 0)
                .put("cache_read_input_tokens", 0)
                .put("output_tokens", FlatConversation.estimateTokens(chars));
    }

    private static ObjectNode textBlock(String type, String text) {
        return event(type).put("text", text);
    }

    private static ObjectNode event(String type) {
        return Json.object().put("type", type);
    }
}
