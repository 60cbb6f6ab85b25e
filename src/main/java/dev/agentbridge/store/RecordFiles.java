package dev.agentbridge.store;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.Json;
import dev.agentbridge.text.Excerpts;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps a record as one JSON file. A record's component names are its stored format, and so are the names of its enum
 * constants: add components that are {@link Nullable}, and rename or remove none.
 */
public final class RecordFiles {
    /** Raised only for a change that an earlier release would misread. */
    public static final int FORMAT = 1;

    private static final ObjectMapper MAPPER = Json.mapper()
            .copy()
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .registerModule(asText(Path.class, Path::of))
            .registerModule(asText(Instant.class, Instant::parse))
            .registerModule(asText(Duration.class, Duration::parse));

    private RecordFiles() {}

    public static void write(Path file, Object record) throws IOException {
        PrivateFiles.replace(file, MAPPER.writeValueAsBytes(record));
    }

    /** Empty when there is no such file. One that is damaged, incomplete or of a later format is named in the error. */
    public static <T> Optional<T> read(Path file, Class<T> type) throws IOException {
        try (InputStream in = new FileInputStream(file.toFile())) {
            return Optional.of(read(in, file.toString(), type));
        } catch (FileNotFoundException e) {
            if (Files.exists(file)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    public static <T> T read(InputStream in, String name, Class<T> type) throws IOException {
        try {
            JsonNode stored = MAPPER.readTree(in);
            if (stored.path("format").asInt() > FORMAT) {
                throw new IOException(name + " was written by a later release. Update agent-bridge to read it");
            }
            T record = stored.isObject() ? MAPPER.treeToValue(stored, type) : null;
            requireWhole(record, "the record");
            return Objects.requireNonNull(record);
        } catch (JacksonException | ReflectiveOperationException | IllegalArgumentException e) {
            throw new IOException(name + " is damaged: " + Excerpts.oneLine(String.valueOf(e.getMessage()), 120), e);
        }
    }

    /** For listings, in which one bad record must hide no other. */
    public static <T> Optional<T> readOrSkip(Path file, Class<T> type) {
        try {
            return read(file, type);
        } catch (IOException e) {
            LoggerFactory.getLogger(RecordFiles.class).warn("Skipped a record: {}", e.getMessage());
            return Optional.empty();
        }
    }

    /** The records in a directory, without locks and half-written files. None when it can't be read. */
    static List<Path> in(Path directory) {
        try {
            return PrivateFiles.list(directory).stream()
                    .filter(file -> file.toString().endsWith(".json"))
                    .toList();
        } catch (IOException e) {
            return List.of();
        }
    }

    /** Jackson gives null for a missing field, which would only fail later, far from the file that caused it. */
    private static void requireWhole(@Nullable Object value, String name) throws ReflectiveOperationException {
        if (value == null) {
            throw new IllegalArgumentException(name + " is missing");
        } else if (value instanceof List<?> items) {
            for (Object item : items) {
                requireWhole(item, "an entry of " + name);
            }
        } else if (value instanceof Record) {
            for (RecordComponent component : value.getClass().getRecordComponents()) {
                Object part = component.getAccessor().invoke(value);
                if (part != null || !component.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
                    requireWhole(part, component.getName());
                }
            }
        }
    }

    private static <T> SimpleModule asText(Class<T> type, Function<String, T> parse) {
        return new SimpleModule(type.getName())
                .addSerializer(type, ToStringSerializer.instance)
                .addDeserializer(type, new JsonDeserializer<T>() {
                    @Override
                    public T deserialize(JsonParser json, DeserializationContext context) throws IOException {
                        return parse.apply(json.getText());
                    }
                });
    }
}
