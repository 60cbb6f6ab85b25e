package dev.agentbridge.soak;

import static dev.agentbridge.testing.Jsons.object;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

final class SoakedProxy extends Server {
    private static final String TOKEN = "soak-token";
    private static final Pattern JOB = Pattern.compile("(?i)X-Agent-Bridge-Job-Id: (\\S+)");

    private final int port;

    SoakedProxy(Sandbox sandbox, List<String> wrapper) throws IOException {
        super(sandbox, withSettings(wrapper), "proxy", "--port", "0");
        String listening = process.inputReader(UTF_8).readLine();
        if (listening == null) {
            throw new IOException("The proxy did not start: " + stderr());
        }
        port = Integer.parseInt(listening.replaceAll(".*:", ""));
    }

    @Override
    Pending send(Call call) throws IOException {
        boolean stream = call.variant() > 2;
        String body = object(
                        "model",
                        "auto",
                        "stream",
                        stream,
                        "mode",
                        call.write() ? "agent" : "ask",
                        "messages",
                        List.of(object("role", "user", "content", call.prompt())))
                .toString();
        // HTTP/1.0 has no chunks and ends with the connection, so the response can be read as plain text.
        String head =
                "POST /v1/messages HTTP/1.0\r\nHost: 127.0.0.1:%d\r\nx-api-key: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
                        .formatted(port, TOKEN, body.length());
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.getOutputStream().write((head + body).getBytes(UTF_8));
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        new Thread(() -> read(socket, reply), "soak-http").start();
        return new Pending(reply, () -> {
            reply.complete(new Reply("cancelled", "", ""));
            try {
                socket.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** A proxy has no one client to lose, so it is stopped as at a terminal. */
    @Override
    void hangUp() {
        process.toHandle().destroy();
    }

    private static List<String> withSettings(List<String> wrapper) {
        return Stream.concat(
                        wrapper.stream(),
                        Stream.of(
                                "env",
                                "CURSOR_BRIDGE_API_KEY=" + TOKEN,
                                "CURSOR_BRIDGE_FORCE=1",
                                "CURSOR_BRIDGE_TIMEOUT_MS=" + TIMEOUT.toMillis()))
                .toList();
    }

    private static void read(Socket socket, CompletableFuture<Reply> reply) {
        try (socket) {
            String[] response = new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
            Matcher job = JOB.matcher(response[0]);
            reply.complete(reply(response[1], job.find() ? job.group(1) : ""));
        } catch (IOException | RuntimeException e) {
            reply.completeExceptionally(e);
        }
    }

    private static Reply reply(String body, String jobId) {
        List<JsonNode> parts = body.lines()
                .filter(line -> line.startsWith("{") || line.startsWith("data: "))
                .map(line -> Jsons.parse(line.substring(line.indexOf('{'))))
                .toList();
        JsonNode last = parts.get(parts.size() - 1);
        String status = switch (last.at("/error/type").asText(last.path("type").asText())) {
            case "message", "message_stop" -> "ok";
            case "timeout_error" -> "timed_out";
            case "api_error" -> "failed";
            default -> throw new IllegalStateException("The response ends in " + last);
        };
        String text = parts.stream()
                .flatMap(part -> part.findValuesAsText("text").stream())
                .collect(Collectors.joining());
        return new Reply(status, text + last.at("/error/message").asText(), jobId);
    }
}
