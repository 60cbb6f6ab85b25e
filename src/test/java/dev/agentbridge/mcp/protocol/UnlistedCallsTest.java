package dev.agentbridge.mcp.protocol;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.mcp.tool.UnlistedTool;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnlistedCallsTest {
    private final List<UnlistedTool.Answer> answers = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @CsvSource({
        "accept,Two,Chosen[index=1]",
        "accept,Three,Declined[]",
        "decline,Two,Declined[]",
        "cancel,Two,Dismissed[]"
    })
    void aModernClientGetsTheQuestionAsAResultAndRepeatsTheCall(String action, String choice, String seen)
            throws IOException {
        try (Conversation server = asking()) {
            JsonNode question = server.ask(1, "tools/call", modernCall()).get("result");
            assertThat(question.at("/inputRequests/choice/params/requestedSchema/properties/choice/enum"))
                    .hasToString("[\"One\",\"Two\"]");

            JsonNode result = server.ask(
                    2, "tools/call", answering(question.get("requestState").asText(), action, choice));

            assertThat(result.at("/result/content/0/text").asText()).isEqualTo("modern " + seen);
        }
    }

    @Test
    void anAnswerCountsOnlyForAQuestionThatIsOpen() throws IOException {
        try (Conversation server = asking()) {
            assertThat(server.ask(1, "tools/call", answering("made up", "accept", "One"))
                            .has("error"))
                    .isTrue();
            String state = server.ask(
                            2, "tools/call", answering("", "accept", "One").without("requestState"))
                    .at("/result/requestState")
                    .asText();
            assertThat(answers).isEmpty();

            server.ask(3, "tools/call", answering(state, "accept", "One"));

            assertThat(server.ask(4, "tools/call", answering(state, "accept", "One"))
                            .has("error"))
                    .isTrue();
            assertThat(answers).hasSize(1);
        }
    }

    @Test
    void anOlderClientIsSentARequestAndMayCancelTheCallInstead() throws IOException {
        try (Conversation server = asking()) {
            server.ask("i", "initialize", object("clientInfo", object("name", "older")));
            assertThat(server.ask("l", "tools/list", object()).toString())
                    .contains("work")
                    .doesNotContain("hidden");

            server.write(Conversation.request("a", "tools/call", object("name", "hidden")));
            assertThat(server.reply(1).get("method").asText()).isEqualTo("elicitation/create");
            server.write(
                    object("id", 1, "result", object("action", "accept", "content", object("choice", "One"))) + "\n");
            assertThat(server.reply("a").at("/result/content/0/text").asText()).isEqualTo("older Chosen[index=0]");

            server.write(Conversation.request("b", "tools/call", object("name", "hidden")));
            server.reply(2);
            server.write(object("method", "notifications/cancelled", "params", object("requestId", "b")) + "\n");
            Waits.until("the question is given up", () -> answers.size() == 2);
            assertThat(answers.get(1)).isEqualTo(new UnlistedTool.Answer.Dismissed());
        }
    }

    private Conversation asking() throws IOException {
        return new Conversation((text, call) -> null, call -> {
            UnlistedTool.Answer answer = call.user().choose("Title", "Which?", List.of("One", "Two"));
            answers.add(answer);
            return call.client() + " " + answer;
        });
    }

    private static ObjectNode modernCall() {
        String prefix = "io.modelcontextprotocol/";
        return object(
                "name",
                "hidden",
                "_meta",
                object(
                        prefix + "protocolVersion", "2026-07-28",
                        prefix + "clientInfo", object("name", "modern"),
                        prefix + "clientCapabilities", object("elicitation", object())));
    }

    private static ObjectNode answering(String state, String action, String choice) {
        return modernCall()
                .put("requestState", state)
                .set("inputResponses", object("choice", object("action", action, "content", object("choice", choice))));
    }
}
