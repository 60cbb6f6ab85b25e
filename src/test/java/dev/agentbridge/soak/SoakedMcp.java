package dev.agentbridge.soak;

import static dev.agentbridge.testing.Jsons.object;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

final class SoakedMcp extends Server {
    private final Rpc rpc;

    SoakedMcp(Sandbox sandbox, List<String> wrapper) throws IOException {
        super(sandbox, wrapper);
        rpc = new Rpc(process, progress -> {});
        rpc.call(
                "initialize",
                "protocolVersion",
                "2025-11-25",
                "capabilities",
                object(),
                "clientInfo",
                object("name", "claude-code", "version", "1"));
        rpc.tell("notifications/initialized");
    }

    @Override
    Pending send(Call call) {
        boolean review = call.variant() == 0
                && call.act() == Call.Act.ANSWER
                && !call.write()
                && call.conduct() != Call.Conduct.STEER;
        String ask = call.variant() % 2 == 0 || call.act() == Call.Act.LIMIT ? "ask_cursor" : "ask_claude";
        Rpc.Request request = rpc.send(
                "tools/call",
                "name",
                review ? "second_opinion" : ask,
                "arguments",
                review ? object("question", call.prompt()) : arguments(call),
                "_meta",
                object("progressToken", call.number()));
        CompletableFuture<Reply> reply = request.response().thenApply(SoakedMcp::reply);
        return new Pending(reply, () -> {
            rpc.tell("notifications/cancelled", "requestId", request.id());
            // A cancelled request gets no response.
            reply.complete(new Reply("cancelled", "", ""));
        });
    }

    CompletableFuture<Reply> steer(String jobId, String message) {
        return rpc.send(
                        "tools/call",
                        "name",
                        "job_control",
                        "arguments",
                        object("job_id", jobId, "action", "steer", "message", message))
                .response()
                .thenApply(SoakedMcp::reply);
    }

    @Override
    void hangUp() throws IOException {
        rpc.hangUp();
    }

    private ObjectNode arguments(Call call) {
        long hangSeconds = call.conduct() == Call.Conduct.STEER ? LONG_TIMEOUT.toSeconds() : 1;
        return object(
                "task",
                call.prompt(),
                "mode",
                call.write() ? "write" : "plan",
                "isolate",
                call.isolated(),
                "timeout_seconds",
                call.act() == Call.Act.HANG ? hangSeconds : null,
                // A limit is remembered for its model, so each gets a model of its own.
                "model",
                call.act() == Call.Act.LIMIT ? "model-" + call.number() : null,
                "verify",
                call.write() && call.variant() < 4 ? StandIn.quote(sandbox.bin().resolve("verify")) : null);
    }

    private static Reply reply(JsonNode response) {
        JsonNode result = response.path("result");
        return new Reply(
                result.at("/_meta/status").asText(response.path("error").toString()),
                String.join("\n", result.path("content").findValuesAsText("text")),
                result.at("/_meta/jobId").asText());
    }
}
