package dev.agentbridge.workspace.copy;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.DiffPage;
import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.model.WorkspaceReport.Operation;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.store.WriteRecord.Stage;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.ChangeList;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.LockedStore;
import dev.agentbridge.workspace.history.PatchFile;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.history.TreeDiff;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.IoTask;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.undo.Restorer;
import dev.agentbridge.workspace.undo.Undoer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What an isolated job changed in its copy, from its first record until it has landed or is discarded.
 *
 * <p>The result is stored beside the workspace's own snapshots, so it outlives both the copy and the server. Its state
 * is the {@link Stage} in its record, and only this class changes that stage:
 *
 * <pre>
 *             begin             land               land ends
 *   (none) ----------&gt; HELD ------------&gt; LANDING ------------&gt; FINISHED
 *                      |  | &lt;------------                          ^
 *                      |  |    takeBack                            |
 *                      |  +-------------- finishIfEmpty -----------+
 *                      +---- discard, or a later result that includes it lands ----&gt; DISCARDED
 * </pre>
 *
 * <p>A result stays at {@code LANDING} only if its server dies or its disk fails while it is being written. From
 * {@code FINISHED} on it is a write like any other, which undo and redo can work on.
 *
 * <p>An instance keeps no state of its own, so any number of them may stand for one result, in any number of servers.
 */
public final class IsolatedResult {
    private static final Logger LOG = LoggerFactory.getLogger(IsolatedResult.class);
    private static final Duration LONGEST_DIFF = Duration.ofMinutes(30);

    private final String jobId;
    private final WriteFolder folder;
    private final Environment environment;
    private final Git git;
    private final SnapshotLimits limits;
    private final Runnable beforeEachStep;

    /** The result as it was just stored. Two digests are equal when the results leave the same files. */
    record Saved(Changes changes, String digest) {}

    IsolatedResult(
            String jobId,
            WriteFolder folder,
            Environment environment,
            Git git,
            SnapshotLimits limits,
            Runnable beforeEachStep) {
        this.jobId = jobId;
        this.folder = folder;
        this.environment = environment;
        this.git = git;
        this.limits = limits;
        this.beforeEachStep = beforeEachStep;
    }

    public String jobId() {
        return jobId;
    }

    public Changes.Standing standing() {
        try {
            return folder.record().standing();
        } catch (IOException prunedOrDamaged) {
            return Changes.Standing.EXPIRED;
        }
    }

    /** True if anything in the workspace has changed since the copy in which this result was made was filled. */
    public boolean workspaceHasChanged() {
        WriteRecord record = ifApplicable(WriteFolder::record);
        try {
            return TreeSurvey.hasChanged(
                    Workspace.of(record).root(), record.result().fingerprint());
        } catch (IOException damaged) {
            return true;
        }
    }

    /**
     * Returns a conflict if the agent reset git past the user's uncommitted work. Part of the result may then be only
     * the loss of that work, so it must not land unless a person asks for it.
     */
    public Optional<WorkspaceReport> resetConflict() {
        return ifApplicable(locked -> {
            Map<BytePath, PathReason> paths = new TreeMap<>();
            pathsReset(locked.record())
                    .forEach(name -> paths.put(name, PathReason.of(PathReason.Kind.RESET_PAST_USERS_WORK)));
            return conflictIn(paths);
        });
    }

    /** The paths that the result changes, from the top of the workspace. */
    public List<String> changedPaths() {
        return ifApplicable(locked ->
                changes().delta().filesAndMoves().stream().map(BytePath::text).toList());
    }

    /** True if an earlier apply already ran the check on the merged result, and it failed. */
    public boolean hasFailedCheck() {
        return ifApplicable(locked -> locked.record().result().applyFailedCheck());
    }

    public void noteFailedCheck() {
        ifApplicable(locked -> {
            WriteRecord record = locked.record();
            return moveTo(record.stage(), record.withCopy(record.result().withApplyFailedCheck(true)), locked);
        });
    }

