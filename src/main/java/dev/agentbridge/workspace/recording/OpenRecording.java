package dev.agentbridge.workspace.recording;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.store.StepsRecord;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.ChangeList;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.history.Ignored;
import dev.agentbridge.workspace.history.KeptFiles;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.RecordingScope;
import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records a write between its first snapshot and its last. It stores how the workspace has changed, and which of the
 * changes are the job's.
 */
final class OpenRecording implements Recording {
    private static final Logger LOG = LoggerFactory.getLogger(OpenRecording.class);

    private final Recorder recorder;
    private final Git git;
    private final SnapshotLimits limits;
    private final WriteFolder folder;
    private final WriteRecord record;
    private final Recorder.Scanned first;
    private final Path directory;
    private final Workspace workspace;
    private final Authorship authorship;
    private final LargeFileChanges largeFiles;

    /** Scans the workspace after the agent's commands. All commands that end during one scan share the next scan. */
    private final ThreadPoolExecutor looks = new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(1),
            Daemons.named("workspace-look"),
            new ThreadPoolExecutor.DiscardPolicy());

    /**
     * The paths in the stored snapshots. This set only grows, so that a kill between writing the before and the after
     * snapshot can't make a path look added.
     */
    private final Set<BytePath> stored = new HashSet<>();

    /** The paths whose earlier content the stored snapshots lack. */
    private List<BytePath> destroyed = List.of();

    private @Nullable FileMutex claim;
    private volatile String digest = SafeNames.of("");

    OpenRecording(
            Recorder recorder,
            Git git,
            SnapshotLimits limits,
            WriteFolder folder,
            WriteRecord record,
            Recorder.Scanned first,
            Path directory)
            throws IOException {
        this.recorder = recorder;
        this.git = git;
        this.limits = limits;
        this.folder = folder;
        this.record = record;
        this.first = first;
        this.directory = directory;
        this.workspace = Workspace.of(record);
        this.authorship = new Authorship(workspace.root(), first.snapshot(), first.began());
        this.largeFiles = new LargeFileChanges(workspace.root(), limits);
    }

    OpenRecording claimed() throws IOException {
        claim = folder.claim().orElseThrow(() -> new IOException("the job is being recorded already"));
        return this;
    }

    @Override
    public void commandEnded() {
        looks.execute(() -> {
            Instant began = Instant.now();
            try {
                authorship.saw(recorder.differing(workspace, scope(), first.snapshot()), began);
            } catch (IOException | Refusal e) {
                LOG.debug("Could not look at the workspace after a command", e);
            }
        });
    }

    @Override
    public void announce(Footprint soFar) {
        try {
            RecordFiles.write(folder.steps(), StepsRecord.of(soFar, directory));
        } catch (IOException e) {
            LOG.debug("Could not announce a write's steps", e);
        }
    }

    @Override
    public Changes soFar(Footprint footprint) {
        return take(locked -> store(locked, footprint, false));
    }

    @Override
    public Changes beforeCheck(Footprint footprint) {
        return take(locked -> store(locked, footprint, true));
    }

    @Override
    public String digest() {
        return digest;
    }

    @Override
    public Changes finish(Footprint footprint) {
        try {
            return end(locked -> {
                Changes changes = storeLast(locked, footprint);
                tidy(locked);
                return changes;
            });
        } catch (IOException | Refusal e) {
            return postponed(e);
        }
    }

    private Changes storeLast(LockedFolder locked, Footprint footprint) throws IOException {
        try {
            locked.note(WriteFolder.Event.WRITTEN);
            return store(locked, footprint, true);
        } catch (IOException | Refusal e) {
            // An earlier snapshot must not pass for the last. Deleting it works even on a full disk.
            locked.delete(Part.AFTER);
            throw e;
        }
    }

    /** The first snapshot is kept, so whoever next asks for the diff or an undo takes the second. */
    Changes postponed(Exception failure) {
        LOG.debug("The second snapshot failed", failure);
        return Changes.unknown(
                "The second snapshot failed: " + IoErrors.describe(failure).replaceFirst("\\.$", "")
                        + ". Once you have fixed that, the job's diff shows what differs since it began, and"
                        + " `agent-bridge undo " + record.jobId() + " --all` takes that back.");
    }

    /** Runs the recording's last task, and then marks the job as no longer running. */
    <T> T end(IOFunction<LockedFolder, T> last) throws IOException {
        looks.getQueue().clear();
        looks.shutdown();
        try {
            return folder.locked(last);
        } finally {
            releaseClaim();
        }
    }

    void releaseClaim() {
        Optional.ofNullable(claim).ifPresent(FileMutex::close);
    }

    /** Removes what was needed only until the last snapshot had been stored. */
    void tidy(LockedFolder locked) throws IOException {
        KeptFiles.in(locked).retainOnly(destroyed, locked);
        Files.deleteIfExists(locked.steps());
        locked.delete(Part.LISTED);
        locked.delete(Part.START);
    }

    /** Takes a snapshot and stores the changes. */
    Changes store(LockedFolder locked, Footprint footprint, boolean undoable) throws IOException {
        Recorder.Scanned second = scan(locked);
        StoredChanges found = compare(locked, second, footprint);
        new IgnoredFolders(workspace.root())
                .storeLosses(found, footprint, authorship.named(footprint, directory), locked);
        return store(locked, second, found, undoable);
    }

    /** What an undo needs is stored first, since making the patch may fail. */
    Changes store(LockedFolder locked, Recorder.Scanned second, StoredChanges changes, boolean undoable)
            throws IOException {
        digest = changes.digest();
        destroyed = Stream.concat(changes.delta().lost().stream(), changes.delta().overwritten().stream())
                .toList();
        changes.writeSnapshots(locked);
        locked.save(undoable ? record.at(Changes.Standing.MADE) : record);
        List<String> notes = Heads.atStartOf(record).changesTo(Heads.in(workspace, second.snapshot(), git));
        return new ChangeList(locked, git, limits).of(changes, second.snapshot(), workspace, notes);
    }

    Recorder.Scanned scan(LockedFolder locked) throws IOException {
        return recorder.scan(workspace, locked.lockedStore(), scope(), first.snapshot());
    }

    StoredChanges compare(LockedFolder locked, Recorder.Scanned second, Footprint footprint) throws IOException {
        Delta seen = largeFiles.addTo(Delta.between(first.snapshot(), second.snapshot()), locked);
        Set<BytePath> movedIn = first.movedInFiles().movedIn(workspace.root(), seen);
        stored.addAll(seen.reach());
        // Our own log changes with every call, and is no loss of the user's.
        stored.removeAll(recorder.ownFiles(workspace));
        Snapshot after =
                IgnoredContent.correctionsTo(seen, movedIn).over(seen.after().only(stored));
        Delta delta = Delta.between(seen.before().only(stored), after);
        movedIn.retainAll(delta.newContent());
        movedIn.removeIf(BytePath::isGit);
        Set<BytePath> unnamed = new HashSet<>(footprint.known() ? delta.newContent() : Set.of());
        Set<BytePath> named = authorship.named(footprint, directory);
        unnamed.removeIf(name -> name.isWithin(named));
        return new StoredChanges(
                delta, authorship.others(delta, footprint, directory, second.began()), movedIn, unnamed);
    }

    /** Gives to someone else each change that another write accounts for, unless one of this job's editing steps named it. */
    StoredChanges withoutOtherWrites(StoredChanges changes, Footprint footprint, Path state) throws IOException {
        Set<BytePath> named = authorship.named(footprint, directory);
        Set<BytePath> doubtful = changes.own().names();
        doubtful.addAll(changes.own().uncovered());
        doubtful.removeIf(name -> name.isWithin(named));
        Set<BytePath> others = new HashSet<>(changes.others());
        others.addAll(new OtherWrites(workspace.root(), changes.delta(), authorship, first.began())
                .among(doubtful, folder, state));
        return new StoredChanges(changes.delta(), others, changes.movedIn(), changes.unnamed());
    }

    private RecordingScope scope() {
        return recorder.scope(workspace, first.snapshot(), Ignored.whenNeeded(workspace, folder.store(), git));
    }

    private Changes take(IOFunction<LockedFolder, Changes> snapshot) {
        try {
            return folder.locked(snapshot);
        } catch (IOException | Refusal e) {
            return postponed(e);
        }
    }
}
