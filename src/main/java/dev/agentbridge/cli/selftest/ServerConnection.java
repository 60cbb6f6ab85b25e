package dev.agentbridge.cli.selftest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Exit;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.process.Supervised;
import dev.agentbridge.process.Supervision;
import dev.agentbridge.text.LineReader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The least of an MCP client: one request at a time, over a child's stdin and stdout. */
final class ServerConnection {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Supervised server;
    private final BlockingQueue<String> lines;
    private final CompletableFuture<Exit> exit;
    private int lastId;

    /** A tool's result: its status and its first block. */
    record ToolResult(String status, String text) {}

    private ServerConnection(Supervised server, BlockingQueue<String> lines) {
        this.server = server;
        this.lines = lines;
        exit = CompletableFuture.supplyAsync(() -> server.await(Duration.ofMinutes(10), new Cancellation()));
    }

    /** Starts the server and greets it. Closing the runner ends it. */
    static ServerConnection open(ProcessRunner processes, Command command) throws IOException {
        BlockingQueue<String> lines = new LinkedBlockingQueue<>();
        Supervised server = processes.startPeer(command, into(lines), new Supervision(4096, false, line -> false));
        ServerConnection connection = new ServerConnection(server, lines);

        ObjectNode hello = Json.object().put("protocolVersion", "2025-11-25");
        hello.putObject("capabilities");
        hello.putObject("clientInfo").put("name", "agent-bridge-self-test").put("version", "1");
        connection.request("initialize", hello);
        connection.send(Json.object().put("method", "notifications/initialized"));
        return connection;
    }

    List<String> toolNames() throws IOException {
        List<String> names = new ArrayList<>();
        request("tools/list", Json.object())
                .path("tools")
                .forEach(tool -> names.add(tool.path("name").asText()));
        return names;
    }

    ToolResult ask(String task, int timeoutSeconds) throws IOException {
        ObjectNode call = Json.object().put("name", "ask_cursor");
        call.putObject("arguments").put("task", task).put("timeout_seconds", timeoutSeconds);
        JsonNode result = request("tools/call", call);
        return new ToolResult(
                result.at("/_meta/status").asText(),
                result.at("/content/0/text").asText());
    }

    private JsonNode request(String method, ObjectNode params) throws IOException {
        send(Json.object().put("id", ++lastId).put("method", method).set("params", params));
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (System.nanoTime() - deadline < 0) {
            JsonNode message = nextMessage();
            if (message.has("error")) {
                throw new IOException("The server answered " + method + " with " + message.get("error"));
            }
            if (message.has("result") && message.path("id").asInt() == lastId) {
                return message.path("result");
            }
        }
        throw new IOException("The server did not answer " + method + " in " + PATIENCE.toSeconds() + " s.");
    }

    /** An empty object when nothing has come for a moment. */
    private JsonNode nextMessage() throws IOException {
        if (exit.isDone() && lines.isEmpty()) {
            throw new IOException("The server has exited.\n" + exit.join().stderr());
        }
        try {
            String line = lines.poll(100, TimeUnit.MILLISECONDS);
            return line == null ? Json.object() : Json.mapper().readTree(line);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("Interrupted.", e);
        }
    }

    private void send(ObjectNode message) {
        server.send((message.put("jsonrpc", "2.0") + "\n").getBytes(UTF_8));
    }

    private static LineReader.Handler into(BlockingQueue<String> lines) {
        return new LineReader.Handler() {
            @Override
            public void line(byte[] bytes, int offset, int length) {
                lines.add(new String(bytes, offset, length, UTF_8));
            }

            @Override
            public void tooLong(String head) {
                lines.add(head);
            }
        };
    }
}
