package dev.agentbridge.workspace;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.DiffPage;
import dev.agentbridge.model.DiffRequest;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.copy.Copies;
import dev.agentbridge.workspace.copy.IsolatedResult;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.git.Revisions;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.PatchFile;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.recording.LargeFileKeeper;
import dev.agentbridge.workspace.recording.Patches;
import dev.agentbridge.workspace.recording.Recorder;
import dev.agentbridge.workspace.recording.Recording;
import dev.agentbridge.workspace.recording.Watch;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.undo.Undoer;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.io.function.IOFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records what each write changes, undoes it on request, and lets only one writer into a workspace at a time. All state
 * is on disk, where every server shares it.
 */
public final class Workspaces {
    private static final Logger LOG = LoggerFactory.getLogger(Workspaces.class);

    private final Environment environment;
    private final SnapshotLimits limits;
    private final Git git;
    private final Recorder recorder;
    private final Patches patches;
    private final Copies copies;
    private final Runnable beforeEachUndoStep;

    public Workspaces(Environment environment, ProcessRunner processes) {
        this(environment, processes, SnapshotLimits.STANDARD, () -> {});
    }

    /** Lets a test stop an undo or a landing between any two of its steps, as a kill would. */
    Workspaces(Environment environment, ProcessRunner processes, SnapshotLimits limits, Runnable beforeEachUndoStep) {
        this.beforeEachUndoStep = beforeEachUndoStep;
        this.environment = environment;
        this.limits = limits;
        this.git = new Git(environment, processes);
        this.recorder = new Recorder(environment, git, limits, new LargeFileKeeper(environment, processes, limits));
        this.patches = new Patches(recorder, git, limits);
        this.copies = new Copies(environment, git, limits, processes, beforeEachUndoStep);
    }

    public Copies copies() {
        return copies;
    }

    /**
     * Waits until the caller is the workspace's only writer, and returns empty if the wait was cancelled.
     * {@code waitingFor} gets the label of each writer ahead of the caller. If no lock file can be made, as in a
     * read-only home, the write goes ahead without a lock.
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
            LOG.warn("Writing to {} without a lock: {}", directory, IoErrors.describe(e));
            return Optional.of(() -> {});
        }
    }

    /** Takes a write's first snapshot. If that fails or can't cover the whole workspace, it throws a {@link Refusal}. */
    public Recording begin(String jobId, Path directory) {
        return recorder.begin(jobId, directory);
    }

    /** Like {@link #begin}, for a write that may run without an undo. If the snapshot fails, the recording's changes say why. */
    public Recording beginIfPossible(String jobId, Path directory) {
        return recorder.beginIfPossible(jobId, directory);
    }

    /** Takes the first snapshot of a read whose agent could write all the same. It never throws. */
    public Watch watch(String jobId, Path directory) {
        return recorder.watch(jobId, directory);
    }

    /**
     * Returns a page of the job's patch, or of the patch for only some paths. Offsets count bytes. The result is empty
     * while the patch is still being made. If the job's server crashed, this first takes the missing last snapshot.
     */
    public Optional<DiffPage> diff(String jobId, DiffRequest request, Redaction redaction) {

        try {
            WriteFolder folder = upToDateFolderOf(jobId);
            Optional<Path> patch = patches.await(folder, request.paths(), request.patience());
            return patch.isEmpty()
                    ? Optional.empty()
                    : Optional.of(PatchFile.page(
                            patch.get(),
                            Workspace.of(folder.record()).root(),
                            request.offset(),
                            request.maxBytes(),
                            redaction));
        } catch (IOException e) {
            throw new Refusal("The diff of job " + jobId + " can't be read: " + IoErrors.describe(e) + ".");
        }
    }

    /**
     * Writes the job's whole patch, byte for byte. If {@code applicable} is true, the patch includes the content of
     * binary files, so that {@code git apply} can use it.
     */
    public void writeDiff(String jobId, boolean applicable, OutputStream out) throws IOException {

        patches.copyWhole(upToDateFolderOf(jobId), applicable, out);
    }

