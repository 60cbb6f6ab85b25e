package dev.agentbridge.workspace.recording;

import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Settings;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.store.Placeholders;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.history.Ignored;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.LockedStore;
import dev.agentbridge.workspace.history.PlaceholderFilter;
import dev.agentbridge.workspace.history.RecordingScope;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.IoTask;
import dev.agentbridge.workspace.tree.MovedInFiles;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.tree.TreeScan;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the first snapshot of a write, and scans its workspace again for each later snapshot. */
public final class Recorder {
    private static final Logger LOG = LoggerFactory.getLogger(Recorder.class);

    private static final String TAKEN_LATE =
            "The second snapshot was not taken when the job ended, because its server stopped or the snapshot failed. So the diff may include your later edits.";

    private final Environment environment;
    private final Git git;
    private final SnapshotLimits limits;
    private final LargeFileKeeper keeper;

    public Recorder(Environment environment, Git git, SnapshotLimits limits, LargeFileKeeper keeper) {
        this.keeper = keeper;
        this.environment = environment;
        this.git = git;
        this.limits = limits;
    }

    record Scanned(Snapshot snapshot, MovedInFiles movedInFiles, Instant began) {}

    /** What a first snapshot is taken for. */
    private enum Purpose {
        /** A write that must not run unless the snapshot covers its whole workspace. */
        WRITE,
        /** A write that takes whatever snapshot can be had. */
        WRITE_WITHOUT_UNDO,
        READ
    }

    /** Takes a write's first snapshot, or throws a {@link Refusal} that says why it can't. */
    public Recording begin(String jobId, Path directory) {
        try {
            return begin(jobId, directory, Purpose.WRITE);
        } catch (IOException | Refusal e) {
            LOG.debug("The first snapshot failed", e);
            String fix = e instanceof SnapshotLimits.Exceeded
                    ? "Have git ignore what the job doesn't need, or work in a smaller folder."
                    : "Fix that.";
            throw new Refusal("The write was not started, because it could not be undone. Its snapshot failed: "
                    + IoErrors.describe(e).replaceFirst("\\.$", "") + ". " + fix
                    + " " + Advice.USER_CAN_WAIVE_UNDO + " \"without_undo\": true in "
                    + environment.stateDirectory().resolve("config.json") + ".");
        }
    }

    /** Like {@link #begin}, but never throws. If the snapshot fails, the recording's changes say why. */
    public Recording beginIfPossible(String jobId, Path directory) {
        try {
            return begin(jobId, directory, Purpose.WRITE_WITHOUT_UNDO);
        } catch (IOException | Refusal e) {
            return new Unrecorded(withoutFirstSnapshot(e));
        }
    }

    /** Takes a read's first snapshot. It never throws. */
    public Watch watch(String jobId, Path directory) {
        try {
            // A read may run in these folders, which are not projects, and are too large and too private to store.
            if (Folders.isRootOrHome(directory, environment.userHome())) {
                throw new IOException(directory + " is not a project");
            }
            return new OpenWatch(begin(jobId, directory, Purpose.READ), environment.stateDirectory());
        } catch (IOException | Refusal e) {
            return new Unwatched(withoutFirstSnapshot(e));
        }
    }

    /** Takes the last snapshot of a write whose server died or failed to take it, and returns the write's record. */
    public WriteRecord recoverIfAbandoned(LockedFolder folder) throws IOException {
        WriteRecord record = folder.record();
        if (!folder.lacksLastSnapshot() || folder.isRunning()) {
            return record;
        }
        Placeholders.sweep(environment.stateDirectory());
        OpenRecording open = reopen(folder, record.withNoUndo(TAKEN_LATE));
        open.store(folder, Footprint.UNKNOWN, true);
        open.tidy(folder);
        return folder.record();
    }

    /** Returns what differs just now in the workspace of a write that is still running, whoever changed it. */
    Delta soFar(LockedFolder folder, WriteRecord record) throws IOException {
        OpenRecording open = reopen(folder, record);
        return open.compare(folder, open.scan(folder), Footprint.UNKNOWN).delta();
    }

    /**
     * Takes a snapshot. If the workspace is too large, it tries again without new nested repositories.
     *
     * @param known an earlier snapshot, whose objects are still in the store
     */
    Scanned scan(Workspace workspace, LockedStore store, RecordingScope scope, Snapshot known) throws IOException {
        try {
            return scanWhole(workspace, store, scope, known);
        } catch (SnapshotLimits.Exceeded withRepositories) {
            scope.skipNewRepositories();
            return scanWhole(workspace, store, scope, known);
        }
    }

    private Scanned scanWhole(Workspace workspace, LockedStore store, RecordingScope scope, Snapshot known)
            throws IOException {
        Instant began = Instant.now();
        TreeScan scan = new TreeScan(workspace.root(), scope, known, limits);
        Snapshot snapshot =
                PlaceholderFilter.appliedTo(scan.into(store.objects()), workspace.root(), environment.stateDirectory());
        return new Scanned(snapshot, scan.movedInFiles(), began);
    }

    /** Lists the paths that may differ from the first snapshot, without reading or storing any file. */
    Set<BytePath> differing(Workspace workspace, RecordingScope scope, Snapshot first) throws IOException {
        return new TreeScan(workspace.root(), scope, first, limits).differing();
    }

