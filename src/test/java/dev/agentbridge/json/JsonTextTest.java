package dev.agentbridge.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.testing.Jsons;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTextTest {
    private static final JsonNode VALUE = Jsons.object("k", 1);
    private static final List<String> GAPS =
            List.of("", "", " ", "\n", "\r\n  ", "\t", "/* , } \" */", " // , } é\n", "/*\n*/");
    private static final List<String> SCALARS =
            List.of("1", "-2.50e3", "true", "null", "\"a // \\\" } 😀\"", "[]", "[1, {\"x\": 2},]");

    static Stream<Arguments> layouts() {
        return Stream.of(
                Arguments.of("", "{\n  \"x\": {\n    \"k\": 1\n  }\n}\n"),
                Arguments.of("// none yet", "// none yet\n{\n  \"x\": {\n    \"k\": 1\n  }\n}\n"),
                Arguments.of("{\"a\":1}", "{\"a\":1, \"x\": {\"k\":1}}"),
                Arguments.of("{\r\n\t\"a\": 1\r\n}", "{\r\n\t\"a\": 1,\r\n\t\"x\": {\r\n\t\t\"k\": 1\r\n\t}\r\n}"),
                Arguments.of(
                        "{\n    \"a\": 1 // why\n}",
                        "{\n    \"a\": 1, // why\n    \"x\": {\n        \"k\": 1\n    }\n}"),
                Arguments.of("{\n \"a\": 1,\n}", "{\n \"a\": 1,\n \"x\": {\n  \"k\": 1\n },\n}"),
                Arguments.of("{\n  // \"x\": 0\n}", "{\n  // \"x\": 0\n  \"x\": {\n    \"k\": 1\n  }\n}"));
    }

    @ParameterizedTest
    @MethodSource("layouts")
    void addsAMemberInTheStyleOfTheFile(String before, String after) throws IOException {
        assertThat(JsonText.parse(before, false).with(VALUE, "x").text()).isEqualTo(after);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"a\":1}",
                "{\r\n\t\"a\": 1\r\n}",
                "{\n  \"a\": 1 // why\n}\n",
                "{\n  \"a\": 1,\n}",
                "{\n  // none\n}"
            })
    void removingWhatWasAddedGivesTheTextBack(String text) throws IOException {
        assertThat(JsonText.parse(text, false).with(VALUE, "x").without("x").text())
                .isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {~"s": {},~"s": {}}            | line 3: "s" appears twice
            {"s": {"x": 1,~"\\u0078": 2}}  | line 2: "x" appears twice
            {~"s": []}                     | line 2: expected an object
            {~"s": null}                   | line 2: expected an object
            []                             | line 1: expected a JSON object
            {}~{}                          | line 2: unexpected text after
            {"a": 1~"b": 2}                | line 2: Unexpected character
            {~~"a": {                      | line 3: Unexpected end-of-input
            {"a": secretsecret}            | line 1: Unrecognized token '…'
            """)
    void namesTheLineOfWhatItCannotReadForSure(String text, String message) {
        assertThatThrownBy(() -> JsonText.parse(text.replace('~', '\n'), false).with(VALUE, "s", "x"))
                .isInstanceOf(Refusal.class)
                .hasMessageStartingWith(message);
    }

    @Test
    void anEditChangesOneMemberAndKeepsCommentsHoweverTheTextIsSpaced() throws IOException {
        Random random = new Random(3);
        for (int round = 0; round < 1500; round++) {
            String text = gap(random) + object(random, 2) + gap(random);
            JsonText before = JsonText.parse(text, false);
            ObjectNode tree = (ObjectNode) before.get();
            String name = "m" + random.nextInt(4);

            JsonText added = before.with(IntNode.valueOf(7), "new", "inner");
            assertThat(added.get()).as(text).isEqualTo(tree.deepCopy().set("new", Jsons.object("inner", 7)));
            assertThat(comments(added.without("new").text())).as(text).isEqualTo(comments(text));
            assertThat(before.with(VALUE, name).get())
                    .as(text)
                    .isEqualTo(tree.deepCopy().set(name, VALUE));
            assertThat(before.without(name).get())
                    .as(text)
                    .isEqualTo(tree.deepCopy().without(name));
        }
    }

    private static String object(Random random, int depth) {
        List<String> members = new ArrayList<>();
        for (int i = random.nextInt(4); i > 0; i--) {
            String value = depth > 0 && random.nextInt(3) == 0
                    ? object(random, depth - 1)
                    : SCALARS.get(random.nextInt(SCALARS.size()));
            members.add(gap(random) + "\"m" + i + "\"" + gap(random) + ":" + gap(random) + value + gap(random));
        }
        return "{" + String.join(",", members) + (!members.isEmpty() && random.nextBoolean() ? "," : "") + gap(random)
                + "}";
    }

    private static String gap(Random random) {
        return GAPS.get(random.nextInt(GAPS.size()));
    }

    private static List<String> comments(String text) {
        return Pattern.compile("(?s)/\\*.*?\\*/|// , } é")
                .matcher(text)
                .results()
                .map(match -> match.group())
                .toList();
    }
}
