package dev.agentbridge.store;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns records into JSON trees and back. Jackson's own binding takes several times as long to start. */
final class RecordTrees {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final Map<Class<?>, List<Part>> PARTS = new ConcurrentHashMap<>();

    private record Part(String name, RecordComponent component, boolean nullable) {}

    private RecordTrees() {}

    static JsonNode tree(@Nullable Object value) throws ReflectiveOperationException {
        if (value instanceof Record) {
            ObjectNode object = NODES.objectNode();
            for (Part part : parts(value.getClass())) {
                object.set(part.name(), tree(part.component().getAccessor().invoke(value)));
            }
            return object;
        } else if (value instanceof Map<?, ?> entries) {
            ObjectNode object = NODES.objectNode();
            for (Map.Entry<?, ?> entry : entries.entrySet()) {
                object.set((String) entry.getKey(), tree(entry.getValue()));
            }
            return object;
        } else if (value instanceof List<?> items) {
            ArrayNode array = NODES.arrayNode();
            for (Object item : items) {
                array.add(tree(item));
            }
            return array;
        } else if (value instanceof Number number && !(value instanceof BigDecimal)) {
            return value instanceof Double
                    ? NODES.numberNode(number.doubleValue())
                    : NODES.numberNode(number.longValue());
        } else if (value instanceof Boolean flag) {
            return NODES.booleanNode(flag);
        } else if (value instanceof JsonNode tree) {
            return tree;
        }
        return value == null
                ? NODES.nullNode()
                : NODES.textNode(value instanceof Enum<?> constant ? constant.name() : value.toString());
    }

    /**
     * Reads a value of the given type. Unknown fields are ignored, and a missing field is an error unless it is
     * nullable or primitive.
     */
    static Object value(JsonNode tree, Type type, String name) throws ReflectiveOperationException {
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            Type held = arguments[arguments.length - 1];
            boolean isList = generic.getRawType() == List.class;
            require(isList ? tree.isArray() : tree.isObject(), tree, name);
            List<Object> items = new ArrayList<>();
            Map<String, Object> entries = new LinkedHashMap<>();
            for (int i = 0; isList && i < tree.size(); i++) {
                items.add(value(tree.get(i), held, "an entry of " + name));
            }
            for (Map.Entry<String, JsonNode> entry : tree.properties()) {
                entries.put(entry.getKey(), value(entry.getValue(), held, "an entry of " + name));
            }
            return isList ? items : entries;
        }
        Class<?> plain = (Class<?>) type;
        if (plain == ObjectNode.class || plain.isRecord()) {
            require(tree.isObject(), tree, name);
            return plain.isRecord() ? record(tree, plain) : tree;
        }
        require(isAbsent(tree) ? plain.isPrimitive() : tree.isValueNode(), tree, name);
        String text = isAbsent(tree) ? "0" : tree.asText();
        return switch (plain.getSimpleName()) {
            case "String" -> text;
            case "int", "Integer" -> Integer.valueOf(text);
            case "long", "Long" -> Long.valueOf(text);
            case "double", "Double" -> Double.valueOf(text);
            case "boolean", "Boolean" -> {
                require(isAbsent(tree) || tree.isBoolean(), tree, name);
                yield tree.booleanValue();
            }
            case "BigDecimal" -> new BigDecimal(text);
            case "Path" -> Path.of(text);
            case "URI" -> URI.create(text);
            case "Instant" -> Instant.parse(text);
            case "Duration" -> Duration.parse(text);
            default -> constant(plain, text);
        };
    }

    private static Object record(JsonNode tree, Class<?> type) throws ReflectiveOperationException {
        List<Part> parts = parts(type);
        Class<?>[] types = new Class<?>[parts.size()];
        @Nullable Object[] values = new Object[parts.size()];
        for (int i = 0; i < values.length; i++) {
            Part part = parts.get(i);
            JsonNode field = tree.path(part.name());
            types[i] = part.component().getType();
            values[i] = part.nullable() && isAbsent(field)
                    ? null
                    : value(field, part.component().getGenericType(), part.name());
        }
        return type.getDeclaredConstructor(types).newInstance(values);
    }

    /** A name that a later release added reads as {@code UNKNOWN}, in each enum that has such a constant. */
    private static Object constant(Class<?> type, String name) {
        Object unknown = null;
        for (Object constant : type.getEnumConstants()) {
            String known = ((Enum<?>) constant).name();
            if (known.equals(name)) {
                return constant;
            }
            unknown = known.equals("UNKNOWN") ? constant : unknown;
        }
        if (unknown == null) {
            throw new IllegalArgumentException(name + " is not a known " + type.getSimpleName());
        }
        return unknown;
    }

    private static List<Part> parts(Class<?> record) {
        return PARTS.computeIfAbsent(
                record,
                type -> Stream.of(type.getRecordComponents())
                        .map(part -> new Part(
                                type.isAnnotationPresent(RecordFiles.SnakeCase.class)
                                        ? part.getName()
                                                .replaceAll("[A-Z]", "_$0")
                                                .toLowerCase(Locale.ROOT)
                                        : part.getName(),
                                part,
                                part.getAnnotatedType().isAnnotationPresent(Nullable.class)))
                        .toList());
    }

    private static boolean isAbsent(JsonNode tree) {
        return tree.isNull() || tree.isMissingNode();
    }

    private static void require(boolean fits, JsonNode tree, String name) {
        if (!fits) {
            throw new IllegalArgumentException(name + (isAbsent(tree) ? " is missing" : " has the wrong type"));
        }
    }
}
