package dev.agentbridge.proxy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Usage;
import java.io.IOException;
import java.util.Objects;

/** Writes one assistant message in the API's shapes, whole or as events. It only ever holds a single text block. */
final class MessageWriter {
    private final HttpReply reply;
    private final MessageRequest request;
    private long chars;

    MessageWriter(HttpReply reply, MessageRequest request) {
        this.reply = reply;
        this.request = request;
    }

    void whole(String text, Usage usage) throws IOException {
        chars = text.length();
        ObjectNode message = message(usage).put("stop_reason", "end_turn");
        message.withArrayProperty("content").add(textBlock("text", text));
        reply.json(message);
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

    void end(Usage usage) throws IOException {
        closeBlock();
        ObjectNode delta = event("message_delta");
        delta.putObject("delta").put("stop_reason", "end_turn").putNull("stop_sequence");
        reply.event(delta.set("usage", usage(usage)));
        reply.event(event("message_stop"));
    }

    /** Claude Code hides the text of an error event, and shows a block that was completed before it. */
    void fail(ApiError error) throws IOException {
        if (reply.committed()) {
            text((hasText() ? "\n\n" : "") + "[agent-bridge] " + error.reason());
            closeBlock();
        }
        reply.error(error);
    }

    private void open() throws IOException {
        if (!reply.committed()) {
            reply.event(event("message_start").set("message", message(Usage.UNKNOWN)));
        }
    }

    private void closeBlock() throws IOException {
        reply.event(event("content_block_stop").put("index", 0));
    }

    private ObjectNode message(Usage usage) {
        ObjectNode message = Json.object()
                .put("id", reply.messageId())
                .put("type", "message")
                .put("role", "assistant")
                .put("model", request.model());
        message.putArray("content");
        return message.putNull("stop_reason").putNull("stop_sequence").set("usage", usage(usage));
    }

    /** The CLI's figures, and estimates where it gives none. */
    private ObjectNode usage(Usage usage) {
        long estimatedInput = request.conversation().estimatedTokens();
        long estimatedOutput = FlatConversation.estimateTokens(chars);
        return Json.object()
                .put("input_tokens", Objects.requireNonNullElse(usage.inputTokens(), estimatedInput))
                .put("cache_creation_input_tokens", Objects.requireNonNullElse(usage.cacheWriteTokens(), 0L))
                .put("cache_read_input_tokens", Objects.requireNonNullElse(usage.cacheReadTokens(), 0L))
                .put("output_tokens", Objects.requireNonNullElse(usage.outputTokens(), estimatedOutput));
    }

    private static ObjectNode textBlock(String type, String text) {
        return event(type).put("text", text);
    }

    private static ObjectNode event(String type) {
        return Json.object().put("type", type);
    }
}
