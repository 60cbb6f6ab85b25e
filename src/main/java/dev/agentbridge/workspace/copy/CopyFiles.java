package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.store.CopyRecord;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.tree.BytePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Where one private copy is kept. Its snapshot is apart from its workspace's, since the two have other stamps. */
public record CopyFiles(Path state, String name) {
    private static final String BOOKS = ".books";

    /** The path is short, because a script's first line and a socket's name are. */
    static CopyFiles of(Path root, int number, Path state) {
        return new CopyFiles(state, SafeNames.of(BytePath.of(root).bytes()).substring(0, 12) + "-" + number);
    }

    public static List<CopyFiles> all(Path state) throws IOException {
        return PrivateFiles.list(state.resolve("copies")).stream()
                .map(folder -> folder.getFileName().toString())
                .filter(name -> name.endsWith(BOOKS))
                .sorted()
                .map(name -> new CopyFiles(state, name.replace(BOOKS, "")))
                .toList();
    }

    int number() {
        return Integer.parseInt(name.substring(name.indexOf('-') + 1));
    }

    CopyPlace place() {
        return new CopyPlace(
                state.resolve("copies/" + name), store().directory().resolve("place.json"));
    }

    public Path tree(Path root) throws IOException {
        return place().tree(root);
    }

    public SnapshotStore store() {
        return new SnapshotStore(
                state.resolve("copies/" + name + BOOKS), state.resolve("locks/copies/" + name + BOOKS));
    }

    Path stamps() {
        return store().directory().resolve("stamps");
    }

    Path historyStamps() {
        return store().directory().resolve("history-stamps");
    }

    /** Empty while a job has the copy. */
    Optional<FileMutex> claim() throws IOException {
        return FileMutex.tryAcquire(state.resolve("locks/copies/" + name));
    }

    public Optional<CopyRecord> record() {
        return RecordFiles.readOrSkip(recordFile(), CopyRecord.class);
    }

    void save(CopyRecord record) throws IOException {
        RecordFiles.write(recordFile(), record);
    }

    Instant lastUsed() {
        return Instant.ofEpochMilli(recordFile().toFile().lastModified());
    }

    /** In this order, what a kill leaves is a copy that can be filled, or is deleted the next time. */
    void delete() throws IOException {
        Files.deleteIfExists(store().latestFile());
        Files.deleteIfExists(recordFile());
        place().delete();
        PrivateFiles.deleteTree(store().directory());
    }

    private Path recordFile() {
        return store().directory().resolve("copy.json");
    }
}
