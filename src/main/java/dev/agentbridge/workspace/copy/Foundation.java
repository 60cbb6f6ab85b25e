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
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The result of another task that a result was built on, as with {@code queue add --after}. The later result includes
 * its foundation, so that it can land by itself. But the foundation may land first, or be on a branch. Only what the
 * later job added is merged then, since its edits to the foundation's own lines would otherwise read as conflicts.
 */
final class Foundation {
    private Foundation() {}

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
        if (job != null && !isInWorkspace(earlier)) {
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

    static boolean isInWorkspace(WriteFolder folder) throws IOException {
        Optional<WriteFolder> foundation = folderOf(folder);
        return foundation.isPresent() && fateOf(foundation.get()) == Changes.Standing.MADE;
    }

    /** Returns the branch that the foundation was committed to, if it was. */
    static Optional<String> branchOf(WriteFolder folder) throws IOException {
        Optional<WriteFolder> foundation = folderOf(folder);
        if (foundation.isEmpty() || foundation.get().record().standing() != Changes.Standing.ON_BRANCH) {
            return Optional.empty();
        }
        List<String> branches = foundation.get().record().result().allBranches();
        return branches.size() == 1 ? Optional.of(branches.get(0)) : Optional.empty();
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

    private static Optional<WriteFolder> folderOf(WriteFolder folder) throws IOException {
        return Optional.ofNullable(folder.record().result().builtOn())
                .map(folder.store()::folderOf)
                .filter(WriteFolder::isKept);
    }
}
