package dev.agentbridge.workspace.copy;

import dev.agentbridge.model.Changes;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.ResultChanges;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.IOFunction;

/**
 * The result of another task that a result was built on, as with {@code queue add --after}. The later result includes
 * its foundation, so that it can land by itself. But the foundation may land first, or be on a branch. Only what the
 * later job added is merged then, since its edits to the foundation's own lines would otherwise read as conflicts.
 */
final class Foundation {
    private Foundation() {}

    record Committed(String branch, ResultChanges changes) {}

    /** An earlier job of a chain. Its {@code changes} include those of the jobs before it. */
    private record Layer(WriteFolder job, ResultChanges changes) {}

    /** Notes that the later result is built on this job, whose changes were written into its copy. */
    static void lay(String earlierJob, Delta written, LockedFolder later, LockedResult result) throws IOException {
        new ResultChanges(written).write(later, Part.FOUNDATION);
        result.update(record -> record.withBuiltOn(earlierJob));
    }

    /**
     * Passes an earlier result's foundation on to the job that finishes it. A path is left out if the workspace has
     * got that change meanwhile, or the later result would seem to have taken the change back.
     */
    static void passOn(LockedFolder earlier, Delta written, LockedFolder later, LockedResult result)
            throws IOException {
        String job = earlier.record().result().builtOn();
        if (job != null && !hasLanded(earlier.store().folderOf(job))) {
            Set<BytePath> held =
                    ResultChanges.read(earlier, Part.RESULT).delta().changed();
            ResultChanges still = of(earlier).only(path -> written.changed().contains(path) || !held.contains(path));
            lay(job, still.delta(), later, result);
        }
    }

    /** What the foundation changed in the job's copy. It is empty if the result has no foundation. */
    static ResultChanges of(WriteFolder folder) throws IOException {
        return ResultChanges.read(folder, Part.FOUNDATION);
    }

    /** Returns the part of the foundation that has landed in the workspace, which may be none. */
    static ResultChanges inWorkspace(WriteFolder folder) throws IOException {
        return nearest(folder, Foundation::hasLanded).map(Layer::changes).orElse(ResultChanges.NONE);
    }

    /** Returns the nearest part of the foundation that was committed to a branch, if any was. */
    static Optional<Committed> onBranch(WriteFolder folder) throws IOException {
        Layer layer = nearest(folder, Foundation::isOnOneBranch).orElse(null);
        return layer == null
                ? Optional.empty()
                : Optional.of(new Committed(
                        layer.job().record().result().allBranches().get(0), layer.changes()));
    }

    /** Returns where a result's changes are now. If a later result has taken its place, that one decides. */
    static Changes.Standing fateOf(WriteFolder folder) throws IOException {
        WriteRecord record = folder.record();
        String later = record.result().replacedBy();
        if (later == null) {
            return record.standing();
        }
        WriteFolder theirs = folder.store().folderOf(later);
        return theirs.isKept() ? fateOf(theirs) : Changes.Standing.EXPIRED;
    }

    private static boolean hasLanded(WriteFolder folder) throws IOException {
        return folder.isKept() && fateOf(folder) == Changes.Standing.MADE;
    }

    private static boolean isOnOneBranch(WriteFolder folder) throws IOException {
        WriteRecord record = folder.record();
        return record.standing() == Changes.Standing.ON_BRANCH
                && record.result().allBranches().size() == 1;
    }

    /**
     * Goes down from the result's foundation to the foundation of that, and so on, until one is wanted. Each is found by
     * taking one job's own changes out of the one above it. The earlier jobs' stored foundations would not do, since they
     * are relative to the workspace as those jobs found it, and a part of the chain may have landed since.
     */
    private static Optional<Layer> nearest(WriteFolder folder, IOFunction<WriteFolder, Boolean> isWanted)
            throws IOException {
        ResultChanges changes = null;
        WriteFolder later = folder;
        for (String job = later.record().result().builtOn();
                job != null && folder.store().folderOf(job).isKept();
                job = later.record().result().builtOn()) {
            changes = changes == null
                    ? of(folder)
                    : takenOut(LockedResult.wholeIn(later).after(of(later)).delta(), changes.delta());
            later = folder.store().folderOf(job);
            if (isWanted.apply(later)) {
                return Optional.of(new Layer(later, changes));
            }
            Changes.Standing standing = later.record().standing();
            // A result that has landed is no longer stored whole, so nothing below it can be worked out.
            if (!standing.canApply()
                    && standing != Changes.Standing.DISCARDED
                    && standing != Changes.Standing.ON_BRANCH) {
                break;
            }
        }
        return Optional.empty();
    }

    /** Returns what is left of these changes if their last part, {@code own}, is taken back. */
    private static ResultChanges takenOut(Delta own, Delta all) {
        return new ResultChanges(Delta.between(
                all.before()
                        .only(all.changed())
                        .over(own.after().only(own.changed()).without(all.changed())),
                own.before()
                        .only(own.changed())
                        .over(all.after().only(all.changed()).without(own.changed()))));
    }
}
