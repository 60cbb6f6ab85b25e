package dev.agentbridge.workspace.recording;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.NamedPaths;
import dev.agentbridge.workspace.history.ResultChanges;
import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.history.TreeDiff;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.IoTask;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Finds a job's patch, or makes it from the two snapshots. Making it can take minutes, and continues after a caller has
 * stopped waiting.
 */
public final class Patches {
    private static final Duration LONGEST = Duration.ofMinutes(30);

    private final Recorder recorder;
    private final Git git;
    private final SnapshotLimits limits;
    private final Map<Path, FutureTask<Path>> underWay = new ConcurrentHashMap<>();

    public Patches(Recorder recorder, Git git, SnapshotLimits limits) {
        this.recorder = recorder;
        this.git = git;
        this.limits = limits;
    }

    /** Returns the patch's file, or empty if it isn't ready within {@code patience}. */
    public Optional<Path> await(WriteFolder folder, List<String> paths, Duration patience) throws IOException {
        Path file = paths.isEmpty() ? folder.patch() : folder.patch(String.join("\0", paths));
        FutureTask<Path> task = new FutureTask<>(() -> {
            try {
                return make(folder, file, paths, false);
            } finally {
                underWay.remove(file);
            }
        });
        FutureTask<Path> earlier = underWay.putIfAbsent(file, task);
        if (earlier == null) {
            Daemons.thread("patch", task).start();
        }
        try {
            return Optional.of((earlier == null ? task : earlier).get(patience.toMillis(), TimeUnit.MILLISECONDS));
        } catch (TimeoutException e) {
            return Optional.empty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        } catch (ExecutionException e) {
            throw IoTask.failure(e);
        }
    }

    /**
     * Writes out the whole patch. For a job that is still running, the patch has everything that differs right now. If
     * {@code applicable} is true, it includes the content of binary files.
     */
    public void copyWhole(WriteFolder folder, boolean applicable, OutputStream out) throws IOException {
        Optional<TreeDiff> live = folder.locked(locked -> folder.isRunning() && folder.has(Part.START)
                ? Optional.of(TreeDiff.of(
                        recorder.soFar(locked, folder.record()), locked.lockedStore(), git, limits, LONGEST))
                : Optional.empty());
        if (live.isEmpty()) {
            Files.copy(make(folder, applicable ? folder.patch("") : folder.patch(), List.of(), applicable), out);
            return;
        }
        Path file = folder.directory().resolve("live-" + UUID.randomUUID());
        try {
            live.get().writePatch(file, applicable);
            Files.copy(file, out);
        } finally {
            Files.deleteIfExists(file);
        }
    }

    private Path make(WriteFolder folder, Path file, List<String> paths, boolean applicable) throws IOException {
        if (!folder.lacksLastSnapshot() && Files.exists(file)) {
            return file;
        }
        TreeDiff diff = folder.locked(locked -> {
            WriteRecord record = recorder.recoverIfAbandoned(locked);
            if (!folder.has(Part.AFTER)) {
                throw new Refusal("The job is still running. Ask for its diff when it has ended.");
            }
            // While a result is partly landed, the snapshots hold only that part.
            Delta own = record.standing() == Changes.Standing.PARTLY_LANDED
                    ? ResultChanges.read(folder, Part.RESULT).delta()
                    : StoredChanges.read(folder).own();
            Set<BytePath> named = NamedPaths.in(own, paths, Workspace.of(record).root(), null);
            Delta delta = own.only(name -> named.isEmpty() || name.isWithin(named));
            return TreeDiff.of(delta, locked.lockedStore(), git, limits, LONGEST);
        });
        if (!Files.exists(file)) {
            diff.writePatch(file, applicable);
        }
        return file;
    }
}
