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

/**
 * The files and folders of one private copy. The copy has a snapshot store of its own, because its files'
 * {@linkplain dev.agentbridge.workspace.tree.Stat#stamp stamps} differ from those of the workspace's files.
 */
record CopyFiles(Path state, String name) {
    /** The suffix of the folder beside each copy that holds the copy's record and its snapshot. */
    private static final String STORE_ENDING = ".books";

    private static final String RECORD = "copy.json";

    /**
     * The name is kept short, because a script's {@code #!} line and a socket's path both have a limit on their length.
     */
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

    /** Reserves the copy for the caller. Returns empty while a job has the copy. */
    Optional<FileMutex> claim() throws IOException {
        return FileMutex.tryAcquire(state.resolve("locks/copies/" + name));
    }

    Optional<CopyRecord> record() {
        return RecordFiles.readOrSkip(recordFile(), CopyRecord.class);
    }

    CopyRecord requireRecord() throws IOException {
        return record().orElseThrow(() -> new IOException("the copy's record is missing or damaged"));
    }

    /** Writes the copy's record into the copy's own store. */
    static void save(CopyRecord record, LockedStore store) throws IOException {
        RecordFiles.write(store.directory().resolve(RECORD), record);
    }

    /** Writes the copy's record, after waiting for any other process that is reading a result from the copy. */
    void save(CopyRecord record) throws IOException {
        store().change(store -> save(record, store));
    }

    Instant lastUsed() {
        return Instant.ofEpochMilli(recordFile().toFile().lastModified());
    }

    /**
     * Deletes the copy. The order of the steps ensures that, after a kill, what remains can either be filled again or
     * is deleted by the next pruning.
     */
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
