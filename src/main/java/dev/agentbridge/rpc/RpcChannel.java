package dev.agentbridge.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.LineReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Both directions of one connection. A line that can't be used gets an error, and the next one is served. */
public final class RpcChannel {
    public static final int MAX_MESSAGE_BYTES = 16 * 1024 * 1024;

    private static final int MAX_BATCH = 100;

    private final Consumer<byte[]> out;
    private final Encoder encoder;
    private final UnknownId unknownId;
    private final AtomicLong lastId = new AtomicLong();
    private final Map<String, CompletableFuture<Map<String, Object>>> unanswered = new ConcurrentHashMap<>();

    /** Writes a message as JSON. Each protocol has values of its own in there. */
    public interface Encoder {
        void write(OutputStream out, Object message) throws IOException;
    }

    /** Called on the reading thread, in the peer's order, so it must hand slow work to another. */
    public interface Receiver {
        /** What it throws becomes the response. */
        void request(Request request);

        default void notification(String method, Map<String, Object> params) {}

        default boolean takesBatches() {
            return false;
        }
    }

    /** Where a message's response goes: onto a line of its own, or into its batch's. */
    public interface ReplyTo {
        /** Called once for each message, with null when it gets no response. */
        void settle(@Nullable Object response);
    }

    /** The id in the error for a message whose own can't be told. JSON-RPC asks for null, which MCP forbids. */
    public enum UnknownId {
        NULL,
        LEFT_OUT
    }

    /** It is owed exactly one response. */
    public record Request(
            @Nullable Object id, String method, @Nullable Object params, ReplyTo replyTo) {}

    /** {@code out} gets one whole line at a time, from any thread. While it blocks, so does the sender. */
    public RpcChannel(Consumer<byte[]> out, Encoder encoder, UnknownId unknownId) {
        this.unknownId = unknownId;
        this.out = out;
        this.encoder = encoder;
    }

    /** Returns at the end of the input. */
    public void listen(InputStream in, Receiver receiver) throws IOException {
        LineReader.read(in, MAX_MESSAGE_BYTES, inbox(receiver));
    }

    /** For lines that somebody else reads. */
    public LineReader.Handler inbox(Receiver receiver) {
        ReplyTo alone = response -> Optional.ofNullable(response).ifPresent(this::send);
        return new LineReader.Handler() {
            @Override
            public void line(byte[] bytes, int offset, int length) {
                Object message;
                try {
                    message = WireJson.read(bytes, offset, length);
                } catch (IOException | NumberFormatException | OutOfMemoryError e) {
                    reject(alone, WireJson.idIn(bytes, offset, length), unreadable(e));
                    return;
                }
                if (!(message instanceof List<?> messages) || !receiver.takesBatches()) {
                    receive(message, receiver, alone);
                } else if (messages.isEmpty() || messages.size() > MAX_BATCH) {
                    reject(alone, null, invalid("A batch must hold 1 to " + MAX_BATCH + " messages."));
                } else {
                    Batch batch = new Batch(messages.size(), RpcChannel.this::send);
                    messages.forEach(each -> receive(each, receiver, batch));
                }
            }

            @Override
            public void tooLong(String head) {
                byte[] bytes = head.getBytes(UTF_8);
                reject(
                        alone,
                        WireJson.idIn(bytes, 0, bytes.length),
                        invalid("The message is over the limit of 16 MB. Put large text in a file and name its path."));
            }
        };
    }

    /** Responds with what the work returns or throws. */
    public void answer(Request request, Supplier<Object> work) {
        try {
            request.replyTo().settle(response(request.id(), "result", work.get()));
        } catch (RuntimeException e) {
            fail(request, e);
        }
    }

    public void fail(Request request, Throwable cause) {
        if (cause instanceof RpcError error) {
            reject(request.replyTo(), request.id(), error);
        } else if (cause instanceof Refusal refusal) {
            reject(request.replyTo(), request.id(), new RpcError(RpcError.INVALID_PARAMS, refusal.getMessage()));
        } else {
            LoggerFactory.getLogger(RpcChannel.class).error("{} failed", request.method(), cause);
            reject(
                    request.replyTo(),
                    request.id(),
                    new RpcError(RpcError.INTERNAL, request.method() + " failed. See agent-bridge's stderr."));
        }
    }

