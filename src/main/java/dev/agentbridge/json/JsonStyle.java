package dev.agentbridge.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * How a file lays its JSON out, so that what we add looks as if its author had typed it.
 *
 * @param asBytes true if the file was read as ISO 8859-1, so that each char of the text stands for one byte. Values are
 *     then encoded and decoded as UTF-8
 */
record JsonStyle(String newline, String indentUnit, boolean asBytes) {
    /** Formats a value over several lines. The first line is assumed to be indented by {@code indent} already. */
    String block(JsonNode value, String indent) throws IOException {
        if (!value.isObject() || value.isEmpty()) {
            return inline(value);
        }
        List<String> lines = new ArrayList<>();
        for (Map.Entry<String, JsonNode> member : value.properties()) {
            lines.add(memberLine(label(member.getKey()), member.getValue(), indent + indentUnit));
        }
        return "{" + String.join(",", lines) + newline + indent + "}";
    }

    /** Formats a member, with the line break before it. */
    String memberLine(String label, JsonNode value, String indent) throws IOException {
        return newline + indent + label + block(value, indent);
    }

    String label(String name) throws IOException {
        return inline(name) + ": ";
    }

    String inline(Object value) throws IOException {
        String json = Json.mapper().writeValueAsString(value);
        return asBytes ? new String(json.getBytes(UTF_8), ISO_8859_1) : json;
    }

    /** Returns the characters that a part of the text stands for. */
    String decode(String stretch) {
        return asBytes ? new String(stretch.getBytes(ISO_8859_1), UTF_8) : stretch;
    }
}