    /**
     * Merges all of the result into the workspace, or none of it. The caller must be the workspace's only writer.
     *
     * @throws Refusal if the result is no longer waiting to land, or can't be read
     */
    public WorkspaceReport land() {
        return ifApplicable(locked -> {
            WriteRecord record = locked.record();
            Delta cutOff =
                    record.stage() == Stage.LANDING ? StoredChanges.read(locked).delta() : ResultChanges.NONE.delta();
            Landing landing = new Landing(
                    existingRoot(record), changes().reversed(), cutOff, locked, git, limits, beforeEachStep);
            Optional<WorkspaceReport> conflict = conflictIn(landing.conflicts());
            if (conflict.isPresent()) {
                return conflict.get();
            }
            landing.prepare();
            // Both are stored before the first file is written, so that after a kill the landing can be finished or
            // undone.
            Delta landed = landing.changes();
            new StoredChanges(landed, Set.of(), Set.of()).write(locked);
            moveTo(Stage.LANDING, record, locked);
            try {
                landing.write();
            } catch (IOException e) {
                boolean stuck = takeBack(locked, UndoRequest.of(null)).status().isError();
                return WorkspaceReport.of(
                        Operation.APPLY,
                        stuck
                                ? new WorkspaceReport.Stopped(IoTask.reason(e))
                                : new WorkspaceReport.RolledBack(IoTask.reason(e)));
            }
            Heads heads = landing.headsOf(Workspace.of(record));
            moveTo(
                    Stage.FINISHED,
                    record.withHead(heads.byTop().get(BytePath.ROOT)).withNestedHeads(heads.nested()),
                    locked);
            discardIncludedResults(record, locked.lockedStore());
            return WorkspaceReport.of(
                    Operation.APPLY, new WorkspaceReport.Done(landed.files().size()));
        });
    }

    /**
     * Handles an undo or a redo of a result that has not landed in full. The only such request that can succeed is the
     * undo of a landing that was cut off, after which the result is held again.
     */
    public WorkspaceReport takeBack(LockedFolder locked, UndoRequest request) throws IOException {
        WriteRecord record = locked.record();
        if (record.stage() != Stage.LANDING || request.redo()) {
            throw new Refusal("Job " + jobId + " worked in a private copy and has not landed, so there is nothing to "
                    + request.operation().verb() + "." + (record.standing().canApply() ? " Apply or discard it." : ""));
        }
        WorkspaceReport undo = new Undoer(locked, record, request, git, limits, beforeEachStep).attempt(List.of());
        if (!undo.status().isError() && !request.dryRun() && request.paths().isEmpty()) {
            moveTo(Stage.HELD, locked.record(), locked);
            changes().asChanges().write(locked);
            locked.delete(Part.UNDO_FROM);
            locked.delete(Part.UNDO_TO);
        }
        return undo;
    }

    /**
     * Marks the result as discarded, so that it can no longer land.
     *
     * @throws Refusal unless the result is held
     */
    public WorkspaceReport discard() {
        return ifApplicable(locked -> {
            if (locked.record().stage() == Stage.LANDING) {
                throw new Refusal("A part of job " + jobId + " has landed. Undo it first, or apply the rest.");
            }
            moveTo(Stage.DISCARDED, locked.record(), locked);
            return WorkspaceReport.of(Operation.DISCARD, new WorkspaceReport.Done(0));
        });
    }

    /** Writes a result that has not landed as a patch for {@code git apply}. Returns false if there is none to write. */
    public boolean writePatchIfWaiting(Path patch) throws IOException {
        Changes.Standing standing = folder.record().standing();
        boolean mayBeWanted = standing.canApply() || standing == Changes.Standing.UNKNOWN;
        Delta waiting = mayBeWanted && folder.has(Part.RESULT) ? changes().delta() : ResultChanges.NONE.delta();
        if (waiting.files().isEmpty()) {
            return false;
        }
        PrivateFiles.createDirectories(Objects.requireNonNull(patch.getParent()));
        folder.locked(locked -> TreeDiff.of(waiting, locked.lockedStore(), git, limits, LONGEST_DIFF))
                .writePatch(patch, true);
        return true;
    }

