package dev.agentbridge.store;

import dev.agentbridge.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;

/** Stores the hand-off records, each under a key that names the host and the conversation. */
public final class HandOffStore {

    private final Path stateDirectory;

    public HandOffStore(Path stateDirectory) {
        this.stateDirectory = stateDirectory;
    }

    public HandOffRecord find(String key) {
        return RecordFiles.readOrSkip(file(key, ".json"), HandOffRecord.class)
                .orElseGet(() -> new HandOffRecord(RecordFiles.FORMAT, null, 0, null, null, List.of(), null));
    }

    public void update(String key, UnaryOperator<HandOffRecord> change) throws IOException {
        RecordFiles.write(file(key, ".json"), change.apply(find(key)));
    }

    /**
     * Marks the conversation as away from its host. The mark is an empty file, so that the plugin can look for it
     * without starting a process.
     */
    public void markAway(String key, Instant since) throws IOException {
        if (!isAway(key)) {
            update(key, record -> record.withAwaySince(since));
            PrivateFiles.replace(file(key, ".away"), new byte[0]);
        }
    }

    public boolean isAway(String key) {
        return Files.exists(file(key, ".away"));
    }

    public void markBack(String key) throws IOException {
        Files.deleteIfExists(file(key, ".away"));
    }

    public void prune(Instant olderThan) throws IOException {
        for (Path file : PrivateFiles.list(stateDirectory.resolve("handoffs"))) {
            if (file.toFile().lastModified() < olderThan.toEpochMilli()) {
                Files.deleteIfExists(file);
            }
        }
    }

    private Path file(String key, String ending) {
        return stateDirectory.resolve("handoffs").resolve(key.replaceAll("[^\\w-]", "_") + ending);
    }
}
