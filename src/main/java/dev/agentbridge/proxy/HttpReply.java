package dev.agentbridge.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import dev.agentbridge.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.UUID;
import org.apache.commons.io.IOUtils;

/** The response to one request: a JSON body, or a stream of events. An IOException means that the client has gone. */
final class HttpReply implements AutoCloseable {
    /**
     * The size of one write. The stall limit applies to each write, so a slow reader is not taken for a stalled one.
     */
    private static final int SLICE_BYTES = 64 * 1024;

    private final HttpExchange exchange;
    private final StallGuard stalls;
    private final String id = UUID.randomUUID().toString().replace("-", "");

    HttpReply(HttpExchange exchange, StallGuard stalls) {
        this.exchange = exchange;
        this.stalls = stalls;
        header("request-id", requestId());
    }

    String requestId() {
        return "req_" + id;
    }

    String messageId() {
        return "msg_" + id;
    }

    /** Returns true if the status line has been sent. After that, an error can only be sent as an event. */
    boolean committed() {
        return exchange.getResponseCode() > 0;
    }

    void header(String name, String value) {
        exchange.getResponseHeaders().set(name, value);
    }

    void json(JsonNode body) throws IOException {
        send(200, body);
    }

    void error(ApiError error) throws IOException {
        if (committed()) {
            event(error.envelope(requestId()));
            return;
        }
        // Clients should retry only when the queue is full: that passes by itself, and no agent has started.
        header("x-should-retry", String.valueOf(error.kind() == ApiError.Kind.OVERLOADED));
        error.retryAfterSeconds().ifPresent(seconds -> header("retry-after", seconds.toString()));
        send(error.kind().status, error.envelope(requestId()));
    }

    /** Sends an event. The {@code event:} line repeats the type, because clients dispatch on that line. */
    void event(ObjectNode event) throws IOException {
        if (!committed()) {
            header("Content-Type", "text/event-stream; charset=utf-8");
            header("Cache-Control", "no-cache");
            stalls.run(() -> exchange.sendResponseHeaders(200, 0));
        }
        ByteArrayOutputStream frame = new ByteArrayOutputStream();
        frame.writeBytes(("event: " + event.path("type").asText() + "\ndata: ").getBytes(UTF_8));
        Json.mapper().writeValue(frame, event);
        frame.writeBytes("\n\n".getBytes(UTF_8));
        write(frame.toByteArray());
    }

    /**
     * Ends the response. It first reads the rest of a refused request's body, because a client that is still sending
     * would otherwise see a connection reset and not our error.
     */
    @Override
    public void close() throws IOException {
        try {
            stalls.run(() -> IOUtils.skip(exchange.getRequestBody(), 4L * Guard.MAX_BODY_BYTES));
        } finally {
            stalls.run(exchange::close);
        }
    }

    private void send(int status, JsonNode body) throws IOException {
        header("Content-Type", "application/json");
        if (exchange.getRequestMethod().equals("HEAD")) {
            stalls.run(() -> exchange.sendResponseHeaders(status, -1));
            return;
        }
        byte[] bytes = Json.mapper().writeValueAsBytes(body);
        stalls.run(() -> exchange.sendResponseHeaders(status, bytes.length));
        write(bytes);
    }

    private void write(byte[] bytes) throws IOException {
        OutputStream out = exchange.getResponseBody();
        for (int at = 0; at < bytes.length; at += SLICE_BYTES) {
            int start = at;
            stalls.run(() -> {
                out.write(bytes, start, Math.min(SLICE_BYTES, bytes.length - start));
                out.flush();
            });
        }
    }
}