    /**
     * Returns a patch of the commits that the agent left on another branch or in the stash. Returns empty if there are
     * none, or if the result was discarded.
     */
    public Optional<Path> sideCommits() throws IOException {
        return folder.setAside().toFile().length() > 0 && folder.record().stage() != Stage.DISCARDED
                ? Optional.of(folder.setAside())
                : Optional.empty();
    }

    /** Which of the workspace's copies the result was made in. */
    int copyNumber() throws IOException {
        return folder.record().result().number();
    }

    /**
     * Writes the result's first record, unless there is one, and merges an earlier result into the freshly filled copy.
     *
     * @param earlier the result that the job continues, which is this same result when the job makes another attempt
     */
    Optional<Unmerged> begin(Workspace workspace, CopyFiles copy, @Nullable IsolatedResult earlier) throws IOException {
        return folder.locked(locked -> {
            if (!locked.has(Part.RESULT)) {
                locked.lockedStore().create();
                store(ResultChanges.NONE, locked);
                locked.save(workspace
                        .started(jobId, new Heads(new TreeMap<>()))
                        .withStage(Stage.HELD)
                        .withCopy(new WriteRecord.ResultRecord(
                                copy.number(), copy.requireRecord().fingerprint(), List.of(), false, List.of())));
            }
            return earlier == null
                    ? Optional.empty()
                    : mergeEarlierResult(earlier, copy.tree(workspace.root()), locked);
        });
    }

    /** Stores the copy's current changes as the result. A result that is no longer {@code HELD} stays as it is. */
    Saved saveFrom(CopyFiles copy, LockedStore copysStore) throws IOException {
        Path root = Workspace.of(folder.record()).root();
        CopyRecorder.Found found =
                new CopyRecorder(copy, root, environment.userHome(), git).read(copysStore, folder.setAside());
        Delta made = found.changes().delta();
        return folder.locked(locked -> {
            WriteRecord record = locked.record();
            ResultChanges whole = found.changes().over(ResultChanges.of(locked.readIfPresent(Part.UNMERGED)));
            // A path that an earlier attempt or job reset stays on the list until the agent has changed it again.
            Set<BytePath> reset = new TreeSet<>(found.pathsReset());
            pathsReset(record).stream()
                    .filter(name -> whole.delta().changed().contains(name)
                            && !made.changed().contains(name))
                    .forEach(reset::add);
            List<String> notes = new ArrayList<>(found.notes());
            if (!reset.isEmpty()) {
                notes.add("The agent reset git past your uncommitted work, so the diff may remove some of it, in "
                        + BytePath.list(reset) + ". The result lands only if you apply it.");
            }
            if (record.stage() == Stage.HELD) {
                locked.objects().addAll(made.before(), copysStore.objects());
                locked.objects().addAll(made.after(), copysStore.objects());
                List<String> names = reset.stream().map(BytePath::bytes).toList();
                moveTo(
                        Stage.HELD,
                        record.withCopy(new WriteRecord.ResultRecord(
                                copy.number(),
                                copy.requireRecord().fingerprint(),
                                names,
                                false,
                                record.result().absorbed())),
                        locked);
                store(whole, locked);
            }
            Changes changes = new ChangeList(locked, git, limits)
                    .of(StoredChanges.read(locked), Snapshot.EMPTY, new Workspace(root, null), notes);
            return new Saved(changes, whole.asChanges().digest());
        });
    }

    /** Stores the result anew if its copy may hold more than is stored, because its job is still running or was killed. */
    void saveIfStillInCopy() throws IOException {
        WriteRecord record = folder.record();
        if (record.stage() != Stage.HELD) {
            return;
        }
        Path root = Workspace.of(record).root();
        CopyFiles copy = CopyFiles.of(root, copyNumber(), environment.stateDirectory());
        copy.store().change(copysStore -> {
            if (copy.record().filter(used -> jobId.equals(used.jobId())).isPresent()
                    && standing() == Changes.Standing.HELD) {
                saveFrom(copy, copysStore);
            }
        });
    }

    /** Like {@link #saveIfStillInCopy}, but a copy that can't be read leaves the result as it was last stored. */
    void refreshResult() {
        try {
            saveIfStillInCopy();
        } catch (IOException e) {
            LOG.warn("The result of job {} could not be read from its copy: {}", jobId, IoTask.reason(e));
        }
    }

