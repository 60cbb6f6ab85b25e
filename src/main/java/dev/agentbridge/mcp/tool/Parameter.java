package dev.agentbridge.mcp.tool;

import java.util.LinkedHashMap;
import java.util.Map;

/** One argument of a tool. Its schema and its check both come from {@code shape}, so they can't drift apart. */
public record Parameter<T>(String name, Shape<T> shape, String description, Use use) {
    public static <T> Parameter<T> required(String name, Shape<T> shape, String description) {
        return new Parameter<>(name, shape, description, Use.REQUIRED);
    }

    public static <T> Parameter<T> optional(String name, Shape<T> shape, String description) {
        return new Parameter<>(name, shape, description, Use.OPTIONAL);
    }

    public Parameter<T> unlisted() {
        return new Parameter<>(name, shape, description, Use.UNLISTED);
    }

    Map<String, Object> schema() {
        Map<String, Object> schema = new LinkedHashMap<>();
        schema.put("type", shape.type());
        schema.putAll(shape.keywords());
        if (!description.isEmpty()) {
            schema.put("description", description);
        }
        return schema;
    }

    public enum Use {
        REQUIRED,
        OPTIONAL,
        /**
         * The parameter is left out of the schema but still read, so that a caller who sends it learns why it is
         * refused.
         */
        UNLISTED
    }
}
