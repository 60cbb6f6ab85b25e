package dev.agentbridge.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Builds a value from a parser's tokens without an {@code ObjectMapper}, which is slow to load. An implementation
 * chooses the types of the result: Jackson's nodes, for example, or plain maps and lists.
 */
public interface JsonWalker<T extends @Nullable Object> {
    T object(Map<String, T> fields);

    T array(List<T> items);

    /** Converts the parser's current token, which starts neither an object nor an array. */
    T scalar(JsonParser parser) throws IOException;

    /** Reads the value that starts at the parser's current token. Of two fields with one name, the last wins. */
    default T read(JsonParser parser) throws IOException {
        if (parser.currentToken() == JsonToken.START_OBJECT) {
            Map<String, T> fields = new LinkedHashMap<>();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                fields.put(name, read(parser));
            }
            return object(fields);
        }
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            List<T> items = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                items.add(read(parser));
            }
            return array(items);
        }
        return scalar(parser);
    }
}
