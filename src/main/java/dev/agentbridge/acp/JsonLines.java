package dev.agentbridge.acp;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.json.Json;
import java.io.UncheckedIOException;
import java.util.Arrays;

/** Turns a value into one line, so that it can be written with one call. */
final class JsonLines {
    private JsonLines() {}

    static byte[] encode(JsonNode value) {
        try {
            byte[] json = Json.mapper().writeValueAsBytes(value);
            byte[] line = Arrays.copyOf(json, json.length + 1);
            line[json.length] = '\n';
            return line;
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
