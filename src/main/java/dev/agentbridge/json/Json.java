package dev.agentbridge.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;

/** The one shared JSON mapper, and null-safe reads of fields that other programs may leave out. */
public final class Json {
    private static final JsonFactory BY_HAND = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .build();

    private Json() {}

    /**
     * Returns the mapper, which ignores unknown fields. It is built on first use, because nothing else takes as long to
     * load.
     */
    public static ObjectMapper mapper() {
        return Holder.MAPPER;
    }

    /** Returns a factory for JSON as people write it by hand, with comments and trailing commas. It loads no mapper. */
    public static JsonFactory byHand() {
        return BY_HAND;
    }

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    public static ArrayNode array() {
        return JsonNodeFactory.instance.arrayNode();
    }

    public static @Nullable String text(JsonNode parent, String field) {
        return parent.path(field).textValue();
    }

    /** Also accepts a number that was sent as a string. */
    public static @Nullable Long wholeNumber(JsonNode parent, String field) {
        JsonNode value = parent.path(field);
        boolean readable =
                value.isNumber() || (value.isTextual() && value.asText().matches("-?[0-9]{1,18}"));
        return readable ? Long.valueOf(value.asLong()) : null;
    }

    private static final class Holder {
        static final ObjectMapper MAPPER = JsonMapper.builder()
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .build();
    }
}
