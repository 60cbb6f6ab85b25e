package dev.agentbridge.store;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.JsonTrees;
import dev.agentbridge.text.Excerpts;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Stores a record as one JSON file. The names of a record's components and of its enum constants are the stored format,
 * so never rename or remove one, and make each new component {@link Nullable}. Give a stored enum a constant
 * {@code UNKNOWN}, so that a name which a later release adds can be read as that. {@link RecordTrees} has the types
 * that a component may have.
 */
public final class RecordFiles {
    /** The version of the stored formats. Raise it only for a change that an earlier release would misread. */
    public static final int FORMAT = 1;

    /** Marks a record whose components are stored under names such as {@code job_id}. */
    @Retention(RetentionPolicy.RUNTIME)
    @interface SnakeCase {}

    private RecordFiles() {}

    public static void write(Path file, Object record) throws IOException {
        PrivateFiles.replace(file, bytes(record));
    }

    static byte[] bytes(Object record) {
        try {
            return JsonTrees.bytes(RecordTrees.tree(record));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("A record could not be read out", e);
        }
    }

    /**
     * Reads a record, or returns empty if there is no such file. If the file is damaged, incomplete or of a later
     * format, the exception names it.
     */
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
            JsonNode stored = JsonTrees.read(in);
            if (stored.path("format").asInt() > FORMAT) {
                throw new IOException(name + " was written by a later release. Update agent-bridge to read it");
            }
            return type.cast(RecordTrees.value(stored, type, "the record"));
        } catch (JacksonException | ReflectiveOperationException | IllegalArgumentException | DateTimeException e) {
            throw new IOException(name + " is damaged: " + Excerpts.oneLine(String.valueOf(e.getMessage()), 120), e);
        }
    }

    /**
     * Like {@link #read(Path, Class)}, but logs a failure and returns empty, so that one bad record can't break a
     * listing.
     */
    public static <T> Optional<T> readOrSkip(Path file, Class<T> type) {
        try {
            return read(file, type);
        } catch (IOException e) {
            LoggerFactory.getLogger(RecordFiles.class).warn("Skipped a record: {}", e.getMessage());
            return Optional.empty();
        }
    }

    /**
     * Lists the records in a directory, without locks and half-written files. The list is empty if the directory can't
     * be read.
     */
    static List<Path> in(Path directory) {
        try {
            return PrivateFiles.list(directory).stream()
                    .filter(file -> file.toString().endsWith(".json"))
                    .toList();
        } catch (IOException e) {
            return List.of();
        }
    }
}
