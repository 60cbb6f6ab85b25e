package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.store.CopyRecord;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.workspace.history.LockedStore;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.tree.BytePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Where one private copy is kept. Its snapshot is apart from its workspace's, since the two have other stamps. */
record CopyFiles(Path state, String name) {
    /** Ends the name of the folder beside each copy that holds its record and its snapshot. */
    private static final String STORE_ENDING = ".books";

    private static final String RECORD = "copy.json";

    /** The path is short, because a script's first line and a socket's name are. */
    static CopyFiles of(Path root, int number, Path state) {
        return new CopyFiles(state, SafeNames.of(BytePath.of(root).bytes()).substring(0, 12) + "-" + number);
    }

    static List<CopyFiles> all(Path state) throws IOException {
        return PrivateFiles.list(state.resolve("copies")).stream()
                .map(folder -> folder.getFileName().toString())
                .filter(name -> name.endsWith(STORE_ENDING))
                .sorted()
                .map(name -> new CopyFiles(state, name.replace(STORE_ENDING, "")))
                .toList();
    }

    int number() {
        return Integer.parseInt(name.substring(name.indexOf('-') + 1));
    }

    CopyPlace place() {
        return new CopyPlace(
                state.resolve("copies/" + name), store().directory().resolve("place.json"));
    }

    Path tree(Path root) throws IOException {
        return place().tree(root);
    }

    SnapshotStore store() {
        return new SnapshotStore(
                state.resolve("copies/" + name + STORE_ENDING), state.resolve("locks/copies/" + name + STORE_ENDING));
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

    Optional<CopyRecord> record() {
        return RecordFiles.readOrSkip(recordFile(), CopyRecord.class);
    }

    CopyRecord requireRecord() throws IOException {
        return record().orElseThrow(() -> new IOException("it was not filled"));
    }

    /** The record is in the copy's store, and is written only under that store's lock. */
    static void save(CopyRecord record, LockedStore store) throws IOException {
        RecordFiles.write(store.directory().resolve(RECORD), record);
    }

    Instant lastUsed() {
        return Instant.ofEpochMilli(recordFile().toFile().lastModified());
    }

    /** In this order, what a kill leaves is a copy that can be filled, or is deleted the next time. */
    void delete() throws IOException {
        store().change(LockedStore::forgetLatest);
        Files.deleteIfExists(recordFile());
        place().delete();
        PrivateFiles.deleteTree(store().directory());
    }

    private Path recordFile() {
        return store().directory().resolve(RECORD);
    }
}
