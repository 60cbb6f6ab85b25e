package dev.agentbridge.acp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.Json;
import dev.agentbridge.store.RecordFiles;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Writes one turn of a chat's history. It has no buffer, so nothing is lost if the process is killed. It is not
 * thread-safe.
 */
final class TurnWriter implements AutoCloseable {
    private final Supplier<Path> name;
    private @Nullable OutputStream file;
    private boolean failed;

    /** Creates a writer that asks for the file's name, and creates the file, only at the first write. */
    TurnWriter(Supplier<Path> name) {
        this.name = name;
    }

    void add(JsonNode update) {
        try {
            if (!failed) {
                (file != null ? file : create()).write(line(update));
            }
        } catch (IOException e) {
            giveUp(e);
        }
    }

    /** Returns true if a part of the turn could not be written. */
    boolean failed() {
        return failed;
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            giveUp(e);
        }
    }

    /** Creates the file. It is written through a stream because an interrupt would close a channel. */
    private OutputStream create() throws IOException {
        Path path = name.get();
        PrivateFiles.open(path, StandardOpenOption.WRITE).close();
        file = new FileOutputStream(path.toFile(), true);
        file.write(line(Json.object().put("format", RecordFiles.FORMAT)));
        return file;
    }

    private static byte[] line(JsonNode value) {
        return (value + "\n").getBytes(UTF_8);
    }

    private void giveUp(IOException cause) {
        failed = true;
        LoggerFactory.getLogger(TurnWriter.class)
                .warn("This turn can't be saved in the session's history: {}", cause.toString());
    }
}
