package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Hold;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.model.WorkspaceReport.Operation;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.store.WriteRecord.OpenedRecord;
import dev.agentbridge.store.WriteRecord.ResultRecord;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.LockedStore;
import dev.agentbridge.workspace.history.ResultChanges;
import dev.agentbridge.workspace.history.TreeDiff;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What an isolated job changed in its copy, from its first record until it has landed or is discarded.
 *
 * <p>The result is stored beside the workspace's own snapshots, so it outlives both the copy and the server.
 * {@link LockedResult} describes its stages, and makes every change to what is stored.
 *
 * <p>An instance keeps no state of its own, so any number of them may stand for one result, in any number of servers.
 */
public final class IsolatedResult {
    private static final Logger LOG = LoggerFactory.getLogger(IsolatedResult.class);
    private static final Duration LONGEST_DIFF = Duration.ofMinutes(30);

    private final String jobId;
    private final WriteFolder folder;
    private final ResultTools tools;

    IsolatedResult(String jobId, WriteFolder folder, ResultTools tools) {
        this.jobId = jobId;
        this.folder = folder;
        this.tools = tools;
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

    /** Like {@link #standing}, but for a result that a later one has replaced, it says where that one is. */
    public Changes.Standing fate() {
        try {
            return Foundation.fateOf(folder);
        } catch (IOException prunedOrDamaged) {
            return Changes.Standing.EXPIRED;
        }
    }

    /** True if the job changed no file beyond the result that it was built on, if any. */
    public boolean addsNothing() {
        return !standing().canApply()
                || ifApplicable(locked -> stored(locked)
                        .restBeyond(Foundation.of(locked))
                        .delta()
                        .filesAndMoves()
                        .isEmpty());
    }

    /** Returns the paths in which the held result has earlier work that did not merge into its copy, and was not made again. */
    public List<String> unmergedPaths() {
        return ifApplicable(
                locked -> stored(locked).unmerged().stream().map(BytePath::text).toList());
    }

    /** Two held results with the same digest leave the same files. */
    public String digest() {
        return ifApplicable(locked -> stored(locked).whole().digest());
    }

    /** Drops this held result in favour of a later job's, which must include all of it. */
    public void giveWayTo(String laterJob) {
        ifApplicable(locked -> {
            stored(locked).giveWayTo(laterJob);
            return laterJob;
        });
    }

    /** Counts a held result as used just now, which gives it the whole time until it expires. */
    public void renew() {
        ifApplicable(locked -> stored(locked).update(unchanged -> unchanged));
    }

    /** Brings the changes that were stored with the job up to date with all that has happened to its result since. */
    public Changes asItStands(Changes stored, boolean jobFailedCheck) {
        try {
            if (!stored.recorded() && folder.record().result().revision() == null && !folder.isRunning()) {
                saveWhatAKilledJobLeft();
            }
            WriteRecord record = folder.record();
            ResultRecord result = record.result();
            Changes changes =
                    result.revision() == null ? stored : result.revision().over(stored);
            List<String> notes = new ArrayList<>(changes.notes());
            Optional.ofNullable(result.laterCheck()).ifPresent(notes::add);
            notes.addAll(result.allLandingNotes());
            return changes.withNotes(notes.stream().distinct().toList())
                    .withStanding(record.standing())
                    .withBranches(result.allBranches())
                    .withHold(record.standing().canApply() ? hold(record, jobFailedCheck) : null);
        } catch (IOException prunedOrDamaged) {
            return stored.withStanding(Changes.Standing.EXPIRED);
        }
    }

    /** The paths that the request would land, from the top of the workspace. */
    public List<String> pathsChosenBy(ApplyRequest request) {
        return filesChosenBy(request).stream().map(BytePath::text).toList();
    }

    Set<BytePath> filesChosenBy(ApplyRequest request) {
        return ifApplicable(locked -> {
            WaitingChanges waiting = new WaitingChanges(jobId, locked, tools);
            return waiting.all().delta().only(waiting.chosenBy(request)).filesAndMoves();
        });
    }

    /** Release 0.2.0 stored a job's own failed check only in the job's status, so a landing takes it over from there. */
    public void adoptJobsFailedCheck() {
        ifApplicable(locked -> stored(locked)
                .update(result -> result.standsAsItsJobLeftIt() ? result.withApplyFailedCheck(true) : result));
    }

    /** True if the check failed when it last ran on the whole result, which has not been edited since. */
    public boolean hasFailedCheck() {
        return ifApplicable(locked -> locked.record().result().applyFailedCheck());
    }

    /** Notes that the check has failed on the whole result, as merged with the workspace. */
    public void noteFailedCheck() {
        ifApplicable(locked -> stored(locked)
                .update(result -> result.withApplyFailedCheck(true).withPassedOn(null)));
    }

    /** Notes that the check could not tell whether the result passes, so that its receipt offers a forced apply. */
    public void noteUnchecked() {
        ifApplicable(locked -> stored(locked).update(result -> result.withObstacle(Hold.Reason.UNCHECKED)));
    }

    /** Has the job's receipt say how its check went at a later landing, since that outdates the job's own run of it. */
    public void noteLaterCheck(String sentence) {
        try {
            folder.change(locked -> stored(locked).update(result -> result.withLaterCheck(sentence)));
        } catch (IOException e) {
            LOG.warn("The receipt of job {} could not be brought up to date: {}", jobId, IoErrors.describe(e));
        }
    }

    /**
     * Works out what the request would land, and notes what stands in the way.
     *
     * @param title the message of the commit, if a branch is asked for
     * @throws Refusal if the result is no longer waiting to land or can't be read, or if the request names a path or a
     *     branch that it can't have
     */
    public Prospect prospect(ApplyRequest request, String title) {
        return ifApplicable(locked -> {
            Prospect prospect = new LandingPlan(jobId, request, locked, tools).prospect(title);
            Hold.Reason obstacle = prospect.reasonToHold();
            if (request.isWhole() || obstacle == Hold.Reason.BUSY_WORKSPACE) {
                stored(locked).update(result -> result.withObstacle(obstacle));
            }
            return prospect;
        });
    }

    /**
     * Lands what the prospect foresaw, or nothing. The caller must be the workspace's only writer. The report says
     * {@link WorkspaceReport.Overtaken} if the files or the result have changed since, so that a new prospect is needed.
     */
    public WorkspaceReport land(Prospect prospect) {
        return prospect.obstacle() != null
                ? prospect.obstacle()
                : ifApplicable(locked -> new LandingWriter(jobId, locked, tools).land(prospect));
    }

    /**
     * Handles an undo or a redo of a result that has not landed in full. The only such request that can succeed is the
     * undo of the part that has landed, which is then held again.
     */
    public WorkspaceReport takeBack(LockedFolder locked, UndoRequest request) throws IOException {
        WriteRecord record = locked.record();
        if (record.standing() == Changes.Standing.ON_BRANCH) {
            throw new Refusal("Job " + jobId + " changed none of your files. To drop its work, use git to delete "
                    + branchesOf(record) + ".");
        }
        if (record.standing() != Changes.Standing.PARTLY_LANDED || request.redo()) {
            throw new Refusal("Job " + jobId + " worked in a private copy and has not landed, so there is nothing to "
                    + request.operation().verb() + "." + (record.standing().canApply() ? " Apply or discard it." : ""));
        }
        return new LandingWriter(jobId, locked, tools).takeBack(request);
    }

    /**
     * Drops all that still waits to land. A part that a person has landed stays, and can be undone.
     *
     * @throws Refusal unless the result is held
     */
    public WorkspaceReport discard() {
        return ifApplicable(locked -> {
            if (stored(locked).isCutOff()) {
                throw new Refusal("A part of job " + jobId + " has landed. Undo it first, or apply the rest.");
            }
            boolean isRest = stored(locked).standing() == Changes.Standing.PARTLY_LANDED;
            int files = isRest ? stored(locked).rest().delta().files().size() : 0;
            return WorkspaceReport.of(Operation.DISCARD, new WorkspaceReport.Done(files))
                    .withNotes(stored(locked).discard());
        });
    }

    /** Writes what has not landed as a patch for {@code git apply}. Returns false if there is none to write. */
    public boolean writePatchIfWaiting(Path patch) throws IOException {
        Changes.Standing standing = folder.record().standing();
        if (!(standing.canApply() || standing == Changes.Standing.UNKNOWN) || !folder.has(Part.RESULT)) {
            return false;
        }
        Delta waiting = folder.locked(
                locked -> new WaitingChanges(jobId, locked, tools).all().delta());
        if (waiting.files().isEmpty()) {
            return false;
        }
        PrivateFiles.createDirectories(Objects.requireNonNull(patch.getParent()));
        folder.locked(locked -> TreeDiff.of(waiting, locked.lockedStore(), tools.git(), tools.limits(), LONGEST_DIFF))
                .writePatch(patch, true);
        return true;
    }

    /**
     * Returns a patch of the agent's commits that don't land. Returns empty if there are
     * none, or if the result was discarded.
     */
    public Optional<Path> sideCommits() throws IOException {
        return folder.setAside().toFile().length() > 0 && folder.record().standing() != Changes.Standing.DISCARDED
                ? Optional.of(folder.setAside())
                : Optional.empty();
    }

    WriteFolder folder() {
        return folder;
    }

    /** Which of the workspace's copies the result was made in. */
    int copyNumber() throws IOException {
        return folder.record().result().number();
    }

    /** Marks the result as that of a running job, which keeps it from being pruned however long the machine sleeps. */
    FileMutex claim() throws IOException {
        return folder.claim().orElseThrow(() -> new IOException("the job is being recorded already"));
    }

    /**
     * Writes the result's first record, unless there is one, and merges an earlier result into the freshly filled copy.
     *
     * @param earlier the result that the job continues, which is this same result when the job makes another attempt
     * @param asFoundation true if that result is the job's {@link Foundation}, and so is merged even from a branch
     */
    Optional<Unmerged> begin(
            Workspace workspace,
            CopyFiles copy,
            LockedStore copysStore,
            @Nullable IsolatedResult earlier,
            boolean asFoundation)
            throws IOException {
        Path tree = copy.tree(workspace.root());
        return folder.locked(locked -> {
            // Both results belong to one workspace, so one lock covers them.
            LockedFolder theirs = earlier == null ? null : locked.lockedStore().folderOf(earlier.jobId);
            if (earlier != null && theirs != null && stored(theirs).isWaiting()) {
                EarlierResult.requireNoMarkers(earlier.jobId, theirs);
            }
            if (!locked.has(Part.RESULT)) {
                stored(locked)
                        .create(
                                workspace.started(
                                        jobId,
                                        GitDoubts.headsAtFill(workspace, tree, copysStore.latest(), tools.git())),
                                copy);
            }
            if (earlier == null
                    || theirs == null
                    || !(stored(theirs).isWaiting()
                            || (asFoundation && earlier.fate() == Changes.Standing.ON_BRANCH))) {
                return Optional.empty();
            }
            Optional<Unmerged> unmerged =
                    EarlierResult.mergeInto(tree, earlier.jobId, theirs, locked, asFoundation, tools);
            // If part of another task's result didn't merge, we can't tell whether the agent will make that part
            // again. So that result doesn't count as included, and stays held when this one lands.
            if (!earlier.jobId.equals(jobId) && !(asFoundation && unmerged.isPresent())) {
                stored(locked).include(earlier.jobId, stored(theirs));
            }
            return unmerged;
        });
    }

    ResultSaver saver() {
        return new ResultSaver(this, tools);
    }

    /** Notes how the job's own check ended, on the result as it was last stored. */
    void noteOwnCheck(boolean passed) throws IOException {
        folder.change(locked -> {
            // The check has not seen what is missing from the copy.
            String state = passed && stored(locked).unmerged().isEmpty() ? LandingPlan.checkedState(locked) : null;
            stored(locked).update(result -> result.withPassedOn(state).withApplyFailedCheck(!passed));
        });
    }

    /** See {@link ResultSaver#saveIfStillInCopy}. */
    void saveIfStillInCopy() throws IOException {
        saver().saveIfStillInCopy();
    }

    /** Like {@link #saveIfStillInCopy}, but a copy that can't be read leaves the result as it was last stored. */
    void refreshResult() {
        try {
            saveIfStillInCopy();
        } catch (IOException e) {
            LOG.warn("The result of job {} could not be read from its copy: {}", jobId, IoErrors.describe(e));
        }
    }

    /**
     * Stores what a person has edited in the open folder, and in those of the results that this one was built on. It
     * refuses if that can't be read, so that no edit is left behind.
     */
    public void takeEdits() {
        try {
            takeOwnEdits();
            for (String earlier : folder.record().result().absorbed()) {
                WriteFolder theirs = folder.store().folderOf(earlier);
                if (theirs.has(Part.RESULT)) {
                    new IsolatedResult(earlier, theirs, tools).takeOwnEdits();
                }
            }
        } catch (IOException e) {
            throw unusable(jobId, e);
        }
    }

    private void takeOwnEdits() throws IOException {
        if (openAt().isPresent()) {
            saveIfStillInCopy();
        }
    }

    /** Returns the folder in which a person has opened the result, unless they have deleted it. */
    Optional<Path> openAt() throws IOException {
        return Optional.ofNullable(folder.record().result().opened())
                .map(opened -> Path.of(opened.folder()))
                .filter(Files::isDirectory);
    }

    /**
     * Writes the result into a freshly filled copy that is kept for a person. Call {@link #noteOpened} afterwards.
     *
     * @return the files that have conflict markers there
     */
    List<String> openIn(Relocation places) {
        return ifApplicable(locked -> {
            List<String> marked = new OpenedResult(jobId, locked, tools).writeInto(places.copy());
            addInstalledFiles(places, locked);
            return marked;
        });
    }

    void noteOpened(int number, Path tree, List<String> marked) {
        ifApplicable(locked -> new OpenedResult(jobId, locked, tools).noteOpened(number, tree, marked));
    }

    /** Lists the files in the open folder that have conflict markers. */
    List<String> markedInOpenFolder() throws IOException {
        OpenedRecord opened = folder.record().result().opened();
        return opened == null ? List.of() : OpenedResult.stillMarked(opened, jobId);
    }

    /**
     * Forgets the earlier changes that didn't merge, because the agent has dealt with them. From now on the result is
     * only what the copy holds.
     */
    void dropUnmerged() throws IOException {
        folder.change(locked -> locked.delete(Part.UNMERGED));
    }

    void finishIfEmpty() throws IOException {
        folder.change(locked -> stored(locked).finishIfEmpty());
    }

    /** Keeps what the job installed in these ignored folders of its copy. Returns false if that is too large to keep. */
    boolean keepInstalledFiles(Path copy, Collection<BytePath> ignoredFolders) throws IOException {
        Instant begun = Objects.requireNonNull(folder.record().result().begunAt());
        return new InstalledFiles(folder).takeFrom(copy, ignoredFolders, begun);
    }

    /**
     * Makes a freshly filled copy hold what the prospect would land, for a check to run on. Returns false if that no
     * longer merges, because the workspace has changed since.
     */
    boolean putInto(Relocation places, Prospect prospect) throws IOException {
        Path copy = places.copy();
        return folder.locked(locked -> locked.withScratch(() -> {
            if (prospect.commit() != null) {
                tools.git().inRepository(copy, copy).run("reset", "--quiet", "--hard", prospect.commit(), "--");
            } else {
                Landing landing = new LandingPlan(jobId, prospect.request(), locked, tools).mergeInto(copy);
                if (!landing.conflicts().isEmpty()) {
                    return false;
                }
                landing.prepare();
                landing.write();
            }
            addInstalledFiles(places, locked);
            return true;
        }));
    }

    /** Refuses unless the result is waiting to land, and says what has become of it. */
    void requireWaiting() throws IOException {
        WriteRecord record = folder.record();
        if (!record.standing().canApply()) {
            throw new Refusal("The result of job " + jobId
                    + switch (record.standing()) {
                        case DISCARDED ->
                            " has been discarded"
                                    + (record.result().replacedBy() == null
                                            ? "."
                                            : ", since job " + record.result().replacedBy() + " includes it.");
                        case ON_BRANCH -> " is on " + branchesOf(record) + ". Merge it with git.";
                        case UNDONE, PARTLY_UNDONE -> " has landed and was undone. Redo puts it back.";
                        case UNKNOWN -> " was stored by a later release. Update agent-bridge to use it.";
                        default -> " has landed already.";
                    });
        }
    }

    static Refusal unusable(String jobId, IOException cause) {
        return new Refusal("The result of job " + jobId + " can't be used: " + IoErrors.describe(cause) + ".");
    }

    /** Every list of jobs comes here, so a copy that can't be read is not worth a warning. */
    private void saveWhatAKilledJobLeft() {
        try {
            saveIfStillInCopy();
        } catch (IOException | Refusal e) {
            LOG.debug("The result of job {} could not be read from its copy", jobId, e);
        }
    }

    private Hold hold(WriteRecord record, boolean jobFailedCheck) throws IOException {
        ResultRecord result = record.result();
        boolean begun = record.standing() == Changes.Standing.PARTLY_LANDED;
        List<BytePath> landed =
                begun ? ResultChanges.read(folder, Part.LANDED).delta().files() : List.of();
        return new Hold(
                Objects.requireNonNullElse(result.obstacle(), Hold.Reason.NONE),
                result.applyFailedCheck() || (jobFailedCheck && result.standsAsItsJobLeftIt()),
                folder.lastUsed().plus(Hold.KEPT),
                landed.stream().map(BytePath::text).toList(),
                begun && !result.inParts(),
                result.opened() == null ? null : openAt().orElse(null));
    }

    private static String branchesOf(WriteRecord record) throws IOException {
        return "the branch " + String.join(" and the branch ", record.result().allBranches());
    }

    private void addInstalledFiles(Relocation places, LockedFolder locked) throws IOException {
        ResultRecord result = locked.record().result();
        if (result.begunAt() != null) {
            Path madeIn = CopyFiles.of(
                            places.original(),
                            result.number(),
                            tools.environment().stateDirectory())
                    .tree(places.original());
            new InstalledFiles(locked).addTo(places, madeIn, result.begunAt());
        }
    }

    /**
     * Runs the task under the store's lock if the result is waiting to land, and refuses otherwise. A result is waiting
     * while it is held, or while only a part of it has landed.
     */
    private <T> T ifApplicable(IOFunction<LockedFolder, T> task) {
        try {
            return folder.locked(locked -> {
                requireWaiting();
                return locked.withScratch(() -> task.apply(locked));
            });
        } catch (IOException e) {
            throw unusable(jobId, e);
        }
    }

    private LockedResult stored(LockedFolder locked) {
        return new LockedResult(locked, tools);
    }
}
