package dev.agentbridge.workspace;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.store.RunRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The files that are kept for one job. */
record RunFiles(SnapshotStore store, Path directory) {
    static Optional<RunFiles> find(String jobId, Path state) throws IOException {
        return SnapshotStore.all(state).stream()
                .map(store -> store.run(jobId))
                .filter(run -> Files.exists(run.recordFile()))
                .findFirst();
    }

    RunRecord record() throws IOException {
        return RecordFiles.read(recordFile(), RunRecord.class).orElseThrow(() -> new IOException("it has been pruned"));
    }

    void save(RunRecord record) throws IOException {
        RecordFiles.write(recordFile(), record);
    }

    /** The whole first snapshot, until there is a second. */
    Path start() {
        return directory.resolve("start");
    }

    /** The changed paths as they were, with the directories above them. */
    Path before() {
        return directory.resolve("before");
    }

    Path after() {
        return directory.resolve("after");
    }

    /** What an undo found, so that nothing it replaces is lost. */
    Path undoFrom() {
        return directory.resolve("undo-from");
    }

    /** What an undo set out to write, so that a repeat doesn't merge the same file twice. */
    Path undoTo() {
        return directory.resolve("undo-to");
    }

    List<Path> snapshotFiles() {
        return List.of(start(), before(), after(), undoFrom(), undoTo());
    }

    Path patch() {
        return directory.resolve("patch");
    }

    Path scratch() {
        return directory.resolve("scratch");
    }

    /** Held from the first snapshot to the second; empty while a living server has it. */
    Optional<FileMutex> claim() throws IOException {
        return FileMutex.tryAcquire(directory.resolve("running"));
    }

    boolean isRunning() throws IOException {
        Optional<FileMutex> claim = claim();
        claim.ifPresent(FileMutex::close);
        return claim.isEmpty();
    }

    boolean isOlderThan(Instant limit) throws IOException {
        Path dated = Files.exists(recordFile()) ? recordFile() : directory;
        return Files.getLastModifiedTime(dated).toInstant().isBefore(limit);
    }

    void delete() throws IOException {
        Files.deleteIfExists(recordFile());
        PrivateFiles.deleteTree(directory);
    }

    private Path recordFile() {
        return directory.resolve("run.json");
    }
}
