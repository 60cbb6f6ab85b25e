package dev.agentbridge.acp;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.LineReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Newline-delimited JSON-RPC in both directions. No line that the client sends can stop it. */
final class RpcConnection {
    static final int MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
    private static final Logger LOG = LoggerFactory.getLogger(RpcConnection.class);

    private final PrintStream out;
    private final AtomicLong lastId = new AtomicLong();
    private final Map<String, CompletableFuture<JsonNode>> unanswered = new ConcurrentHashMap<>();

    /** Called on the reading thread, in the client's order, so it must hand slow work to another. */
    interface Handler {
        void request(Request request);

        void notification(String method, JsonNode params);
    }

    /** One of the client's requests, which is owed exactly one response. */
    final class Request {
        final JsonNode id;
        final String method;
        final JsonNode params;

        private Request(JsonNode id, String method, JsonNode params) {
            this.id = id;
            this.method = method;
            this.params = params;
        }

        /** Responds with what the work returns or throws. */
        void answer(Supplier<JsonNode> work) {
            try {
                send(frame().<ObjectNode>set("id", id).set("result", work.get()));
            } catch (RuntimeException e) {
                fail(e);
            }
        }

        private void fail(RuntimeException cause) {
            if (cause instanceof RpcError error) {
                sendError(id, error);
            } else if (cause instanceof Refusal refusal) {
                sendError(id, new RpcError(RpcError.INVALID_PARAMS, refusal.getMessage()));
            } else {
                LOG.error("{} failed", method, cause);
                sendError(id, new RpcError(RpcError.INTERNAL, method + " failed. See agent-bridge's stderr."));
            }
        }
    }

    RpcConnection(PrintStream out) {
        this.out = out;
    }

    /** Returns at the end of the input. */
    void listen(InputStream in, Handler handler) throws IOException {
        LineReader.read(in, MAX_MESSAGE_BYTES, new LineReader.Handler() {
            @Override
            public void line(byte[] bytes, int offset, int length) {
                try {
                    receive(Json.mapper().readTree(bytes, offset, length), handler);
                } catch (IOException e) {
                    sendError(NullNode.instance, new RpcError(RpcError.PARSE_ERROR, "Send one JSON object a line."));
                }
            }

            @Override
            public void tooLong(String head) {
                sendError(
                        idIn(head),
                        new RpcError(RpcError.INVALID_REQUEST, "The message is over the limit of 16 MB. Attach less."));
            }
        });
    }

    void sendNotification(String method, JsonNode params) {
        send(frame().put("method", method).set("params", params));
    }

    /** The future gives the result, or a missing node for an error. Cancelling it withdraws the request. */
    @SuppressWarnings("FutureReturnValueIgnored")
    CompletableFuture<JsonNode> sendRequest(String method, JsonNode params) {
        long id = lastId.incrementAndGet();
        CompletableFuture<JsonNode> result = new CompletableFuture<>();
        unanswered.put(Long.toString(id), result);
        result.whenComplete((value, cancelled) -> {
            if (unanswered.remove(Long.toString(id)) != null) {
                sendNotification("$/cancel_request", Json.object().put("requestId", id));
            }
        });
        send(frame().put("id", id).put("method", method).set("params", params));
        return result;
    }

    private void receive(JsonNode message, Handler handler) {
        JsonNode id = message.path("id");
        String method = Json.text(message, "method");
        LOG.debug("Received {}", method == null ? "a message without a method" : Excerpts.oneLine(method, 80));
        if (method == null && (message.has("result") || message.has("error"))) {
            CompletableFuture<JsonNode> waiting = unanswered.remove(id.asText());
            if (waiting != null) {
                waiting.complete(message.hasNonNull("error") ? MissingNode.getInstance() : message.path("result"));
            }
        } else if (method == null || !(id.isMissingNode() || isId(id))) {
            sendError(
                    isId(id) ? id : NullNode.instance,
                    new RpcError(
                            RpcError.INVALID_REQUEST,
                            "A request is one object with a method and a string or number as its id."));
        } else if (id.isMissingNode()) {
            handler.notification(method, message.path("params"));
        } else {
            Request request = new Request(id, method, message.path("params"));
            try {
                handler.request(request);
            } catch (RuntimeException e) {
                request.fail(e);
            }
        }
    }

    private static boolean isId(JsonNode id) {
        return id.isTextual() || id.isNumber() || id.isNull();
    }

    /** Finds the id in the start of a dropped message, so that its sender doesn't wait for ever. */
    private static JsonNode idIn(String head) {
        try (JsonParser parser = Json.mapper().createParser(head)) {
            parser.nextToken();
            for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
                JsonToken value = parser.nextToken();
                if (field.equals("id") && value == JsonToken.VALUE_STRING) {
                    return TextNode.valueOf(parser.getText());
                } else if (field.equals("id") && value == JsonToken.VALUE_NUMBER_INT) {
                    return LongNode.valueOf(parser.getLongValue());
                }
                parser.skipChildren();
            }
        } catch (IOException e) {
            LOG.debug("The start of an oversized message holds no id");
        }
        return NullNode.instance;
    }

    private void sendError(JsonNode id, RpcError error) {
        send(frame().<ObjectNode>set("id", id).set("error", error.toJson()));
    }

    private static ObjectNode frame() {
        return Json.object().put("jsonrpc", "2.0");
    }

    /** Blocks while the client isn't reading, which slows the agent down instead of filling our memory. */
    private void send(ObjectNode frame) {
        byte[] line = JsonLines.encode(frame);
        synchronized (out) {
            out.write(line, 0, line.length);
            out.flush();
        }
    }
}
