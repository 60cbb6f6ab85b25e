package dev.agentbridge.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Where a JSON value lies in its text.
 *
 * @param end the offset after its last character
 * @param members an object's members in order, duplicates included, or an array's items with empty names
 */
record JsonSpan(int start, int end, boolean isObject, List<Member> members) {
    /** {@code start} is the offset of the name's opening quote. */
    record Member(String name, int start, JsonSpan value) {}

    /** Reads the value at the parser's current token. */
    static JsonSpan read(JsonParser parser) throws IOException {
        int start = tokenStart(parser);
        boolean isObject = parser.currentToken() == JsonToken.START_OBJECT;
        List<Member> members = new ArrayList<>();
        while (isObject && parser.nextToken() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            int nameStart = tokenStart(parser);
            parser.nextToken();
            members.add(new Member(name, nameStart, read(parser)));
        }
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                members.add(new Member("", tokenStart(parser), read(parser)));
            }
        }
        parser.finishToken();
        return new JsonSpan(start, (int) parser.currentLocation().getCharOffset(), isObject, members);
    }

    static int tokenStart(JsonParser parser) {
        return (int) parser.currentTokenLocation().getCharOffset();
    }
}
