package dev.agentbridge.mcp.protocol;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.agentbridge.json.Json;
import dev.agentbridge.rpc.WireJson;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.modern.McpSchema;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Converts the few SDK types that a tool server needs. It avoids an {@code ObjectMapper}, which would double the
 * start-up time. Any other type goes to the SDK's own mapper, and a test checks that the two write the same output.
 */
final class SdkMapper implements McpJsonMapper {
    private static final JsonFactory FACTORY = new JsonFactory();

    /** Returns a record's non-null components under the names that the protocol gives them. */
    private static Map<String, Object> fields(Record record) {
        Map<String, Object> fields = new LinkedHashMap<>();
        if (record instanceof McpSchema.TextContent text) {
            fields.put("type", text.type());
        }
        for (RecordComponent component : record.getClass().getRecordComponents()) {
            Object value = read(record, component);
            if (value != null) {
                fields.put(component.getName().equals("meta") ? "_meta" : component.getName(), value);
            }
        }
        return fields;
    }

    static void encode(OutputStream out, Object message) throws IOException {
        try (JsonGenerator json = FACTORY.createGenerator(out)) {
            write(json, message);
        }
    }

    @Override
    public <T> T convertValue(Object value, Class<T> type) {
        if (type == McpSchema.ClientCapabilities.class) {
            // The SDK never asks the client for anything. ClientRoots does, and reads the capabilities itself.
            return type.cast(McpSchema.ClientCapabilities.NONE);
        }
        Map<String, Object> fields = WireJson.object(value);
        if (type == McpSchema.Implementation.class) {
            return type.cast(new McpSchema.Implementation(
                    text(fields, "name"), null, text(fields, "version"), null, null, null));
        }
        if (type == McpSchema.PaginatedRequest.class) {
            return type.cast(new McpSchema.PaginatedRequest(null, null));
        }
        Object arguments = fields.get("arguments");
        if (type == McpSchema.CallToolRequest.class && (arguments == null || arguments instanceof Map)) {
            return type.cast(
                    new McpSchema.CallToolRequest(text(fields, "name"), WireJson.object(arguments), null, null, null));
        }
        return full().convertValue(value, type);
    }

    @Override
    @SuppressWarnings("unchecked") // The server only ever asks for a result as a map.
    public <T> T convertValue(Object value, TypeRef<T> type) {
        return value instanceof McpSchema.Result && value instanceof Record result
                ? (T) fields(result)
                : full().convertValue(value, type);
    }

    @Override
    public <T> T readValue(String json, Class<T> type) throws IOException {
        return full().readValue(json, type);
    }

    @Override
    public <T> T readValue(byte[] json, Class<T> type) throws IOException {
        return full().readValue(json, type);
    }

    @Override
    public <T> T readValue(String json, TypeRef<T> type) throws IOException {
        return full().readValue(json, type);
    }

    @Override
    public <T> T readValue(byte[] json, TypeRef<T> type) throws IOException {
        return full().readValue(json, type);
    }

    @Override
    public String writeValueAsString(Object value) throws IOException {
        return full().writeValueAsString(value);
    }

    @Override
    public byte[] writeValueAsBytes(Object value) throws IOException {
        return full().writeValueAsBytes(value);
    }

    private static void write(JsonGenerator out, @Nullable Object value) throws IOException {
        if (value instanceof Map<?, ?> fields) {
            out.writeStartObject();
            for (Map.Entry<?, ?> field : fields.entrySet()) {
                out.writeFieldName(field.getKey().toString());
                write(out, field.getValue());
            }
            out.writeEndObject();
        } else if (value instanceof List<?> items) {
            out.writeStartArray();
            for (Object item : items) {
                write(out, item);
            }
            out.writeEndArray();
        } else if (value instanceof Record record) {
            write(out, fields(record));
        } else if (value instanceof Enum<?> constant) {
            out.writeString(constant.name().toLowerCase(Locale.ROOT));
        } else {
            // With no codec, this writes exactly null, strings, numbers and booleans.
            out.writeObject(value);
        }
    }

    private static McpJsonMapper full() {
        return new JacksonMcpJsonMapper(Json.mapper());
    }

    private static String text(Map<String, Object> fields, String name) {
        return fields.get(name) instanceof String text && !text.isBlank() ? text : "unnamed";
    }

    private static @Nullable Object read(Record record, RecordComponent component) {
        try {
            return component.getAccessor().invoke(record);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Can't read " + component, e);
        }
    }
}
