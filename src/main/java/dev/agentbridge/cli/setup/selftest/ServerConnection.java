package dev.agentbridge.cli.setup.selftest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.process.Exit;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.process.Supervised;
import dev.agentbridge.process.Supervision;
import dev.agentbridge.rpc.RpcChannel;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** A minimal MCP client, which sends one request at a time over a child process's stdin and stdout. */
final class ServerConnection {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final RpcChannel channel =
            new RpcChannel(this::send, Json.mapper()::writeValue, RpcChannel.UnknownId.LEFT_OUT);
    private final Supervised server;
    private final CompletableFuture<Exit> exit;

    /** A tool's result: its status and its first block. */
    record ToolResult(String status, String text) {}

    /** Starts the server and initializes the connection. Closing {@code processes} stops the server. */
    ServerConnection(ProcessRunner processes, Command command) throws IOException {
        server =
                processes.startPeer(command, channel.inbox(request -> {}), new Supervision(4096, false, line -> false));
        exit = CompletableFuture.supplyAsync(
                () -> server.await(Duration.ofMinutes(10), new Cancellation()),
                wait -> Daemons.thread("server", wait).start());
        Map<String, String> client = Map.of("name", "agent-bridge-self-test", "version", "1");
        request("initialize", Map.of("protocolVersion", "2025-11-25", "capabilities", Map.of(), "clientInfo", client));
        channel.sendNotification("notifications/initialized", Map.of());
    }

    List<String> toolNames() throws IOException {
        return request("tools/list", Map.of())
                .path("tools")
                .valueStream()
                .map(tool -> tool.path("name").asText())
                .toList();
    }

    ToolResult ask(String tool, String task, int timeoutSeconds) throws IOException {
        Map<String, Object> arguments = Map.of("task", task, "timeout_seconds", timeoutSeconds);
        JsonNode result = request("tools/call", Map.of("name", tool, "arguments", arguments));
        return new ToolResult(
                result.at("/_meta/status").asText(),
                result.at("/content/0/text").asText());
    }

    private JsonNode request(String method, Map<String, Object> params) throws IOException {
        try {
            Object first = CompletableFuture.anyOf(channel.sendRequest(method, params), exit)
                    .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                    .join();
            if (first instanceof Exit ended) {
                throw new IOException("The server has exited.\n" + ended.stderr());
            }
            return Json.mapper().valueToTree(first);
        } catch (CompletionException e) {
            throw new IOException("The server gave no result for " + method + ": " + e.getCause(), e);
        }
    }

    private void send(byte[] line) {
        server.send(line);
    }
}
