package dev.agentbridge.workspace.copy;

import dev.agentbridge.model.PathReason;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.undo.Merger;
import dev.agentbridge.workspace.undo.Restoration;
import dev.agentbridge.workspace.undo.Restorer;
import dev.agentbridge.workspace.undo.Undoer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * One merge of a result into files on disk, in the workspace or in a copy. The merge is worked out in full before
 * anything is written. {@link IsolatedResult} tracks the result's stage, and this class does not.
 */
final class Landing {
    private final Delta reversed;
    private final Delta cutOff;
    private final Snapshot found;
    private final Restoration restoration;
    private final Restorer restorer;
    private final Git git;

    /**
     * Works out the merge.
     *
     * @param reversed the result's changes, as {@link ResultChanges#reversed} gives them
     * @param cutOff what an earlier landing was going to write when it was cut off
     */
    Landing(
            Path root,
            Delta reversed,
            Delta cutOff,
            LockedFolder folder,
            Git git,
            SnapshotLimits limits,
            Runnable beforeEachStep)
            throws IOException {
        this.reversed = reversed;
        this.cutOff = cutOff;
        this.git = git;
        found = Undoer.look(root, reversed, reversed, folder, limits, false);
        restoration = Restoration.of(reversed, found, cutOff.after(), Set.of(), new Merger(git, folder));
        restorer = new Restorer(root, folder, found, beforeEachStep);
        restorer.findObstacles(restoration);
        // An undo may leave a path out and do the rest, but a result lands whole or not at all.
        restoration
                .left
                .keySet()
                .forEach(name -> restoration.conflicts.put(name, PathReason.of(PathReason.Kind.EDITED_SINCE)));
    }

    /** The paths that stand in the way. Nothing may be written unless this is empty. */
    Map<BytePath, PathReason> conflicts() {
        return restoration.conflicts;
    }

    /** How the files will differ once this landing, and any earlier one that was cut off, is complete. */
    Delta changes() {
        Set<BytePath> earlier = new HashSet<>(cutOff.changed());
        earlier.removeAll(restoration.touched());
        Snapshot before = found.only(reversed.reach()).without(earlier);
        return Delta.between(
                cutOff.before().only(earlier).over(before),
                restoration.result().over(cutOff.after().only(earlier)).over(before.without(restoration.touched())));
    }

    Heads headsOf(Workspace workspace) throws IOException {
        return Heads.in(workspace, found, git);
    }

    /** Checks that every byte to be written can be read from the store. It touches no file of the user's. */
    void prepare() throws IOException {
        restorer.prepare(restoration, git);
    }

    /** Call {@link #prepare} first. */
    void write() throws IOException {
        restorer.apply(restoration);
    }
}