    /**
     * Forgets the earlier changes that didn't merge, because the agent has dealt with them. From now on the result is
     * only what the copy holds.
     */
    void dropUnmerged() throws IOException {
        folder.change(locked -> locked.delete(Part.UNMERGED));
    }

    /** A result without files leaves the user nothing to decide, so it counts as landed. */
    void finishIfEmpty() throws IOException {
        folder.change(locked -> {
            if (locked.record().stage() == Stage.HELD
                    && changes().delta().filesAndMoves().isEmpty()) {
                ResultChanges.NONE.asChanges().write(locked);
                moveTo(Stage.FINISHED, locked.record(), locked);
            }
        });
    }

    /** Writes all of the result into a copy of the workspace, or writes nothing and returns the conflict. */
    Optional<WorkspaceReport> mergeAllInto(Path copy) throws IOException {
        return folder.locked(locked ->
                locked.withScratch(() -> conflictIn(mergeInto(copy, changes().reversed(), locked))));
    }

    /** The one place where the stage changes. It returns the record as it is now stored. */
    private static WriteRecord moveTo(Stage next, WriteRecord record, LockedFolder locked) throws IOException {
        Stage now = locked.record().stage();
        boolean allowed = switch (now) {
            case HELD ->
                EnumSet.of(Stage.HELD, Stage.LANDING, Stage.FINISHED, Stage.DISCARDED)
                        .contains(next);
            case LANDING ->
                EnumSet.of(Stage.LANDING, Stage.FINISHED, Stage.HELD).contains(next);
            case STARTED, FINISHED, UNDONE, DISCARDED, UNKNOWN -> false;
        };
        if (!allowed) {
            throw new IllegalStateException("A result can't go from " + now + " to " + next);
        }
        WriteRecord moved = record.withStage(next);
        locked.save(moved);
        if (next == Stage.FINISHED) {
            locked.delete(Part.RESULT);
        }
        return moved;
    }

    /**
     * Runs the task under the store's lock if the result is waiting to land, and refuses otherwise. A result is waiting
     * while it is held, or after its landing was cut off.
     */
    private <T> T ifApplicable(SnapshotStore.Task<LockedFolder, T> task) {
        try {
            return folder.locked(locked -> {
                Changes.Standing standing = locked.record().standing();
                if (!standing.canApply()) {
                    throw new Refusal("The result of job " + jobId
                            + switch (standing) {
                                case DISCARDED -> " has been discarded.";
                                case UNKNOWN -> " was stored by a later release. Update agent-bridge to use it.";
                                default -> " has landed already.";
                            });
                }
                return locked.withScratch(() -> task.run(locked));
            });
        } catch (IOException e) {
            throw unusable(jobId, e);
        }
    }

    static Refusal unusable(String jobId, IOException cause) {
        return new Refusal("The result of job " + jobId + " can't be used: " + IoTask.reason(cause) + ".");
    }

    /** Writes the part of the earlier result that merges into the copy, and keeps the rest as part of this result. */
    private Optional<Unmerged> mergeEarlierResult(IsolatedResult earlier, Path copy, LockedFolder locked)
            throws IOException {
        // Both results belong to one workspace, so one lock covers them.
        LockedFolder theirs = locked.lockedStore().folderOf(earlier.jobId);
        if (!theirs.has(Part.RESULT) || !theirs.record().standing().canApply()) {
            return Optional.empty();
        }
        WriteRecord.ResultRecord taken = theirs.record().result();
        Set<BytePath> reset = pathsReset(theirs.record());
        Delta rest = theirs.withScratch(() -> earlier.mergeWithoutConflictsInto(copy, reset, theirs));
        locked.write(
                Part.UNMERGED,
                new ResultChanges(Delta.between(
                                rest.before().only(rest.reach()), rest.after().only(rest.reach())))
                        .asOneSnapshot());
        if (!earlier.jobId.equals(jobId)) {
            List<String> included = Stream.concat(taken.absorbed().stream(), Stream.of(earlier.jobId))
                    .toList();
            WriteRecord record = locked.record();
            moveTo(
                    Stage.HELD,
                    record.withCopy(
                            record.result().withDoubtful(taken.doubtful()).withAbsorbed(included)),
                    locked);
        }
        if (rest.files().isEmpty()) {
            return Optional.empty();
        }
        Path patch = locked.patch("unmerged");
        TreeDiff.of(rest.only(name -> !reset.contains(name)), locked.lockedStore(), git, limits, Git.TIMEOUT)
                .writePatch(patch, false);
        DiffPage page = PatchFile.page(
                patch, Workspace.of(locked.record()).root(), 0, Unmerged.MOST_BYTES, Redaction.KEYS_ONLY);
        return Optional.of(new Unmerged(
                rest.files().stream().map(BytePath::text).toList(),
                page.diff(),
                page.next() != null,
                !reset.isEmpty()));
    }

