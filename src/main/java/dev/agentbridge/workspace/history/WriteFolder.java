package dev.agentbridge.workspace.history;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;

/**
 * The folder in a {@link SnapshotStore} that holds what is known of one write: its record, its snapshots and its patch.
 * Anyone may read it. To change it, call {@link #locked}, which gives the {@link LockedFolder}.
 */
public sealed class WriteFolder permits LockedFolder {
    private final SnapshotStore store;
    private final Path directory;

    /** The snapshots that a folder may hold. Each is a file with the constant's name in lower case. */
    public enum Part {
        /** The whole workspace as the job found it. It is kept until the last snapshot has been taken. */
        START,
        /** The changed paths as they were before the job, with the directories above them. */
        BEFORE,
        /** The changed paths as the job left them. */
        AFTER,
        /** The changed paths that someone other than the job changed. */
        OTHERS,
        /** The added files that came from outside the snapshots. */
        MOVED_IN,
        /** The added files that no editing step named. */
        UNNAMED,
        /** The list of the {@link KeptFiles}. */
        KEPT,
        /** The files in ignored folders as the job found them, without their content. It is kept as long as {@link #START}. */
        LISTED,
        /** The listed files that the job removed, with the ignored folders themselves. */
        LISTED_REMOVED,
        /** The listed files that the job overwrote. */
        LISTED_OVERWRITTEN,
        /** The paths that an undo changed, as they were before it. A redo puts that state back. */
        UNDO_FROM,
        /** What the undos so far were going to write. It also keeps a repeated undo from merging one file twice. */
        UNDO_TO,
        /** What a redo was going to write. */
        REDO_TO,
        /** An isolated job's changes as it made them, until they have landed. */
        RESULT,
        /** The changes of an earlier result that didn't merge. They stay in this one until an agent has remade them. */
        UNMERGED,
        /** The files of a result that a person has landed, while the rest is still held. */
        LANDED,
        /** A result as it was when a person opened it. */
        BEFORE_OPENING,
        /** What opening a result wrote over the workspace's files, in the person's folder. */
        AS_OPENED,
        /** What the result of another task changed in the copy, before the job that builds on it began. */
        FOUNDATION;

        /** The parts whose files' contents may have to be written back, and so must survive pruning. */
        static final List<Part> NEEDING_OBJECTS = List.of(
                START,
                BEFORE,
                AFTER,
                UNDO_FROM,
                UNDO_TO,
                RESULT,
                UNMERGED,
                LANDED,
                BEFORE_OPENING,
                AS_OPENED,
                FOUNDATION);
    }

    /** What happens to a write that must be put in order with other writes. Each is a file that holds a time. */
    public enum Event {
        /** The changes reached the workspace. */
        WRITTEN,
        /** An undo or a redo changed files. */
        UNDONE
    }

    WriteFolder(SnapshotStore store, Path directory) {
        this.store = store;
        this.directory = directory;
    }

    /** Looks for the job's folder in every workspace's store. */
    public static Optional<WriteFolder> find(String jobId, Path state) throws IOException {
        return SnapshotStore.all(state).stream()
                .map(store -> store.folderOf(jobId))
                .filter(WriteFolder::isKept)
                .findFirst();
    }

    /**
     * Runs the task with the lock of the folder's store. The task must not take that store's lock in any other way,
     * since the lock is not reentrant.
     */
    public <T> T locked(IOFunction<LockedFolder, T> task) throws IOException {
        return store.locked(locked -> task.apply(locked.open(this)));
    }

    /** Like {@link #locked}, for a task that returns nothing. */
    public void change(IOConsumer<LockedFolder> change) throws IOException {
        locked(folder -> {
            change.accept(folder);
            return folder;
        });
    }

    public SnapshotStore store() {
        return store;
    }

    public Path directory() {
        return directory;
    }

    public WriteRecord record() throws IOException {
        return RecordFiles.read(recordFile(), WriteRecord.class)
                .orElseThrow(() -> new IOException("it has been pruned"));
    }

    /** False if the write has been pruned, or was never recorded. */
    public boolean isKept() {
        return Files.exists(recordFile());
    }

    public boolean has(Part part) {
        return Files.exists(file(part));
    }

    public Snapshot read(Part part) throws IOException {
        return Snapshot.read(file(part));
    }

    /** Returns an empty snapshot if the folder lacks that part. */
    public Snapshot readIfPresent(Part part) throws IOException {
        return Snapshot.readIfPresent(file(part));
    }

    public Instant writtenAt(Part part) throws IOException {
        return Files.getLastModifiedTime(file(part)).toInstant();
    }

    /** Returns when this last happened, as a time of the {@link Sequence}. Earlier releases didn't note it. */
    public Optional<Instant> timeOf(Event event) {
        try {
            return Optional.of(Instant.ofEpochMilli(Long.parseLong(Files.readString(file(event)))));
        } catch (IOException | NumberFormatException missingOrDamaged) {
            return Optional.empty();
        }
    }

    /** The {@code StepsRecord} of a running write. Only its own job writes it, and that needs no lock. */
    public Path steps() {
        return directory.resolve("steps.json");
    }

    /** The commits of an isolated job's agent that don't land, as a patch. */
    public Path setAside() {
        return directory.resolve("set-aside.patch");
    }

    /** The patch of what a person discarded of a result, after landing a part of it. */
    public Path discardedRest() {
        return directory.resolve("discarded.patch");
    }

    /** The job's whole patch. Patches can always be made again from the snapshots, so writing one needs no lock. */
    public Path patch() {
        return directory.resolve("patch");
    }

    /** A patch that was made on request, such as one for only some paths. */
    public Path patch(String variant) {
        return directory.resolve("patch-" + SafeNames.of(variant));
    }

    /**
     * Marks the write as running, which a job does from its first snapshot to its last. Returns empty while a live
     * server holds that claim.
     */
    public Optional<FileMutex> claim() throws IOException {
        return FileMutex.tryAcquire(directory.resolve("running"));
    }

    public boolean isRunning() throws IOException {
        Optional<FileMutex> claim = claim();
        claim.ifPresent(FileMutex::close);
        return claim.isEmpty();
    }

    /** True for a write in place that is still running, that was killed while its agent ran, or whose last snapshot failed. */
    public boolean lacksLastSnapshot() throws IOException {
        return record().stage() == WriteRecord.Stage.STARTED || (has(Part.START) && !has(Part.AFTER));
    }

    /** When the write began, ended, or was last applied, undone or redone. */
    public Instant lastUsed() throws IOException {
        return Files.getLastModifiedTime(isKept() ? recordFile() : directory).toInstant();
    }

    Path file(Part part) {
        return directory.resolve(part.name().toLowerCase(Locale.ROOT).replace('_', '-'));
    }

    Path file(Event event) {
        return directory.resolve(event.name().toLowerCase(Locale.ROOT) + "-at");
    }

    Path recordFile() {
        return directory.resolve("run.json");
    }
}
