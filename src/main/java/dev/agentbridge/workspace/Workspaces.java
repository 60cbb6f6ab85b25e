package dev.agentbridge.workspace;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Page;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Undo;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.RunRecord;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes writes visible and reversible, and keeps writers apart. Its state is on disk, shared by every server. */
public final class Workspaces {
    private static final Logger LOG = LoggerFactory.getLogger(Workspaces.class);

    private final Environment environment;
    private final SnapshotLimits limits;
    private final Git git;
    private final Recorder recorder;

    public Workspaces(Environment environment, ProcessRunner processes) {
        this(environment, processes, SnapshotLimits.STANDARD);
    }

    Workspaces(Environment environment, ProcessRunner processes, SnapshotLimits limits) {
        this.environment = environment;
        this.limits = limits;
        this.git = new Git(environment, processes);
        this.recorder = new Recorder(environment, git, limits);
    }

    /**
     * Waits until this is the workspace's only writer; {@code waitingFor} gets the label of each holder that it waits
     * for. Empty when cancelled. If no lock can be made, as in a read-only home, the write goes ahead without one.
     */
    public Optional<WriteLock> lock(
            Path directory, String holder, Cancellation cancellation, Consumer<String> waitingFor) {
        try {
            return new WriterQueue(environment.stateDirectory().resolve("locks/writers"))
                    .join(Workspace.around(directory, environment.userHome()), holder, cancellation, waitingFor);
        } catch (IOException e) {
            if (cancellation.isCancelled() || Thread.currentThread().isInterrupted()) {
                return Optional.empty();
            }
            LOG.warn("Writing to {} without a lock: {}", directory, IoTask.reason(e));
            return Optional.of(() -> {});
        }
    }

    /** Takes the first snapshot. It never throws: if it fails, the recording's changes say why. */
    public Recording begin(String jobId, Path directory) {
        return recorder.begin(jobId, directory);
    }

    /** A page of the job's patch; offsets count bytes. After a crash, this takes the missing snapshot. */
    public Page diff(String jobId, long offset, int maxBytes) {
        try {
            return PatchFile.page(patch(jobId), offset, maxBytes);
        } catch (IOException e) {
            throw new Refusal("The diff of job " + jobId + " can't be read: " + IoTask.reason(e) + ".");
        }
    }

    /** The whole patch, byte for byte. */
    public void writeDiff(String jobId, OutputStream out) throws IOException {
        Files.copy(patch(jobId), out);
    }

    /** Takes the write lock itself. Cancelling ends the wait for that lock, but never the writing. */
    public Undo undo(String jobId, Cancellation cancellation) {
        try {
            Optional<RunFiles> found = RunFiles.find(jobId, environment.stateDirectory());
            if (found.isEmpty()) {
                return Undo.refused(noSnapshot(jobId, "undo"));
            }
            RunFiles run = found.get();
            RunRecord record = run.record();
            Optional<Undo> settled = Undoer.settledBy(record);
            if (settled.isPresent()) {
                return settled.get();
            }
            Optional<WriteLock> lock = lock(
                    Workspace.of(record).root(),
                    "the undo of job " + jobId,
                    cancellation,
                    holder -> LOG.info("The undo of job {} is waiting for {}", jobId, holder));
            if (lock.isEmpty()) {
                return Undo.refused("The undo was cancelled while it waited for another writer. Nothing was written.");
            }
            try {
                return run.store().locked(new Undoer(run, git, limits)::undo);
            } finally {
                lock.get().close();
            }
        } catch (IOException e) {
            return Undo.refused("Job " + jobId + " can't be undone: " + IoTask.reason(e) + ". Nothing was written.");
        }
    }

    /** Frees the disk space of runs that ended before this time. A workspace that is busy is left for the next call. */
    public void prune(Instant olderThan) {
        try {
            for (SnapshotStore store : SnapshotStore.all(environment.stateDirectory())) {
                store.prune(olderThan);
            }
        } catch (IOException e) {
            LOG.warn("Old snapshots were not pruned: {}", IoTask.reason(e));
        }
    }

    /**
     * The patch of the user's own changes, untracked files included; empty if there are none.
     *
     * @param since {@code uncommitted}, or a git ref
     * @throws Refusal for a bad ref, a directory outside git, or a patch of more than {@code maxBytes}
     */
    public String pendingChanges(Path directory, String since, int maxBytes) {
        try {
            PendingChanges changes =
                    new PendingChanges(git, limits, Workspace.around(directory, environment.userHome()), maxBytes);

            Path scratch = Files.createTempDirectory(environment.tempDirectory(), "agent-bridge-diff");
            try {
                return changes.since(since, scratch);
            } finally {
                PrivateFiles.deleteTree(scratch);
            }
        } catch (IOException e) {
            throw new Refusal("The changes in " + directory + " can't be read: " + IoTask.reason(e) + ".");
        }
    }

    /** The absolute paths in the uncommitted changes. */
    public List<String> pendingPaths(Path directory) {
        try {
            return new PendingChanges(git, limits, Workspace.around(directory, environment.userHome()), 0).paths();
        } catch (IOException e) {
            throw new Refusal("The changes in " + directory + " can't be read: " + IoTask.reason(e) + ".");
        }
    }

    private Path patch(String jobId) throws IOException {
        RunFiles run = RunFiles.find(jobId, environment.stateDirectory())
                .orElseThrow(() -> new Refusal(noSnapshot(jobId, "diff")));
        if (run.record().stage() != RunRecord.Stage.STARTED) {
            return run.patch();
        }
        return run.store().locked(() -> {
            RunRecord record = run.record();
            if (record.stage() == RunRecord.Stage.STARTED && !run.isRunning()) {
                recorder.recover(run, record);
            }
            if (!Files.exists(run.patch())) {
                throw new Refusal("Job " + jobId + " is still running. Ask for its diff when it has ended.");
            }
            return run.patch();
        });
    }

    private static String noSnapshot(String jobId, String wanted) {
        return "Job " + jobId + " has no " + wanted
                + ": it was not a write, its snapshot failed, or it has been pruned.";
    }
}