    /** Leaves out more and more paths until the remainder merges. Returns the changes that it left out. */
    private Delta mergeWithoutConflictsInto(Path copy, Set<BytePath> skipped, LockedFolder locked) throws IOException {
        ResultChanges changes = changes();
        Set<BytePath> rest = new HashSet<>(skipped);
        while (true) {
            Set<BytePath> conflicts = mergeInto(copy, changes.reversed().only(name -> !name.isWithin(rest)), locked)
                    .keySet();
            if (conflicts.isEmpty()) {
                return changes.delta().only(name -> name.isWithin(rest));
            }
            if (!rest.addAll(conflicts)) {
                throw new IOException("the earlier result can't be merged into the copy");
            }
        }
    }

    /** Returns the conflicts, and writes only if there are none. */
    private Map<BytePath, PathReason> mergeInto(Path copy, Delta reversed, LockedFolder locked) throws IOException {
        Landing landing = new Landing(copy, reversed, ResultChanges.NONE.delta(), locked, git, limits, () -> {});
        if (landing.conflicts().isEmpty()) {
            landing.prepare();
            landing.write();
        }
        return landing.conflicts();
    }

    /**
     * Discards the earlier results that this one was built on. Landing one of them afterwards would bring back whatever
     * this job removed from it.
     */
    private static void discardIncludedResults(WriteRecord record, LockedStore store) throws IOException {
        for (String included : record.result().absorbed()) {
            LockedFolder earlier = store.folderOf(included);
            if (earlier.has(Part.RESULT) && earlier.record().stage() == Stage.HELD) {
                moveTo(Stage.DISCARDED, earlier.record(), earlier);
            }
        }
    }

    private ResultChanges changes() throws IOException {
        return ResultChanges.of(folder.read(Part.RESULT));
    }

    /**
     * Stores the changes twice: as the result that lands, and as the pair of snapshots from which a diff is made. The
     * files' contents must be in the workspace's store already.
     */
    private static void store(ResultChanges changes, LockedFolder locked) throws IOException {
        locked.write(Part.RESULT, changes.asOneSnapshot());
        changes.asChanges().write(locked);
    }

    private static Set<BytePath> pathsReset(WriteRecord record) throws IOException {
        return record.result().doubtful().stream().map(BytePath::new).collect(Collectors.toSet());
    }

    private static Optional<WorkspaceReport> conflictIn(Map<BytePath, PathReason> paths) {
        List<WorkspaceReport.Item> items = paths.entrySet().stream()
                .map(path -> new WorkspaceReport.Item(
                        WorkspaceReport.Action.CONFLICT, path.getKey().text(), path.getValue()))
                .toList();
        return items.isEmpty()
                ? Optional.empty()
                : Optional.of(WorkspaceReport.of(Operation.APPLY, new WorkspaceReport.Conflict())
                        .withItems(items));
    }

    private static Path existingRoot(WriteRecord record) throws IOException {
        Path root = Workspace.of(record).root();
        Restorer.requireRealParent(Restorer.DRAFT.in(root));
        if (!Files.isDirectory(root)) {
            throw new IOException("its workspace " + root + " is gone. If you moved it, move it back first");
        }
        return root;
    }
}
