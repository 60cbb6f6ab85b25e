package dev.agentbridge.rpc;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.agentbridge.json.JsonWalker;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads messages as maps and lists with Jackson's streaming parser, which loads far fewer classes than a mapper does.
 */
public final class WireJson {
    private static final JsonFactory FACTORY = new JsonFactory();
    private static final JsonWalker<@Nullable Object> WALKER = new PlainValues();

    private WireJson() {}

    static @Nullable Object read(byte[] bytes, int offset, int length) throws IOException {
        try (JsonParser parser = FACTORY.createParser(bytes, offset, length)) {
            parser.nextToken();
            Object value = WALKER.read(parser);
            if (parser.nextToken() != null) {
                throw new JsonParseException(parser, "More than one value on the line");
            }
            return value;
        }
    }

    /** Returns the id of a message that is truncated or malformed after its id, or null if the id can't be read. */
    static @Nullable Object idIn(byte[] bytes, int offset, int length) {
        try (JsonParser parser = FACTORY.createParser(bytes, offset, length)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return null;
            }
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                if (name.equals("id")) {
                    Object id = WALKER.read(parser);
                    // A number at the very end of a truncated message may have lost digits.
                    return parser.currentLocation().getByteOffset() < length ? id : null;
                }
                parser.skipChildren();
            }
            return null;
        } catch (IOException | NumberFormatException e) {
            return null;
        }
    }

    /** Returns the value as a map, or an empty map if it is not a JSON object. */
    @SuppressWarnings("unchecked")
    public static Map<String, Object> object(@Nullable Object value) {
        return value instanceof Map ? (Map<String, Object>) value : Map.of();
    }

    private static final class PlainValues implements JsonWalker<@Nullable Object> {
        @Override
        public Object object(Map<String, @Nullable Object> fields) {
            return fields;
        }

        @Override
        public Object array(List<@Nullable Object> items) {
            return items;
        }

        @Override
        @SuppressWarnings("NullAway") // It ignores that the type argument is nullable.
        public @Nullable Object scalar(JsonParser parser) throws IOException {
            JsonToken token = parser.currentToken();
            if (token == null || token == JsonToken.VALUE_NULL) {
                return null;
            }
            if (token.isNumeric()) {
                return parser.getNumberValueExact();
            }
            return token.isBoolean() ? Boolean.valueOf(parser.getBooleanValue()) : parser.getText();
        }
    }
}
