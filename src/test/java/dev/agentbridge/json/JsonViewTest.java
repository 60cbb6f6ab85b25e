package dev.agentbridge.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.Jsons;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class JsonViewTest {
    private static final List<String> ATOMS =
            List.of("a", "é", "😀", "\"", "\\", "\\u", "\n", "\u0001", "}", "]", ",", "{\"", "€");

    private final Random random = new Random(1);

    @Test
    void readsWhatJacksonWrote() throws IOException {
        for (int i = 0; i < 500; i++) {
            JsonNode tree = Json.object().set("root", value(3));
            assertSame(view(write(tree)), tree);
        }
    }

    @Test
    void piecesAndCutsNeverSplitACharacter() throws IOException {
        for (int i = 0; i < 200; i++) {
            String text = text(i % 10 == 0 ? 30_000 : 40);
            JsonView view = view(write(Json.object().put("t", text))).get("t");
            List<String> pieces = new ArrayList<>();
            view.readText(pieces::add);
            String head = view.text(random.nextInt(60));

            assertThat(String.join("", pieces)).isEqualTo(text);
            assertThat(pieces).allMatch(piece -> UTF_8.newEncoder().canEncode(piece));
            assertThat(UTF_8.newEncoder().canEncode(head)).isTrue();
            assertThat(text).startsWith(head.replace("…", ""));
        }
    }

    @Test
    void aTornLineIsNoObjectAndADamagedOneThrowsNothing() throws IOException {
        for (int i = 0; i < 2000; i++) {
            byte[] whole = write(Json.object().set("root", value(3)));
            assertThat(JsonView.of(whole, 0, random.nextInt(whole.length)).isObject())
                    .isFalse();
            whole[random.nextInt(whole.length)] = (byte) "\"\\{}[],:u\u00ff".charAt(random.nextInt(10));
            visit(view(whole));
        }
    }

    @Test
    void aValueOfAnotherTypeIsMissing() {
        JsonView view = view("{\"n\":\"12\",\"list\":[],\"no\":null,\"huge\":1e999}".getBytes(UTF_8));

        assertThat(view.get("n").wholeNumber()).isEqualTo(12);
        assertThat(view.get("list").name()).isNull();
        assertThat(view.get("no").exists()).isFalse();
        assertThat(view.get("huge").decimal()).isNull();
        assertThat(view.get("n").get("deeper").exists()).isFalse();
    }

    private static void assertSame(JsonView view, JsonNode node) {
        assertThat(view.text(Integer.MAX_VALUE)).isEqualTo(node.textValue());
        assertThat(Jsons.parse(view.json())).isEqualTo(node);
        assertThat(view.names()).hasSize(node.properties().size());
        node.properties().forEach(field -> assertSame(view.get(field.getKey()), field.getValue()));
        List<JsonView> elements = new ArrayList<>();
        view.forEachElement(elements::add);
        assertThat(elements).hasSize(node.isArray() ? node.size() : 0);
        for (int i = 0; i < elements.size(); i++) {
            assertSame(elements.get(i), node.get(i));
        }
    }

    private static void visit(JsonView view) {
        view.text(5);
        view.readText(piece -> {});
        view.decimal();
        view.names().forEach(name -> visit(view.get(name)));
        view.forEachElement(JsonViewTest::visit);
    }

    private JsonNode value(int depth) {
        ObjectNode object = Json.object();
        ArrayNode array = Json.array();
        for (int i = depth == 0 ? 0 : random.nextInt(4); i > 0; i--) {
            object.set("k".repeat(i), value(depth - 1));
            array.add(value(depth - 1));
        }
        return List.of(object, array, array.textNode(text(8)), array.numberNode(random.nextInt()), array.nullNode())
                .get(random.nextInt(5));
    }

    private String text(int atoms) {
        return random.ints(random.nextInt(atoms), 0, ATOMS.size())
                .mapToObj(ATOMS::get)
                .collect(Collectors.joining());
    }

    private byte[] write(JsonNode tree) throws IOException {
        String json = random.nextBoolean()
                ? tree.toPrettyString()
                : Json.mapper().writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(tree);
        return json.getBytes(UTF_8);
    }

    private static JsonView view(byte[] bytes) {
        return JsonView.of(bytes, 0, bytes.length);
    }
}
