package dev.agentbridge.soak;

import static dev.agentbridge.testing.Jsons.object;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

final class SoakedAcp extends Server {
    private final Map<String, List<String>> shown = new ConcurrentHashMap<>();
    private final Rpc rpc;

    SoakedAcp(Sandbox sandbox, List<String> wrapper, String agent) throws IOException {
        super(sandbox, wrapper, "acp", "--agent", agent, "--force", "--timeout-seconds", "" + TIMEOUT.toSeconds());
        rpc = new Rpc(process, this::show);
        rpc.call("initialize", "protocolVersion", 1);
    }

    @Override
    Pending send(Call call) throws IOException {
        // An MCP server makes the turn write temporary files. No stand-in starts it.
        List<JsonNode> servers = call.variant() < 4 ? List.of(object("name", "unused", "command", "false")) : List.of();
        String session = rpc.call("session/new", "cwd", sandbox.workspace(), "mcpServers", servers)
                .path("sessionId")
                .asText();
        rpc.call("session/set_mode", "sessionId", session, "modeId", call.write() ? "code" : "ask");
        List<String> texts = new ArrayList<>();
        shown.put(session, texts);
        CompletableFuture<Reply> reply = rpc.send(
                        "session/prompt",
                        "sessionId",
                        session,
                        "prompt",
                        List.of(object("type", "text", "text", call.prompt())))
                .response()
                .thenApply(response -> {
                    shown.remove(session);
                    return reply(response, String.join("", texts));
                })
                // Off the reading thread, which must never wait for a write.
                .thenComposeAsync(done -> rpc.send("session/close", "sessionId", session)
                        .response()
                        .thenApply(closed -> done));
        return new Pending(reply, () -> rpc.tell("session/cancel", "sessionId", session));
    }

    @Override
    void hangUp() throws IOException {
        rpc.hangUp();
    }

    private void show(JsonNode params) {
        List<String> texts = shown.get(params.path("sessionId").asText());
        if (texts != null) {
            texts.addAll(params.path("update").findValuesAsText("text"));
        }
    }

    private static Reply reply(JsonNode response, String text) {
        JsonNode facts = response.has("result") ? response.at("/result/_meta") : response.at("/error/data");
        boolean cancelled = response.at("/result/stopReason").asText().equals("cancelled");
        return new Reply(
                cancelled ? "cancelled" : facts.path("status").asText(response.toString()),
                text + response.at("/error/message").asText(),
                facts.path("jobId").asText());
    }
}