    /**
     * Undoes or redoes a job, and takes the write lock to do so. Cancelling ends the wait for that lock, but never
     * interrupts the writing.
     */
    @SuppressWarnings("try")
    public WorkspaceReport undo(String jobId, UndoRequest request, Cancellation cancellation) {
        String task = "the " + request.operation().verb() + " of job " + jobId;
        try {
            WriteFolder folder = folderOf(jobId, request.operation().verb());
            if (folder.isRunning()) {
                return WorkspaceReport.refused(
                        request.operation(), "Job " + jobId + " is still running. Wait for it or cancel it first.");
            }
            Optional<WriteLock> lock = request.dryRun()
                    ? Optional.of(() -> {})
                    : lock(
                            Workspace.of(folder.record()).root(),
                            task,
                            cancellation,
                            holder -> LOG.info("Waiting for {}", holder));
            if (lock.isEmpty()) {
                return WorkspaceReport.refused(
                        request.operation(),
                        "The " + request.operation().verb()
                                + " was cancelled while it waited for another writer. Nothing was written.");
            }
            try (WriteLock held = lock.get()) {
                return folder.locked(locked -> locked.withScratch(() -> undo(locked, request)));
            }
        } catch (IOException e) {
            return WorkspaceReport.refused(
                    request.operation(),
                    "Job " + jobId + " can't be " + request.operation().verb() + "ne: " + IoErrors.describe(e)
                            + ". Nothing was written.");
        } catch (Refusal refusal) {
            return WorkspaceReport.refused(request.operation(), refusal.getMessage());
        }
    }

    /** Brings the changes that were stored with a job up to date. Returns empty if its snapshots are gone or damaged. */
    public Optional<Changes> asTheyStand(String jobId, Changes stored, boolean jobFailedCheck) {
        return ifKept(jobId, folder -> {
            WriteRecord record = folder.record();
            Optional<IsolatedResult> result = record.copy() == null ? Optional.empty() : copies.resultIn(folder);
            if (result.isPresent()) {
                return result.get().asItStands(stored, jobFailedCheck);
            }
            // The notes of a job without a last snapshot say how to undo it, which is out of date once that is done.
            boolean outdated = !stored.recorded() && record.standing() == Changes.Standing.UNDONE;
            return stored.withStanding(record.standing()).withNotes(outdated ? List.of() : stored.notes());
        });
    }

    /** True if the job's snapshots have been used since that time, so that they are not yet due for pruning. */
    public boolean wasUsedSince(String jobId, Instant time) {
        return ifKept(jobId, folder -> !folder.lastUsed().isBefore(time)).orElse(false);
    }

    /** Returns where the job's changes are now, or empty if its snapshots are gone or damaged. */
    public Optional<Changes.Standing> standing(String jobId) {
        return ifKept(jobId, folder -> folder.record().standing());
    }

    /**
     * When the job's changes reached its workspace, as a time that is later for a later write even if the clock was set
     * back. Returns empty if they were never stored, or if its snapshots are gone.
     */
    public Optional<Instant> writtenAt(String jobId) {
        return ifKept(jobId, Workspaces::timeOfWriting).flatMap(time -> time);
    }

    /** Earlier releases noted no time. A landing may come long after its job, so for theirs we use the snapshot file's time. */
    private static Optional<Instant> timeOfWriting(WriteFolder folder) throws IOException {
        Optional<Instant> noted = folder.timeOf(WriteFolder.Event.WRITTEN);
        return noted.isPresent() || folder.record().copy() == null
                ? noted
                : Optional.of(folder.writtenAt(WriteFolder.Part.AFTER));
    }

    /** Returns when the job ended or was last undone or redone, or {@link Instant#MIN} if its snapshots are gone. */
    public Instant lastUsed(String jobId) {
        return ifKept(jobId, folder -> folder.timeOf(WriteFolder.Event.UNDONE).orElse(folder.lastUsed()))
                .orElse(Instant.MIN);
    }

