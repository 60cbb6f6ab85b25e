package dev.agentbridge.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** No bytes make {@link JsonView} throw, and where Jackson reads an object, the view reads the same one. */
public final class JsonViewFuzzer {
    /** The view takes the first of two equal names and Jackson the last, and JSON leaves it open. */
    private static final ObjectReader JACKSON =
            Json.mapper().reader().with(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

    /** Such an escape is not valid JSON, but Jackson reads a wide character's low byte as a hex digit. */
    private static final Pattern BAD_ESCAPE = Pattern.compile("\\\\u\\p{XDigit}{0,3}\\P{ASCII}");

    private static final int MOST_DEPTH = 50;

    private JsonViewFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        JsonView view = JsonView.of(input, 0, input.length);
        visit(view, 0);
        JsonNode tree;
        try {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(input)).toString();
            if (BAD_ESCAPE.matcher(text).find()) {
                return;
            }
            tree = JACKSON.readTree(text);
        } catch (IOException notJson) {
            return;
        }
        assertThat(view.isObject()).isEqualTo(tree.isObject());
        if (tree.isObject()) {
            compare(view, tree, 0);
        }
    }

    private static void visit(JsonView view, int depth) {
        view.text(view.size() / 2);
        view.readText(piece -> {});
        view.wholeNumber();
        view.json();
        if (depth < MOST_DEPTH) {
            view.names().stream().distinct().forEach(name -> visit(view.get(name), depth + 1));
            view.forEachElement(element -> visit(element, depth + 1));
        }
    }

    private static void compare(JsonView view, JsonNode node, int depth) {
        assertThat(view.exists()).isEqualTo(!node.isNull());
        assertThat(view.isTrue()).isEqualTo(node.booleanValue());
        assertThat(view.text(Integer.MAX_VALUE)).isEqualTo(node.textValue());
        if (node.isTextual()) {
            compareText(view, node.textValue());
        } else if (node.isNumber() && view.decimal() != null) {
            assertThat(view.decimal() - node.doubleValue()).isZero();
        }
        List<JsonView> elements = new ArrayList<>();
        view.forEachElement(elements::add);
        assertThat(elements.size() + view.names().size()).isEqualTo(node.size());
        if (depth == MOST_DEPTH) {
            return;
        }
        for (int i = 0; i < elements.size(); i++) {
            compare(elements.get(i), node.get(i), depth + 1);
        }
        for (Map.Entry<String, JsonNode> field : node.properties()) {
            if (field.getKey().matches("\\w+")) {
                compare(view.get(field.getKey()), field.getValue(), depth + 1);
            }
        }
    }

    private static void compareText(JsonView view, String text) {
        StringBuilder whole = new StringBuilder();
        view.readText(whole::append);
        assertThat(whole.toString()).isEqualTo(text);
        assertThat(view.is(text) || !text.matches("\\w+")).as("is(%s)", text).isTrue();
        boolean wellFormed = UTF_8.newEncoder().canEncode(text);
        for (int cut = 0; cut < Math.min(view.size(), 32); cut++) {
            String head = view.textOr("", cut);
            assertThat(text).startsWith(head.equals(text) ? head : head.substring(0, head.length() - 1));
            assertThat(!wellFormed || UTF_8.newEncoder().canEncode(head))
                    .as("a cut at %d splits no character", cut)
                    .isTrue();
        }
    }
}
