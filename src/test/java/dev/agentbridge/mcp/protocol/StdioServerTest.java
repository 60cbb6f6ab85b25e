package dev.agentbridge.mcp.protocol;

import static dev.agentbridge.mcp.protocol.Conversation.work;
import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.mcp.tool.Reply;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.rpc.RpcChannel;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StdioServerTest {
    @Test
    void blankLinesCrlfAndABomAreServedWithoutComplaint() throws IOException {
        try (Conversation server = Conversation.echo()) {
            server.write(
                    "\uFEFF" + work(1, "é😀") + "\n \t\r\n" + work("two", "b").replace("\n", "\r\n"));

            assertThat(server.reply(1).at("/result/content/0/text").asText()).isEqualTo("é😀");
            assertThat(server.reply("two").has("result")).isTrue();
            assertThat(server.messages()).hasSize(2);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            not json                                                 | none | -32700
            {"id":7,"method":"ping","params":{                       | 7    | -32700
            {"id":7,"method":"ping"} {}                              | 7    | -32700
            {"id":7,"method":"ping","params":{"n":1e99999999999}}    | 7    | -32700
            {"method":"ping","id":12                                 | none | -32700
            [{"jsonrpc":"2.0","id":7,"method":"ping"}]               | none | -32600
            null                                                     | none | -32600
            {"id":null,"method":"ping"}                              | none | -32600
            {"id":{},"method":"ping"}                                | none | -32600
            {"id":"a"}                                               | "a"  | -32600
            {"id":7,"method":""}                                     | 7    | -32600
            {"id":7,"method":"tools/call","params":[]}               | 7    | -32600
            """)
    void aFaultyLineGetsAnErrorAndTheNextIsServed(String line, String id, int code) throws IOException {
        try (Conversation server = Conversation.echo()) {
            server.write(line + "\n" + work(1, "after"));

            assertThat(server.reply(1).has("result")).isTrue();
            JsonNode error = server.messages().get(0);
            // MCP forbids a null id, so an id that can't be read is left out.
            assertThat(error.path("id")).hasToString(id.equals("none") ? "" : id);
            assertThat(error.at("/error/code").asInt()).isEqualTo(code);
        }
    }

    @Test
    void notificationsAndResponsesGetNoReply() throws IOException {
        try (Conversation server = Conversation.echo()) {
            server.write("""
                    {"method":"notifications/initialized"}
                    {"method":"notifications/cancelled"}
                    {"method":"notifications/cancelled","params":{"requestId":99}}
                    {"id":5,"result":{}}
                    {"id":null,"error":{"code":-32700,"message":"no"}}
                    """);

            assertThat(List.of(server.ask(1, "ping", null))).isEqualTo(server.messages());
        }
    }

    @Test
    void anOversizedLineIsAnsweredWithTheLimit() throws IOException {
        try (Conversation server = Conversation.echo()) {
            server.write(
                    work(1, "x".repeat(RpcChannel.MAX_MESSAGE_BYTES)) + "[".repeat(100_000) + "\n" + work(2, "after"));

            assertThat(server.reply(1).at("/error/message").asText()).contains("16 MB");
            assertThat(server.reply(2).has("result")).isTrue();
        }
    }

    @Test
    void anythingThatAToolThrowsGetsAReply() throws IOException {
        try (Conversation server = new Conversation((text, call) -> switch (text) {
            case "refuse" -> throw new Refusal("Not so.");
            case "early" -> throw new NoClassDefFoundError("Gone");
            case "late" ->
                progress -> {
                    throw new StackOverflowError("Deep");
                };
            default -> progress -> new Reply(List.of("x"), false, Map.of("unwritable", new Object()));
        })) {
            for (String text : List.of("refuse", "early", "late", "unwritable")) {
                server.write(work(text, text));
            }

            assertThat(server.reply("refuse").at("/result/_meta/status").asText())
                    .isEqualTo("refused");
            assertThat(server.refusals).containsExactly("Not so.");
            assertThat(server.reply("early").at("/result/content/0/text").asText())
                    .contains("NoClassDefFoundError");
            assertThat(server.reply("late").at("/result/isError").asBoolean()).isTrue();
            assertThat(server.reply("unwritable").at("/error/code").asInt()).isEqualTo(-32603);
        }
    }

    @Test
    void callsStartInOrderAndAHundredThatWaitDelayNoOther() throws IOException {
        List<String> started = new CopyOnWriteArrayList<>();
        Cancellation gate = new Cancellation();
        List<String> texts = IntStream.range(0, 100).mapToObj(n -> "slow " + n).toList();
        try (Conversation server = new Conversation((text, call) -> {
            started.add(text);
            return progress -> {
                if (text.startsWith("slow")) {
                    gate.await(Waits.PATIENCE);
                }
                return Reply.of(Status.OK, text);
            };
        })) {
            server.write(texts.stream().map(text -> work(text, text)).collect(Collectors.joining()) + work(1, "quick"));

            assertThat(List.of(server.reply(1))).isEqualTo(server.messages());
            assertThat(started.subList(0, 100)).isEqualTo(texts);
            server.write(work("slow 3", "an id in use"));
            assertThat(server.reply("slow 3").at("/error/code").asInt()).isEqualTo(-32600);
            gate.cancel();
            Waits.until("all are answered", () -> server.messages().size() == 102);
        }
    }

    @Test
    void progressArrivesWhileTheCallRunsAndACancelledCallGetsNoReply() throws IOException {
        Conversation server = new Conversation((text, call) -> progress -> {
            progress.accept("one");
            progress.accept("two");
            call.cancellation().await(Waits.PATIENCE);
            progress.accept("too late");
            return Reply.of(Status.OK, "too late");
        });
        try (server) {
            server.write(
                    Conversation.request(1, "tools/call", object("name", "work", "_meta", object("progressToken", 2))));
            Waits.until("progress", () -> server.messages().size() == 2);
            server.write(object("method", "notifications/cancelled", "params", object("requestId", 1)) + "\n");
        }

        assertThat(server.messages())
                .extracting(message -> String.valueOf(message.get("params")))
                .containsExactly(
                        "{\"progressToken\":2,\"progress\":1.0,\"message\":\"one\"}",
                        "{\"progressToken\":2,\"progress\":2.0,\"message\":\"two\"}");
    }

    @Test
    void requestsJustBeforeTheEndOfInputAreAnswered() throws IOException {
        Conversation server = Conversation.echo();
        try (server) {
            server.write(work(1, "a") + work(2, "b").strip());
        }

        assertThat(server.messages()).hasSize(2);
    }

    @Test
    void aClosedStdoutEndsTheServer() throws IOException {
        try (Conversation server = Conversation.echo()) {
            server.closeStdout();
            server.write(work(1, "unheard"));

            Waits.until("the server ends with its stdin still open", () -> !server.serving.isAlive());
        }
    }

    @Test
    void aBatchGetsOneListOfResponsesInTheVersionThatHasThem() throws IOException {
        CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
        try (Conversation server = new Conversation((text, call) -> progress -> {
            if (text.equals("wait")) {
                call.cancellation().onCancel(() -> cancelled.complete(true));
                cancelled.join();
            }
            return Reply.of(Status.OK, text);
        })) {
            server.ask(0, "initialize", object("protocolVersion", "2025-03-26"));
            String note = "{\"method\":\"notifications/initialized\"}";
            List<String> batch = List.of(
                    Conversation.work(1, "a"),
                    note,
                    Conversation.work(2, "wait"),
                    "[]",
                    Conversation.request(3, "ping", null));

            server.write("[" + note + "]\n[]\n" + batch.toString().replace("\n", "") + "\n");
            server.ask(4, "ping", null);
            assertThat(server.messages()).as("while one call is open").noneMatch(JsonNode::isArray);
            server.write("{\"method\":\"notifications/cancelled\",\"params\":{\"requestId\":2}}\n");

            Waits.until("the batch is answered", () -> server.messages().size() == 4);
            assertThat(server.messages().get(1).at("/error/code").asInt()).isEqualTo(-32600);
            assertThat(server.messages().get(3))
                    .extracting(response -> response.path("id").asText()
                            + response.at("/result/content/0/text").asText()
                            + response.at("/error/code").asText())
                    .containsExactlyInAnyOrder("1a", "3", "-32600");
        }
    }
}
