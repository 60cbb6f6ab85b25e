package dev.agentbridge.workspace.recording;

import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Settings;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.history.Ignored;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.LockedStore;
import dev.agentbridge.workspace.history.RecordingScope;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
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

    private static final String CRASHED =
            "The job's server stopped before it took the second snapshot, so the diff may include your later edits.";

    private final Environment environment;
    private final Git git;
    private final SnapshotLimits limits;

    public Recorder(Environment environment, Git git, SnapshotLimits limits) {
        this.environment = environment;
        this.git = git;
        this.limits = limits;
    }

    record Scanned(Snapshot snapshot, MovedInFiles movedInFiles, Instant began) {}

    public Recording begin(String jobId, Path directory) {
        try {
            return begin(jobId, Workspace.around(directory, environment.userHome()), Folders.real(directory));
        } catch (IOException | Refusal e) {
            return new Unrecorded(unknown("first", e));
        }
    }

    /** Takes the last snapshot of a write whose server died, and returns the write's record. */
    public WriteRecord recoverIfAbandoned(LockedFolder folder) throws IOException {
        WriteRecord record = folder.record();
        if (record.stage() != WriteRecord.Stage.STARTED || folder.isRunning()) {
            return record;
        }
        reopen(folder, record.withNoUndo(CRASHED)).store(folder, Footprint.UNKNOWN, true);
        folder.delete(Part.START);
        return folder.record();
    }

    /** Returns what differs just now in the workspace of a write that is still running, whoever changed it. */
    Delta soFar(LockedFolder folder, WriteRecord record) throws IOException {
        OpenRecording open = reopen(folder, record);
        return open.compare(open.scan(folder), Footprint.UNKNOWN).delta();
    }

    /**
     * Takes a snapshot. If the workspace is too large, it tries again without new nested repositories.
     *
     * @param known an earlier snapshot, whose objects are still in the store
     */
    Scanned scan(Workspace workspace, LockedStore store, RecordingScope scope, Snapshot known) throws IOException {
        Instant began = Instant.now();
        TreeScan scan = new TreeScan(workspace.root(), scope, known, limits);
        try {
            return new Scanned(scan.into(store.objects()), scan.movedInFiles(), began);
        } catch (SnapshotLimits.Exceeded withRepositories) {
            scope.skipNewRepositories();
            TreeScan smaller = new TreeScan(workspace.root(), scope, known, limits);
            return new Scanned(smaller.into(store.objects()), smaller.movedInFiles(), began);
        }
    }

    /** Lists the paths that may differ from the first snapshot, without reading or storing any file. */
    Set<BytePath> differing(Workspace workspace, RecordingScope scope, Snapshot first) throws IOException {
        return new TreeScan(workspace.root(), scope, first, limits).differing();
    }

    RecordingScope scope(Workspace workspace, Snapshot first, Ignored ignored) {
        Set<BytePath> ours = new Settings(environment)
                .ownFiles().stream()
                        .map(Folders::real)
                        .flatMap(file -> BytePath.under(workspace.root(), file).stream())
                        .collect(Collectors.toSet());
        return new RecordingScope(first, ignored, ours, limits);
    }

    static Changes unknown(String which, Exception failure) {
        LOG.debug("The {} snapshot failed", which, failure);
        return Changes.unknown("There is no diff and no undo, because the " + which + " snapshot failed: "
                + IoTask.reason(failure) + ".");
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

    private Recording begin(String jobId, Workspace workspace, Path directory) throws IOException {
        SnapshotStore store = SnapshotStore.of(workspace.root(), environment.stateDirectory());
        WriteFolder folder = store.folderOf(jobId);
        Optional<Recording> recording = store.locked(locked -> {
            Optional<Recording> started = Optional.empty();
            try {
                locked.create();
                // Checking the cache takes about as long as git takes to list the ignored paths, so both run at once.
                IoTask<Snapshot> cache = IoTask.started(locked::cache);
                Ignored ignored = new Ignored(workspace, store, git);
                if (!ignored.hides(BytePath.of(workspace.root().relativize(directory)))) {
                    Scanned first = scan(workspace, locked, scope(workspace, Snapshot.EMPTY, ignored), cache.run());
                    WriteRecord record = workspace.started(jobId, Heads.in(workspace, first.snapshot(), git));
                    LockedFolder lockedFolder = locked.folderOf(jobId);
                    lockedFolder.writeStart(first.snapshot());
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
                : begin(jobId, new Workspace(directory, workspace.repository()), directory);
    }

    /** Stands in for a recording whose first snapshot failed. */
    private record Unrecorded(Changes changes) implements Recording {
        @Override
        public void commandEnded() {}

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
