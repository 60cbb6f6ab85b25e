package dev.agentbridge.json;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * How a file lays its JSON out, so that what we add looks as if its author had typed it.
 *
 * @param asciiOnly set when the file's encoding is unknown
 */
record JsonStyle(String newline, String indentUnit, boolean asciiOnly) {
    /** A value over several lines, of which the first is already indented by {@code indent}. */
    String block(JsonNode value, String indent) throws IOException {
        if (!value.isObject() || value.isEmpty()) {
            return inline(value);
        }
        List<String> lines = new ArrayList<>();
        for (Map.Entry<String, JsonNode> member : value.properties()) {
            lines.add(memberLine(member.getKey(), member.getValue(), indent + indentUnit));
        }
        return "{" + String.join(",", lines) + newline + indent + "}";
    }

    /** A member, with the line break before it. */
    String memberLine(String name, JsonNode value, String indent) throws IOException {
        return newline + indent + inline(name) + ": " + block(value, indent);
    }

    String inline(Object value) throws IOException {
        return (asciiOnly
                        ? Json.mapper().writer().with(JsonWriteFeature.ESCAPE_NON_ASCII)
                        : Json.mapper().writer())
                .writeValueAsString(value);
    }
}