    RecordingScope scope(Workspace workspace, Snapshot first, Ignored ignored) {
        return new RecordingScope(first, ignored, ownFiles(workspace), limits);
    }

    /** Lists agent-bridge's own files and folders that lie in the workspace. */
    Set<BytePath> ownFiles(Workspace workspace) {
        return new Settings(environment)
                .ownFiles().stream()
                        .map(Folders::real)
                        .flatMap(file -> BytePath.under(workspace.root(), file).stream())
                        .collect(Collectors.toSet());
    }

    private static Changes withoutFirstSnapshot(Exception failure) {
        LOG.debug("The first snapshot failed", failure);
        return Changes.unknown(
                "There is no diff and no undo, because the first snapshot failed: " + IoErrors.describe(failure) + ".");
    }

    /** Opens a recording that another process began. Only its first snapshot is known here. */
    private OpenRecording reopen(WriteFolder folder, WriteRecord record) throws IOException {
        Scanned first = new Scanned(folder.read(Part.START), MovedInFiles.UNKNOWN, Instant.EPOCH);
        return open(folder, record, first, Workspace.of(record).root());
    }

    private OpenRecording open(WriteFolder folder, WriteRecord record, Scanned first, Path directory)
            throws IOException {
        return new OpenRecording(this, git, limits, folder, record, first, directory);
    }

    private OpenRecording begin(String jobId, Path directory, Purpose purpose) throws IOException {
        return begin(jobId, Workspace.around(directory, environment.userHome()), Folders.real(directory), purpose);
    }

    private OpenRecording begin(String jobId, Workspace workspace, Path directory, Purpose purpose) throws IOException {
        Placeholders.sweep(environment.stateDirectory());
        SnapshotStore store = SnapshotStore.of(workspace.root(), environment.stateDirectory());
        WriteFolder folder = store.folderOf(jobId);
        Optional<OpenRecording> recording = store.locked(locked -> {
            Optional<OpenRecording> started = Optional.empty();
            try {
                locked.create();
                // Checking the cache takes about as long as git takes to list the ignored paths, so both run at once.
                IoTask<Snapshot> cache = IoTask.started(locked::cache);
                Ignored ignored = new Ignored(workspace, store, git);
                if (!ignored.hides(BytePath.of(workspace.root().relativize(directory)))) {
                    RecordingScope scope = scope(workspace, Snapshot.EMPTY, ignored);
                    Scanned first = purpose == Purpose.WRITE
                            ? scanWhole(workspace, locked, scope, cache.run())
                            : scan(workspace, locked, scope, cache.run());
                    WriteRecord record = workspace.started(jobId, Heads.in(workspace, first.snapshot(), git));
                    LockedFolder lockedFolder = locked.folderOf(jobId);
                    lockedFolder.writeStart(first.snapshot());
                    noteWhatIsLeftOut(first.snapshot(), workspace, ignored, lockedFolder, purpose);
                    lockedFolder.save(record);
                    started = Optional.of(open(folder, record, first, directory).claimed());
                }
                return started;
            } finally {
                if (started.isEmpty()) {
                    locked.remove(List.of(folder));
                }
            }
        });
        // The repository's snapshots would show no change in an ignored directory, so that directory becomes a
        // workspace of its own.
        return recording.isPresent()
                ? recording.get()
                : begin(jobId, new Workspace(directory, workspace.repository()), directory, purpose);
    }

    /** Keeps the large files that the first snapshot skipped, and lists the files in the folders that it skipped. */
    private void noteWhatIsLeftOut(
            Snapshot first, Workspace workspace, Ignored ignored, LockedFolder folder, Purpose purpose)
            throws IOException {
        Snapshot leftOut = first.only(first.names(Entry::isSkipped)).without(ownFiles(workspace));
        keeper.keep(
                leftOut.names(entry -> entry.kind() == Entry.Kind.SKIPPED),
                workspace.root(),
                ignored,
                folder,
                purpose != Purpose.READ);
        // A read would be blamed for what the user's own programs write there during one of its commands.
        if (purpose != Purpose.READ) {
            new IgnoredFolders(workspace.root()).list(leftOut, folder, limits);
        }
    }

    /** Stands in for a watch whose first snapshot failed. That matters only if one of the steps could have written. */
    private record Unwatched(Changes changes) implements Watch {
        @Override
        public void commandEnded() {}

        @Override
        public Optional<Changes> finish(Footprint footprint) {
            return Optional.of(changes).filter(any -> footprint.known());
        }
    }

    /** Stands in for a recording whose first snapshot failed. */
    private record Unrecorded(Changes changes) implements Recording {
        @Override
        public void commandEnded() {}

        @Override
        public void announce(Footprint soFar) {}

        @Override
        public String digest() {
            return UUID.randomUUID().toString();
        }

        @Override
        public Changes soFar(Footprint footprint) {
            return changes;
        }

        @Override
        public Changes beforeCheck(Footprint footprint) {
            return changes;
        }

        @Override
        public Changes finish(Footprint footprint) {
            return changes;
        }
    }
}
