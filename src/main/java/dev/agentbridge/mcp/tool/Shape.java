package dev.agentbridge.mcp.tool;

import dev.agentbridge.json.Json;
import dev.agentbridge.model.AgentOptions;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A kind of value that an argument can have. Each takes the spellings that models really send for it. */
public sealed interface Shape<T> {
    Shape<String> TEXT = new Text();
    Shape<List<String>> TEXTS = new Texts();
    Shape<Boolean> FLAG = new TrueOrFalse();
    Shape<BigDecimal> DOLLARS = new Dollars();
    Shape<String> EFFORT = new OneOf(AgentOptions.EFFORTS);

    /** Adds the JSON Schema keywords. */
    void describe(Map<String, Object> schema);

    /** What is allowed, to follow "must be". */
    String allowed();

    /** Null when the value doesn't fit. */
    @Nullable
    T read(Object value);

    private static @Nullable BigDecimal number(Object value) {
        String digits = value instanceof Number || value instanceof String
                ? value.toString().strip()
                : "";
        // The bounds keep the arithmetic on a hostile number cheap.
        return digits.matches("-?([0-9]{1,30}(\\.[0-9]{0,30})?|\\.[0-9]{1,30})([eE][-+]?[0-9]{1,2})?")
                ? new BigDecimal(digits)
                : null;
    }

    record Text() implements Shape<String> {
        @Override
        public void describe(Map<String, Object> schema) {
            schema.put("type", "string");
        }

        @Override
        public String allowed() {
            return "a string";
        }

        @Override
        public @Nullable String read(Object value) {
            return value instanceof String text ? text : null;
        }
    }

    record OneOf(List<String> words) implements Shape<String> {
        @Override
        public void describe(Map<String, Object> schema) {
            schema.put("type", "string");
            schema.put("enum", words);
        }

        @Override
        public String allowed() {
            return "exactly one of " + String.join(", ", words);
        }

        @Override
        public @Nullable String read(Object value) {
            return value instanceof String word && words.contains(word) ? word : null;
        }
    }

    record Texts() implements Shape<List<String>> {
        @Override
        public void describe(Map<String, Object> schema) {
            schema.put("type", "array");
            schema.put("items", Map.of("type", "string"));
        }

        @Override
        public String allowed() {
            return "an array of strings, none of them empty";
        }

        @Override
        public @Nullable List<String> read(Object value) {
            return value instanceof List<?> items
                            && items.stream().allMatch(item -> item instanceof String text && !text.isBlank())
                    ? items.stream().map(String.class::cast).toList()
                    : null;
        }
    }

    record TrueOrFalse() implements Shape<Boolean> {
        @Override
        public void describe(Map<String, Object> schema) {
            schema.put("type", "boolean");
        }

        @Override
        public String allowed() {
            return "true or false";
        }

        @Override
        public @Nullable Boolean read(Object value) {
            if (value instanceof Boolean flag) {
                return flag;
            }
            return (value.equals("true") || value.equals("false")) ? Boolean.valueOf((String) value) : null;
        }
    }

    record Whole(long least, long most) implements Shape<Long> {
        public static Whole atLeast(long least) {
            return new Whole(least, Long.MAX_VALUE);
        }

        @Override
        public void describe(Map<String, Object> schema) {
            schema.put("type", "integer");
            schema.put("minimum", least);
            if (most != Long.MAX_VALUE) {
                schema.put("maximum", most);
            }
        }

        @Override
        public String allowed() {
            return "a whole number from " + least + (most == Long.MAX_VALUE ? " up" : " to " + most);
        }

        @Override
        public @Nullable Long read(Object value) {
            BigDecimal number = number(value);
            if (number == null || number.stripTrailingZeros().scale() > 0) {
                return null;
            }
            boolean inRange =
                    number.compareTo(BigDecimal.valueOf(least)) >= 0 && number.compareTo(BigDecimal.valueOf(most)) <= 0;
            return inRange ? Long.valueOf(number.longValueExact()) : null;
        }
    }

    record Dollars() implements Shape<BigDecimal> {
        @Override
        public void describe(Map<String, Object> schema) {
            schema.put("type", "number");
        }

        @Override
        public String allowed() {
            return "a number above 0";
        }

        @Override
        public @Nullable BigDecimal read(Object value) {
            BigDecimal number = number(value);
            return number != null && number.signum() > 0
                    ? new BigDecimal(number.stripTrailingZeros().toPlainString())
                    : null;
        }
    }

    /** Read as JSON text, which the agent checks. {@code types} is what the schema advertises. */
    record JsonSchema(Object types) implements Shape<String> {
        @Override
        public void describe(Map<String, Object> schema) {
            schema.put("type", types);
        }

        @Override
        public String allowed() {
            return "a JSON Schema, as an object or as JSON in a string";
        }

        @Override
        public @Nullable String read(Object value) {
            return value instanceof Map ? Json.mapper().valueToTree(value).toString() : TEXT.read(value);
        }
    }
}
