package dev.agentbridge.workspace.copy;

import dev.agentbridge.model.Changes;
import dev.agentbridge.store.RevisionRecord;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.store.WriteRecord.ResultRecord;
import dev.agentbridge.store.WriteRecord.Stage;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.ChangeList;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.LockedStore;
import dev.agentbridge.workspace.history.ResultChanges;
import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.history.TreeDiff;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A stored result while its store's lock is held. Its state is the {@link Stage} in its record, and only this class
 * changes that stage:
 *
 * <pre>
 *            create          startLanding      finishLanding, or the rest is dropped
 *   (none) ----------&gt; HELD ------------&gt; LANDING ------------&gt; FINISHED
 *                      | | | &lt;-----------                          ^
 *                      | | |   holdAgain                           |
 *                      | | +------------- finishIfEmpty -----------+
 *                      | +---- finishOnBranch ----&gt; BRANCHED
 *                      +---- discard, or a later result that includes it lands ----&gt; DISCARDED
 * </pre>
 *
 * <p>A result stays at {@code LANDING} if a person lands only a part, or if its server dies or its disk fails while it
 * is being written. From {@code FINISHED} on it is a write like any other, which undo and redo can work on.
 */
final class LockedResult {
    private final LockedFolder folder;
    private final ResultTools tools;

    LockedResult(LockedFolder folder, ResultTools tools) {
        this.folder = folder;
        this.tools = tools;
    }

    ResultRecord record() throws IOException {
        return folder.record().result();
    }

    Changes.Standing standing() throws IOException {
        return folder.record().standing();
    }

    /** True while the result is held, or only a part of it has landed. */
    boolean isWaiting() throws IOException {
        return folder.has(Part.RESULT) && standing().canApply();
    }

    /** True if a landing stopped half way, so that nobody chose which files are in the workspace. */
    boolean isCutOff() throws IOException {
        return standing() == Changes.Standing.PARTLY_LANDED && !record().inParts();
    }

    /** Returns all of the result, including any part that has landed. For a result that was discarded or went to a branch,
     * that is read from its diff. */
    ResultChanges whole() throws IOException {
        return wholeIn(folder);
    }

    static ResultChanges wholeIn(WriteFolder folder) throws IOException {
        Changes.Standing standing = folder.record().standing();
        return !folder.has(Part.RESULT)
                        && (standing == Changes.Standing.ON_BRANCH || standing == Changes.Standing.DISCARDED)
                ? new ResultChanges(StoredChanges.read(folder).delta())
                : ResultChanges.read(folder, Part.RESULT);
    }

    /** The files that a person has landed while the rest stayed held. */
    ResultChanges landed() throws IOException {
        return ResultChanges.read(folder, Part.LANDED);
    }

    /** The part of the result that has yet to land. */
    ResultChanges rest() throws IOException {
        return standing() == Changes.Standing.PARTLY_LANDED ? whole().after(landed()) : whole();
    }

    /** Like {@link #rest}, but without these changes of its {@link Foundation}, which the target has already. */
    ResultChanges restBeyond(ResultChanges foundation) throws IOException {
        if (foundation.delta().changed().isEmpty()) {
            return rest();
        }
        Set<BytePath> landed = landed().delta().changed();
        return rest().after(foundation.only(path -> !landed.contains(path)));
    }

    /** The files in which the result has earlier work that is not in the job's copy, since it did not merge there. */
    List<BytePath> unmerged() throws IOException {
        Delta unmerged = ResultChanges.read(folder, Part.UNMERGED).delta();
        Delta whole = whole().delta();
        return unmerged.files().stream()
                .filter(path -> Objects.equals(
                                whole.before().content(path), unmerged.before().content(path))
                        && Objects.equals(
                                whole.after().content(path), unmerged.after().content(path)))
                .toList();
    }

    /** Adds a sentence to the job's receipt. */
    void note(String sentence) throws IOException {
        update(result -> result.withLandingNotes(Stream.concat(result.allLandingNotes().stream(), Stream.of(sentence))
                .distinct()
                .toList()));
    }

