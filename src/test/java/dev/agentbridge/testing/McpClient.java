package dev.agentbridge.testing;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.UUID;

/** Drives the built jar as an MCP client that sends {@code initialize} would. */
public final class McpClient {
    private final RpcPeer peer;

    private McpClient(RpcPeer peer) {
        this.peer = peer;
    }

    public static McpClient start(Sandbox sandbox) {
        return start(sandbox, sandbox.jar(), "test-client");
    }

    public static McpClient start(Sandbox sandbox, ProcessBuilder server, String clientName) {
        return greeting(new RpcPeer(sandbox, server), clientName);
    }

    /** Like {@link Sandbox#runHere}, this suits a test of what the tools do, where the process doesn't matter. */
    public static McpClient startHere(Sandbox sandbox) {
        return greeting(new RpcPeer(sandbox.serveHere()), "test-client");
    }

    private static McpClient greeting(RpcPeer peer, String clientName) {
        peer.request(
                "initialize",
                object(
                        "protocolVersion",
                        "2025-11-25",
                        "capabilities",
                        object(),
                        "clientInfo",
                        object("name", clientName, "version", "1")));
        peer.notification("notifications/initialized", object());
        return new McpClient(peer);
    }

    public RpcPeer peer() {
        return peer;
    }

    public Result call(String tool, Object... namesAndValues) {
        return result(send(tool, namesAndValues));
    }

    /** Starts a call, asking for progress, and returns its request id. */
    public int send(String tool, Object... namesAndValues) {
        return peer.send(
                "tools/call",
                object(
                        "name",
                        tool,
                        "arguments",
                        object(namesAndValues),
                        "_meta",
                        object("progressToken", UUID.randomUUID().toString())));
    }

    public Result result(int requestId) {
        JsonNode response = peer.response(requestId);
        assertThat(response.has("result")).as("%s has a result", response).isTrue();
        return new Result(response.get("result"));
    }

    public void cancel(int requestId) {
        peer.notification("notifications/cancelled", object("requestId", requestId));
    }

    /** Waits for a progress message that holds this text. */
    public String progress(String text) {
        return peer.next(
                        "progress saying " + text,
                        message -> message.at("/params/message").asText().contains(text))
                .at("/params/message")
                .asText();
    }

    public record Result(JsonNode json) {
        public String status() {
            return meta().path("status").asText();
        }

        public String jobId() {
            return meta().path("jobId").asText();
        }

        public JsonNode meta() {
            return json.path("_meta");
        }

        public boolean isError() {
            return json.path("isError").asBoolean();
        }

        public List<String> blocks() {
            return json.path("content").findValuesAsText("text");
        }

        /** The first block: the answer or the error. */
        public String answer() {
            return blocks().get(0);
        }

        public String receipt() {
            return blocks().get(blocks().size() - 1);
        }

        public String text() {
            return String.join("\n", blocks());
        }
    }
}
