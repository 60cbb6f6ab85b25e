package dev.agentbridge.agents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.model.Refusal;
import dev.agentbridge.testing.Jsons;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnswerSchemaTest {
    @Test
    void anArrayRootIsWrappedWithItsReferences() throws Exception {
        AnswerSchema schema = AnswerSchema.parse("""
                {"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "array", "items": {"$ref": "#/$defs/Item"},
                 "$defs": {"Item": {"anyOf": [{"type": "number", "x-unit": "m"}, {"$ref": "#"}]}}}
                """);

        assertThat(Jsons.parse(schema.forCli())).isEqualTo(Jsons.parse("""
                {"type": "object", "required": ["result"], "additionalProperties": false,
                 "properties": {"result": {"type": "array", "items": {"$ref": "#/$defs/Item"}}},
                 "$defs": {"Item": {"anyOf": [{"type": "number"}, {"$ref": "#/$defs/root"}]},
                           "root": {"type": "array", "items": {"$ref": "#/$defs/Item"}}}}
                """));
        assertThat(schema.answer("{\"result\": [1.10, [12345678901234567890]]}"))
                .isEqualTo("[1.10,[12345678901234567890]]");
        assertThatThrownBy(() -> schema.answer("{\"result\": [[\"x\"]]}")).hasMessageContaining("/0");
        assertThatThrownBy(() -> schema.answer("{}")).isInstanceOf(AnswerSchema.Mismatch.class);
    }

    @Test
    void namesAndValuesThatLookLikeKeywordsSurviveInAscii() throws IOException {
        String schema = """
                {"type": "object", "required": ["x-id"], "properties": {
                  "x-id": {"const": {"$ref": "https://example.invalid", "x-a": 1}}, "$schema": {}, "$ref": true, "größe": {}}}
                """;

        String forCli = AnswerSchema.parse(schema).forCli();

        assertThat(Jsons.parse(forCli)).isEqualTo(Jsons.parse(schema));
        assertThat(forCli).matches("\\p{ASCII}+");
    }

    @Test
    void whatTheCliWasNotToldIsStillChecked() {
        AnswerSchema schema = AnswerSchema.parse("""
                {"properties": {"a": {"pattern": "(?i)^yes$"}}, "unevaluatedProperties": false}
                """);

        assertThatThrownBy(() -> schema.answer("{\"b\":1}")).isInstanceOf(AnswerSchema.Mismatch.class);
        assertThatThrownBy(() -> schema.answer("{\"a\":\"no\"}")).isInstanceOf(AnswerSchema.Mismatch.class);
    }

    @Test
    void takesOlderDrafts() throws Exception {
        assertThat(AnswerSchema.parse("{\"type\":\"array\",\"items\":[{\"type\":\"string\"}]}")
                        .answer("{\"result\":[\"a\",1]}"))
                .isEqualTo("[\"a\",1]");
        AnswerSchema draft4 = AnswerSchema.parse("""
                {"$schema": "http://json-schema.org/draft-04/schema#", "type": "number", "minimum": 0, "exclusiveMinimum": true}
                """);
        assertThat(draft4.forCli()).doesNotContain("exclusiveMinimum");
        assertThatThrownBy(() -> draft4.answer("{\"result\":0}")).isInstanceOf(AnswerSchema.Mismatch.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"type":                                           | not valid JSON
            []                                                 | must be a JSON object
            {"type":"text"}                                    | not a valid JSON Schema
            {"properties":{"a":{"pattern":"("}}}               | not a valid JSON Schema
            {"properties":{"a":{"$ref":"#/$defs/Gone"}}}       | does not define
            {"items":{"$ref":"https://example.invalid/s"}}     | never fetched
            {"items":{"$ref":"other.json#/a"}}                 | never fetched
            {"unevaluatedItems":{"$ref":"urn:example:nowhere"}} | never fetched
            """)
    void refuses(String schema, String reason) {
        assertThatThrownBy(() -> AnswerSchema.parse(schema))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(reason);
    }

    @Test
    void refusesMoreThanTwentyKilobytes() {
        assertThatThrownBy(() -> AnswerSchema.parse("{\"title\":\"" + "é".repeat(10_300) + "\"}"))
                .hasMessageContaining("20 KB");
    }
}