    /** Stores an empty result for a job that is about to start in this copy. */
    void create(WriteRecord started, CopyFiles copy) throws IOException {
        folder.lockedStore().create();
        store(ResultChanges.NONE);
        folder.save(started.withStage(Stage.HELD)
                .withCopy(ResultRecord.begun(
                        copy.number(), copy.requireRecord().fingerprint(), folder.writtenAt(Part.RESULT))));
    }

    /** Changes what the record says about the result, apart from its stage. Returns that as it is now stored. */
    ResultRecord update(UnaryOperator<ResultRecord> change) throws IOException {
        WriteRecord record = folder.record();
        ResultRecord changed = change.apply(record.result());
        folder.save(record.withCopy(changed));
        return changed;
    }

    /** Notes that this result includes an earlier job's, and all that that one included. They are dropped when this lands. */
    void include(String earlierJob, LockedResult earlier) throws IOException {
        ResultRecord taken = earlier.record();
        List<String> included =
                Stream.concat(taken.absorbed().stream(), Stream.of(earlierJob)).toList();
        Map<String, String> digests = new HashMap<>(taken.absorbedDigests());
        digests.put(earlierJob, earlier.rest().digest());
        update(result ->
                result.withDoubtful(taken.doubtful()).withAbsorbed(included).withAbsorbedAs(digests));
    }

    /** Copies the contents of these changes from a copy's store. Call this before the changes are stored. */
    void takeObjects(Delta changes, LockedStore copysStore) throws IOException {
        folder.objects().addAll(changes.before(), copysStore.objects());
        folder.objects().addAll(changes.after(), copysStore.objects());
    }

    /** Stores a held result twice: as the changes that land, and as the pair of snapshots from which a diff is made. */
    void store(ResultChanges changes) throws IOException {
        changes.write(folder, Part.RESULT);
        changes.asChanges().writeSnapshots(folder);
    }

    /** Replaces the result after its job has ended, together with the list of files that its receipt shows. */
    void revise(ResultChanges changes, List<String> notes) throws IOException {
        if (standing() == Changes.Standing.HELD) {
            store(changes);
        } else {
            changes.write(folder, Part.RESULT);
        }
        listAnew(changes.asChanges(), notes);
    }

    /** Puts changes into the form that a receipt shows. */
    Changes list(StoredChanges changes, List<String> notes) throws IOException {
        Workspace workspace = new Workspace(Workspace.of(folder.record()).root(), null);
        return new ChangeList(folder, tools.git(), tools.limits()).of(changes, Snapshot.EMPTY, workspace, notes);
    }

    /** Call this before the first file is written, so that after a kill the landing can be finished or undone. */
    void startLanding(Delta written) throws IOException {
        update(result -> result.withInParts(false));
        new StoredChanges(written, Set.of(), Set.of()).write(folder);
        moveTo(Stage.LANDING);
    }

    /** Notes that a landing of only these paths is over. */
    void finishPart(Set<BytePath> paths, boolean followsCutOff) throws IOException {
        whole().filesAmong(paths).over(landed(), paths).write(folder, Part.LANDED);
        update(result -> result.withInParts(!followsCutOff));
    }

    /** {@code heads} are those of the workspace now, with which an undo compares later. */
    void finishLanding(Heads heads) throws IOException {
        folder.save(folder.record().withHead(heads.byTop().get(BytePath.ROOT)).withNestedHeads(heads.nested()));
        moveTo(Stage.FINISHED);
        dropIncludedResults();
    }

    /** Notes that all that was still waiting is now on a branch. */
    void finishOnBranch() throws IOException {
        stopWaiting(Stage.BRANCHED);
        // A foundation is another task's result, which a person may still want to land by itself.
        if (record().builtOn() == null) {
            dropIncludedResults();
        }
    }

    /** A result without files leaves the user nothing to decide, so it counts as landed. */
    void finishIfEmpty() throws IOException {
        if (standing() == Changes.Standing.HELD
                && whole().delta().filesAndMoves().isEmpty()) {
            ResultChanges.NONE.asChanges().writeSnapshots(folder);
            moveTo(Stage.FINISHED);
        }
    }

