package dev.agentbridge.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.testing.Jsons;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageRequestTest {
    private static final String FULL = """
            {"model":"m","stream":true,"future_field":1,"tools":[{"name":"Read"}],"tool_choice":{"type":"auto"},
             "output_config":{"effort":"medium"},
             "system":[{"type":"text","text":"x-anthropic-billing-header: cc=1"},{"type":"text","text":"Be brief."}],
             "messages":[
              {"role":"user","content":"Look at a.png"},
              {"role":"assistant","content":[{"type":"thinking","thinking":"hidden"},
                {"type":"tool_use","id":"t1","name":"Read","input":{"path":"a.png"}}]},
              {"role":"user","content":[{"type":"tool_result","tool_use_id":"t1","is_error":true,"content":[
                {"type":"text","text":"Cut short"},{"type":"tool_reference","tool_name":"Read"},
                {"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}]},
                {"type":"document","title":"Notes","source":{"type":"text","data":"A note"}}]},
              {"role":"system","content":"Mind the date."}]}
            """;

    @Test
    void aHistoryBecomesOneLabelledPrompt() {
        MessageRequest request = parse(FULL);

        assertThat(request.conversation().prompt()).endsWith("""
                your own.

                <system>
                Be brief.
                </system>

                <user>
                Look at a.png
                </user>

                <assistant>
                <tool_use id="t1" name="Read">
                {"path":"a.png"}
                </tool_use>
                </assistant>

                <user>
                <tool_result tool_use_id="t1" is_error=true>
                Cut short

                [image-1.png]
                </tool_result>

                <document title="Notes">
                A note
                </document>
                </user>

                <system>
                Mind the date.
                </system>
                """);
        assertThat(request.conversation().images())
                .containsExactly(new Attachment.Image("image-1.png", "image/png", "AAAA"));
    }

    @Test
    void remindersAreNotTheUsersWords() {
        String reminder = "<system-reminder>Resume.</system-reminder>\n";
        FlatConversation mixed = parse(
                        ProxyClient.plain(reminder + "Mend it\n" + reminder).toString())
                .conversation();

        assertThat(mixed.userWords()).containsExactly("Mend it");
        assertThat(mixed.endsInReminder()).isFalse();
        assertThat(parse(ProxyClient.plain(reminder.repeat(2)).toString())
                        .conversation()
                        .endsInReminder())
                .isTrue();
    }

    @Test
    void aLonePromptIsLeftAsItIs() {
        assertThat(parse(ProxyClient.plain(" é\n").toString()).conversation().prompt())
                .isEqualTo(" é\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "model":"m"            | "model":7              | model:
            "stream":true          | "stream":"yes"         | stream:
            "messages":[           | "messages":[],"x":[    | messages:
            "role":"assistant"     | "role":"tool"          | messages.1.role:
            "content":"Look at a.png" | "content":null      | messages.0.content:
            "text":"Be brief."     | "text":[]              | system.1.text:
            "type":"auto"          | "type":"any"           | tool_choice:
            "effort":"medium"      | "format":{}            | output_config.format:
            "output_config"        | "output_format"        | output_format:
            "type":"base64"        | "type":"url"           | messages.2.content.0.content.2.source:
            image/png              | image/tiff             | media_type:
            AAAA                   | A!                     | source.data:
            "type":"text","data"   | "type":"base64","data" | only text documents
            Mind the date."}]}     | "}]} {}                | not valid JSON
            """)
    void aFaultIsNamedByItsPlace(String good, String bad, String message) {
        assertThatThrownBy(() -> parse(FULL.replace(good, bad)))
                .isInstanceOf(ApiError.class)
                .hasMessageContaining(message);
    }

    @Test
    void anyDamageGivesARequestOrA400() {
        Random random = new Random(8);
        JsonNode values = Jsons.parse("[null,true,-1,1e999,\"\",\"text\",\"image\",\"tool_result\",[],[null],[[]],{}]");
        int accepted = 0;
        for (int round = 0; round < 4000; round++) {
            JsonNode tree = Jsons.parse(FULL);
            for (int change = random.nextInt(3); change >= 0; change--) {
                replaceSomething(tree, values.get(random.nextInt(values.size())).deepCopy(), random);
            }
            byte[] body = tree.toString().getBytes(UTF_8);
            if (round % 4 == 0) {
                body[random.nextInt(body.length)] = (byte) random.nextInt();
                body = Arrays.copyOf(body, random.nextBoolean() ? body.length : random.nextInt(body.length));
            }
            try {
                assertThat(MessageRequest.parse(body, true).conversation().prompt())
                        .isNotBlank();
                accepted++;
            } catch (ApiError refused) {
                assertThat(refused.kind()).isEqualTo(ApiError.Kind.INVALID_REQUEST);
            }
        }
        assertThat(accepted).isBetween(400, 3600);
    }

    @Test
    void endlessNestingIsA400() {
        String nested = "[{\"type\":\"tool_result\",\"content\":".repeat(50_000);

        assertThatThrownBy(() -> parse("{\"system\":" + nested)).isInstanceOf(ApiError.class);
    }

    private static void replaceSomething(JsonNode node, JsonNode value, Random random) {
        int index = random.nextInt(node.size());
        String name =
                node.isObject() ? List.copyOf(node.properties()).get(index).getKey() : null;
        JsonNode child = name == null ? node.get(index) : node.get(name);
        if (!child.isEmpty() && random.nextInt(5) > 0) {
            replaceSomething(child, value, random);
        } else if (name == null) {
            ((ArrayNode) node).set(index, value);
        } else {
            ((ObjectNode) node).set(name, value);
        }
    }

    private static MessageRequest parse(String body) {
        return MessageRequest.parse(body.getBytes(UTF_8), true);
    }
}
