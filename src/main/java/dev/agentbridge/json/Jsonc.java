package dev.agentbridge.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.json.JsonReadFeature;

/** JSON as people write it by hand: with comments and trailing commas. */
public final class Jsonc {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
            .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
            .build();

    private Jsonc() {}

    public static JsonFactory factory() {
        return FACTORY;
    }
}