    public void sendNotification(String method, Object params) {
        send(call(method, params));
    }

    /** An error fails the future. Cancelling it withdraws the request. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public CompletableFuture<Map<String, Object>> sendRequest(String method, Object params) {
        long id = lastId.incrementAndGet();
        CompletableFuture<Map<String, Object>> result = new CompletableFuture<>();
        unanswered.put(Long.toString(id), result);
        result.whenComplete((value, cancelled) -> {
            if (unanswered.remove(Long.toString(id)) != null) {
                sendNotification("$/cancel_request", Map.of("requestId", id));
            }
        });
        Map<String, Object> request = call(method, params);
        request.put("id", id);
        send(request);
        return result;
    }

    /** For a message that is whole already. */
    public void send(Object message) {
        try {
            ByteArrayOutputStream line = new ByteArrayOutputStream();
            encoder.write(line, message);
            line.write('\n');
            out.accept(line.toByteArray());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void receive(@Nullable Object line, Receiver receiver, ReplyTo replyTo) {
        Map<String, Object> message = WireJson.object(line);
        Object id = message.get("id");
        if (!(line instanceof Map)) {
            reject(replyTo, null, invalid("Send one JSON-RPC object a line. Only MCP 2025-03-26 has batches."));
        } else if (!(message.get("method") instanceof String method) || method.isBlank()) {
            // Replying to a response, even a stray one, could start an endless exchange.
            if (message.containsKey("result") || message.containsKey("error")) {
                answered(message);
                replyTo.settle(null);
            } else {
                reject(replyTo, id, invalid("A request needs a method."));
            }
        } else if (!message.containsKey("id")) {
            receiver.notification(method, WireJson.object(message.get("params")));
            replyTo.settle(null);
        } else if (id != null && !isId(id)) {
            reject(replyTo, null, invalid("A request's id must be a string or a number."));
        } else {
            Request request = new Request(id, method, message.get("params"), replyTo);
            try {
                receiver.request(request);
            } catch (RuntimeException e) {
                fail(request, e);
            }
        }
    }

    private void answered(Map<String, Object> response) {
        CompletableFuture<Map<String, Object>> waiting = unanswered.remove(String.valueOf(response.get("id")));
        Object error = response.get("error");
        if (waiting != null && error != null) {
            waiting.completeExceptionally(new IOException(error.toString()));
        } else if (waiting != null) {
            waiting.complete(WireJson.object(response.get("result")));
        }
    }

    private void reject(ReplyTo replyTo, @Nullable Object id, RpcError error) {
        replyTo.settle(response(isId(id) ? id : null, "error", error.fields()));
    }

    private static RpcError unreadable(Throwable cause) {
        if (cause instanceof OutOfMemoryError) {
            return new RpcError(
                    RpcError.INTERNAL,
                    "The message doesn't fit in this server's memory. Send less, or raise its -Xmx.");
        }
        String why = cause instanceof JsonProcessingException json ? json.getOriginalMessage() : cause.toString();
        return new RpcError(RpcError.PARSE_ERROR, "Not JSON: " + Excerpts.oneLine(why, 200));
    }

    private static RpcError invalid(String message) {
        return new RpcError(RpcError.INVALID_REQUEST, message);
    }

    private static boolean isId(@Nullable Object id) {
        return id instanceof String || id instanceof Number;
    }

    private Object response(@Nullable Object id, String field, Object value) {
        Map<String, @Nullable Object> response = new LinkedHashMap<>(Map.of("jsonrpc", "2.0"));
        if (id != null || unknownId == UnknownId.NULL) {
            response.put("id", id);
        }
        response.put(field, value);
        return response;
    }

    private static Map<String, Object> call(String method, Object params) {
        Map<String, Object> call = new LinkedHashMap<>(Map.of("jsonrpc", "2.0"));
        call.put("method", method);
        call.put("params", params);
        return call;
    }
}