    /** Notes that an undo has taken back the landed files at or below these paths, or all of them if none is given. */
    void holdAgain(Set<BytePath> paths) throws IOException {
        Predicate<BytePath> stays = name -> !paths.isEmpty() && !name.isWithin(paths);
        ResultChanges written = new ResultChanges(StoredChanges.read(folder).delta()).only(stays);
        landed().only(stays).write(folder, Part.LANDED);
        if (written.delta().files().isEmpty() && landed().delta().files().isEmpty()) {
            moveTo(Stage.HELD);
            update(result -> result.withInParts(false).withLandingNotes(null));
            whole().asChanges().writeSnapshots(folder);
        } else {
            written.asChanges().writeSnapshots(folder);
        }
        // What was taken back is held again, so no redo may write it.
        folder.delete(Part.UNDO_FROM);
        folder.delete(Part.UNDO_TO);
    }

    /** Drops all that has not landed. Returns what the person who asked for that must be told, a sentence each. */
    List<String> discard() throws IOException {
        List<String> notes = new ArrayList<>();
        if (standing() == Changes.Standing.PARTLY_LANDED) {
            // From now on the job's diff is only the part that has landed.
            TreeDiff.of(rest().delta(), folder.lockedStore(), tools.git(), tools.limits(), Git.TIMEOUT)
                    .writePatch(folder.discardedRest(), false);
            notes.add("The part that was discarded is in " + folder.discardedRest() + ".");
            note(notes.get(0));
        }
        stopWaiting(Stage.DISCARDED);
        return notes;
    }

    /** Drops all that has not landed, because this later job's result includes it. */
    void giveWayTo(String laterJob) throws IOException {
        discard();
        update(result -> result.withReplacedBy(laterJob));
    }

    /** Ends the wait of all that has not reached the workspace. If a part has, that part becomes the job's write. */
    private void stopWaiting(Stage ifNothingLanded) throws IOException {
        if (standing() == Changes.Standing.HELD) {
            moveTo(ifNothingLanded);
        } else {
            listAnew(StoredChanges.read(folder), List.of("Only this part of the result has landed in the workspace."));
            moveTo(Stage.FINISHED);
        }
    }

    /**
     * Drops the earlier results that this one was built on. Landing one of them afterwards would bring back whatever
     * this job removed from it. One that a person has changed meanwhile holds work that this one lacks, so it stays.
     */
    private void dropIncludedResults() throws IOException {
        for (String included : record().absorbed()) {
            LockedResult earlier = new LockedResult(folder.lockedStore().folderOf(included), tools);
            if (!earlier.isWaiting() || earlier.isCutOff()) {
                continue;
            }
            String taken = record().absorbedDigests().get(included);
            WriteRecord.OpenedRecord opened = earlier.record().opened();
            if (taken != null && !taken.equals(earlier.rest().digest())) {
                note("The result of job " + included
                        + " has changed since this job went on from it, so it stays held.");
                continue;
            }
            earlier.giveWayTo(Objects.requireNonNull(folder.record().jobId()));
            if (opened != null) {
                note("This replaces the result of job " + included + ", so what you edit in " + Path.of(opened.folder())
                        + " no longer lands.");
            }
        }
    }

    private void listAnew(StoredChanges changes, List<String> notes) throws IOException {
        folder.deletePatches();
        RevisionRecord revision = RevisionRecord.of(list(changes, notes));
        update(result -> result.withRevision(revision));
    }

    private void moveTo(Stage next) throws IOException {
        WriteRecord record = folder.record();
        boolean allowed = switch (record.stage()) {
            case HELD ->
                EnumSet.of(Stage.LANDING, Stage.FINISHED, Stage.DISCARDED, Stage.BRANCHED)
                        .contains(next);
            case LANDING ->
                EnumSet.of(Stage.LANDING, Stage.FINISHED, Stage.HELD).contains(next);
            case STARTED, FINISHED, UNDONE, DISCARDED, BRANCHED, UNKNOWN -> false;
        };
        if (!allowed) {
            throw new IllegalStateException("A result can't go from " + record.stage() + " to " + next);
        }
        folder.save(record.withStage(next));
        if (!standing().canApply()) {
            for (Part part : List.of(Part.RESULT, Part.LANDED, Part.BEFORE_OPENING, Part.AS_OPENED)) {
                folder.delete(part);
            }
            new InstalledFiles(folder).delete();
        }
    }
}
