package dev.agentbridge.mcp.tool;

import dev.agentbridge.json.Json;
import dev.agentbridge.model.AgentOptions;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A kind of value that an argument can have. Each kind accepts the forms that models send in practice, such as a number
 * in a string.
 *
 * @param type the type in JSON Schema. It is never a list of types, because some clients reject that
 * @param keywords the schema's other keywords, such as {@code minimum}
 * @param allowed a description of the valid values, which follows "must be" in an error message
 */
public record Shape<T>(
        String type, Map<String, Object> keywords, String allowed, Function<Object, @Nullable T> reader) {
    public static final Shape<String> TEXT = new Shape<>("string", Map.of(), "a string", Shape::text);
    public static final Shape<List<String>> TEXTS = new Shape<>(
            "array",
            Map.of("items", Map.of("type", "string")),
            "an array of strings, none of them empty",
            Shape::texts);
    public static final Shape<Boolean> FLAG = new Shape<>("boolean", Map.of(), "true or false", Shape::flag);
    public static final Shape<BigDecimal> DOLLARS = new Shape<>("number", Map.of(), "a number above 0", Shape::dollars);
    /** A JSON Schema, given as JSON text or as an object. It is passed on as text, and the agent checks it. */
    public static final Shape<String> JSON_SCHEMA =
            new Shape<>("string", Map.of(), "a JSON Schema, as an object or as JSON in a string", Shape::jsonText);

    public static final Shape<String> EFFORT = oneOf(AgentOptions.EFFORTS);

    public static Shape<String> oneOf(List<String> words) {
        String allowed = "exactly one of " + String.join(", ", words);
        return new Shape<>("string", Map.of("enum", words), allowed, value -> word(value, words));
    }

    public static Shape<Long> atLeast(long least) {
        String allowed = "a whole number from " + least + " up";
        return new Shape<>("integer", Map.of("minimum", least), allowed, value -> whole(value, least, Long.MAX_VALUE));
    }

    public static Shape<Long> between(long least, long most) {
        Map<String, Object> bounds = new LinkedHashMap<>();
        bounds.put("minimum", least);
        bounds.put("maximum", most);
        String allowed = "a whole number from " + least + " to " + most;
        return new Shape<>("integer", bounds, allowed, value -> whole(value, least, most));
    }

    /** Converts a value, or returns null if it does not have this shape. */
    public @Nullable T read(Object value) {
        return reader.apply(value);
    }

    private static @Nullable String text(Object value) {
        return value instanceof String text ? text : null;
    }

    private static @Nullable String word(Object value, List<String> words) {
        return value instanceof String word && words.contains(word) ? word : null;
    }

    private static @Nullable String jsonText(Object value) {
        return value instanceof Map ? Json.mapper().valueToTree(value).toString() : text(value);
    }

    private static @Nullable List<String> texts(Object value) {
        return value instanceof List<?> items
                        && items.stream().allMatch(item -> item instanceof String text && !text.isBlank())
                ? items.stream().map(String.class::cast).toList()
                : null;
    }

    private static @Nullable Boolean flag(Object value) {
        if (value instanceof Boolean flag) {
            return flag;
        }
        return (value.equals("true") || value.equals("false")) ? Boolean.valueOf((String) value) : null;
    }

    private static @Nullable Long whole(Object value, long least, long most) {
        BigDecimal number = number(value);
        if (number == null || number.stripTrailingZeros().scale() > 0) {
            return null;
        }
        boolean inRange =
                number.compareTo(BigDecimal.valueOf(least)) >= 0 && number.compareTo(BigDecimal.valueOf(most)) <= 0;
        return inRange ? Long.valueOf(number.longValueExact()) : null;
    }

    private static @Nullable BigDecimal dollars(Object value) {
        BigDecimal number = number(value);
        return number != null && number.signum() > 0
                ? new BigDecimal(number.stripTrailingZeros().toPlainString())
                : null;
    }

    private static @Nullable BigDecimal number(Object value) {
        String digits = value instanceof Number || value instanceof String
                ? value.toString().strip()
                : "";
        // The bounds keep the arithmetic on a hostile number cheap.
        return digits.matches("-?([0-9]{1,30}(\\.[0-9]{0,30})?|\\.[0-9]{1,30})([eE][-+]?[0-9]{1,2})?")
                ? new BigDecimal(digits)
                : null;
    }
}
