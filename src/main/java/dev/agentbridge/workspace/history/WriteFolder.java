package dev.agentbridge.workspace.history;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.tree.IoTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The files that are kept for one job. */
public record WriteFolder(SnapshotStore store, Path directory) {
    public static Optional<WriteFolder> find(String jobId, Path state) throws IOException {
        return SnapshotStore.all(state).stream()
                .map(store -> store.folderOf(jobId))
                .filter(folder -> Files.exists(folder.recordFile()))
                .findFirst();
    }

    public WriteRecord record() throws IOException {
        return RecordFiles.read(recordFile(), WriteRecord.class)
                .orElseThrow(() -> new IOException("it has been pruned"));
    }

    public void save(WriteRecord record) throws IOException {
        RecordFiles.write(recordFile(), record);
    }

    /** The whole first snapshot, until there is a second. */
    public Path start() {
        return directory.resolve("start");
    }

    /** The changed paths as they were, with the directories above them. */
    Path before() {
        return directory.resolve("before");
    }

    public Path after() {
        return directory.resolve("after");
    }

    Path others() {
        return directory.resolve("others");
    }

    Path movedIn() {
        return directory.resolve("moved-in");
    }

    /** What the undos found at the paths that they changed. Redo puts it back. */
    public Path undoFrom() {
        return directory.resolve("undo-from");
    }

    /** What they set out to leave there, which also keeps a repeat from merging the same file twice. */
    public Path undoTo() {
        return directory.resolve("undo-to");
    }

    /** The same for a redo. */
    public Path redoTo() {
        return directory.resolve("redo-to");
    }

    /** An isolated job's changes as it made them, until they have landed. */
    public Path result() {
        return directory.resolve("result");
    }

    /** The part of an earlier result that didn't merge, which stays in this one until an agent has dealt with it. */
    public Path unmerged() {
        return directory.resolve("unmerged");
    }

    /** The commits that an isolated job's agent left on another branch or in the stash, as a patch. */
    public Path setAside() {
        return directory.resolve("set-aside.patch");
    }

    /** Those whose objects must be kept. */
    List<Path> snapshotFiles() {
        return List.of(start(), before(), after(), undoFrom(), undoTo(), result(), unmerged());
    }

    public Path patch() {
        return directory.resolve("patch");
    }

    /** A patch that was made on request. */
    public Path patch(String variant) {
        return directory.resolve("patch-" + SafeNames.of(variant));
    }

    void deletePatches() throws IOException {
        for (Path file : PrivateFiles.list(directory)) {
            if (file.getFileName().toString().startsWith("patch")) {
                Files.delete(file);
            }
        }
    }

    public Path scratch() {
        return directory.resolve("scratch");
    }

    public <T> T withScratch(IoTask<T> task) throws IOException {
        PrivateFiles.deleteTree(scratch());
        try {
            return task.run();
        } finally {
            PrivateFiles.deleteTree(scratch());
        }
    }

    /** Held from the first snapshot to the second; empty while a living server has it. */
    public Optional<FileMutex> claim() throws IOException {
        return FileMutex.tryAcquire(directory.resolve("running"));
    }

    public boolean isRunning() throws IOException {
        Optional<FileMutex> claim = claim();
        claim.ifPresent(FileMutex::close);
        return claim.isEmpty();
    }

    /** When it began, ended, or was last undone or redone. */
    public Instant lastUsed() throws IOException {
        return Files.getLastModifiedTime(Files.exists(recordFile()) ? recordFile() : directory)
                .toInstant();
    }

    void delete() throws IOException {
        Files.deleteIfExists(recordFile());
        PrivateFiles.deleteTree(directory);
    }

    private Path recordFile() {
        return directory.resolve("run.json");
    }
}
