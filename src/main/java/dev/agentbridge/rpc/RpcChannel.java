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

/**
 * Sends and receives the messages of one JSON-RPC connection. A line that can't be used gets an error response, and the
 * connection carries on.
 */
public final class RpcChannel {
    public static final int MAX_MESSAGE_BYTES = 16 * 1024 * 1024;

    private static final int MAX_BATCH = 100;

    private final Consumer<byte[]> out;
    private final Encoder encoder;
    private final UnknownId unknownId;
    private final AtomicLong lastId = new AtomicLong();
    private final Map<String, CompletableFuture<Map<String, Object>>> unanswered = new ConcurrentHashMap<>();

    /** Writes a message as JSON. Each protocol supplies its own encoder, because its messages contain its own types. */
    public interface Encoder {
        void write(OutputStream out, Object message) throws IOException;
    }

    /**
     * Is called on the reading thread, in the order in which messages arrive, so it must pass slow work to another
     * thread.
     */
    public interface Receiver {
        /** If this method throws, the exception is sent as the error response. */
        void request(Request request);

        default void notification(String method, Map<String, Object> params) {}

        default boolean takesBatches() {
            return false;
        }
    }

    /** Where a message's response goes: on a line of its own, or into the list of responses to its batch. */
    public interface ReplyTo {
        /** Is called once for each message, with null if the message gets no response. */
        void settle(@Nullable Object response);
    }

    /**
     * What an error response has for its id when the message's id can't be read. JSON-RPC asks for null, but MCP
     * forbids null.
     */
    public enum UnknownId {
        NULL,
        LEFT_OUT
    }

    /** A request from the peer, which must get exactly one response. */
    public record Request(
            @Nullable Object id, String method, @Nullable Object params, ReplyTo replyTo) {}

    /** {@code out} receives one whole line at a time, from any thread. If it blocks, the sending thread blocks too. */
    public RpcChannel(Consumer<byte[]> out, Encoder encoder, UnknownId unknownId) {
        this.unknownId = unknownId;
        this.out = out;
        this.encoder = encoder;
    }

    /** Returns at the end of the input. */
    public void listen(InputStream in, Receiver receiver) throws IOException {
        LineReader.read(in, MAX_MESSAGE_BYTES, inbox(receiver));
    }

    /** Returns a handler to use instead of {@link #listen} when other code reads the lines. */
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

    /**
     * Sends a request. An error response fails the returned future, and cancelling the future withdraws the request.
     */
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

    /** Sends a message that already has all its JSON-RPC fields. */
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
            reject(replyTo, null, invalid("Send one JSON-RPC object per line. Only MCP 2025-03-26 allows batches."));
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