    /** Returns the root of the workspace that a write in this directory would cover. */
    public Path root(Path directory) {
        return Workspace.around(directory, environment.userHome()).root();
    }

    /**
     * Removes the snapshots of writes that were last used before this time, except those of the spared jobs.
     * A busy workspace is left for the next call.
     */
    public void prune(Instant olderThan, Set<String> sparedJobs) {
        try {
            for (SnapshotStore store : SnapshotStore.all(environment.stateDirectory())) {
                store.prune(olderThan, sparedJobs);
            }
        } catch (IOException e) {
            LOG.warn("Old snapshots were not pruned: {}", IoErrors.describe(e));
        }
    }

    /**
     * Returns a patch of the user's own changes, including untracked files and submodules. Its text is empty if nothing
     * has changed.
     *
     * @param since {@code uncommitted}, {@code staged}, a git ref, or {@code A...B}
     * @throws Refusal for a bad ref, a directory outside git, or a patch of more than {@code maxBytes}
     */
    public PendingDiff pendingChanges(Path directory, String since, int maxBytes) {
        try {
            Workspace workspace = Workspace.around(directory, environment.userHome());
            Path scratch = Files.createTempDirectory(environment.tempDirectory(), "agent-bridge-diff");
            try {
                return new PendingChanges(git, limits, workspace, scratch, maxBytes).since(since);
            } finally {
                PrivateFiles.deleteTree(scratch);
            }
        } catch (IOException e) {
            throw new Refusal("The changes in " + directory + " can't be read: " + IoErrors.describe(e) + ".");
        }
    }

    /** Returns the range of the commits that the directory's branch has and the main branch lacks, if git finds any. */
    public Optional<String> rangeOfBranch(Path directory) {
        try {
            Path top = Repositories.top(directory).orElse(directory);
            return new Revisions(git.inRepository(top, top), top).rangeOfBranch();
        } catch (IOException noGit) {
            return Optional.empty();
        }
    }

    private WorkspaceReport undo(LockedFolder folder, UndoRequest request) throws IOException {
        WriteRecord record = recorder.recoverIfAbandoned(folder);
        if (record.noUndo() != null
                && !request.redo()
                && !request.all()
                && request.paths().isEmpty()) {
            return WorkspaceReport.refused(
                    request.operation(),
                    record.noUndo() + " Read the diff, and then name the paths to undo, or ask to undo all of them.");
        }
        if (record.standing() == Changes.Standing.UNKNOWN) {
            throw new IOException("a later release stored it. Update agent-bridge");
        }
        Optional<IsolatedResult> result = copies.resultIn(folder);
        if (result.isPresent() && !record.standing().hasLanded()) {
            return result.get().takeBack(folder, request);
        }
        return new Undoer(folder, record, request, git, limits, beforeEachUndoStep)
                .attempt(SnapshotStore.all(environment.stateDirectory()));
    }

    /** An isolated job that is still running, or was killed, may have more in its copy than is stored. */
    private WriteFolder upToDateFolderOf(String jobId) throws IOException {
        copies.refreshResult(jobId);
        return folderOf(jobId, "diff");
    }

    /** Reads something from a job's snapshots. Returns empty if they are gone or damaged. */
    private <T> Optional<T> ifKept(String jobId, IOFunction<WriteFolder, T> read) {
        try {
            Optional<WriteFolder> folder = WriteFolder.find(jobId, environment.stateDirectory());
            return folder.isEmpty() ? Optional.empty() : Optional.of(read.apply(folder.get()));
        } catch (IOException | Refusal e) {
            return Optional.empty();
        }
    }

    private WriteFolder folderOf(String jobId, String wanted) throws IOException {
        return WriteFolder.find(jobId, environment.stateDirectory())
                .orElseThrow(() -> new Refusal("Job " + jobId + " has no " + wanted
                        + ": it was not a write, its snapshot failed, or it has been pruned."));
    }
}
