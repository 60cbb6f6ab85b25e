package dev.agentbridge.workspace.copy;

import dev.agentbridge.model.PathReason;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.ResultChanges;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.undo.Merger;
import dev.agentbridge.workspace.undo.Restoration;
import dev.agentbridge.workspace.undo.Restorer;
import dev.agentbridge.workspace.undo.Undoer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One merge of a result into files on disk, in the workspace or in a copy. The merge is worked out in full before
 * anything is written. {@link LockedResult} tracks the result's stage, and this class does not.
 */
final class Landing {
    private final Delta reversed;
    private final Snapshot found;
    private final Restoration restoration;
    private final Restorer restorer;
    private final Git git;

    /**
     * Works out the merge. It reuses the code for undo, because undoing the reversed changes makes the original ones.
     *
     * @param reversed the changes to make, with before and after swapped
     * @param written what an earlier landing was going to write when it was cut off
     */
    Landing(Path root, Delta reversed, Snapshot written, Merger merger, LockedFolder folder, ResultTools tools)
            throws IOException {
        this.reversed = reversed;
        this.git = tools.git();
        found = Undoer.look(root, reversed, reversed, folder, tools.limits(), false);
        restoration = Restoration.of(reversed, found, written, Set.of(), merger);
        restorer = new Restorer(root, folder, found, tools.beforeEachStep());
        restorer.findObstacles(restoration);
        // An undo may leave a path out and do the rest, but a landing leaves nothing out unasked.
        restoration
                .left
                .keySet()
                .forEach(name -> restoration.conflicts.put(name, PathReason.of(PathReason.Kind.EDITED_SINCE)));
    }

    /** Adds the files that a program has open to the conflicts. No program runs in a copy while we write there. */
    void findFilesInUse() {
        restorer.findFilesInUse(restoration);
    }

    /** The paths that stand in the way. Nothing may be written unless this is empty. */
    Map<BytePath, PathReason> conflicts() {
        return restoration.conflicts;
    }

    /** The files that get conflict markers. */
    Set<BytePath> marked() {
        return restoration.marked;
    }

    /** The paths of the result that this landing covers, whether or not they have to be written. */
    Set<BytePath> covered() {
        return reversed.changed();
    }

    Snapshot found() {
        return found;
    }

    /** How this landing changes the files. */
    Delta changes() {
        Snapshot before = found.only(reversed.reach());
        return Delta.between(before, restoration.result().over(before.without(restoration.touched())));
    }

    /** Returns this landing's changes together with {@code earlier}, which earlier landings of the same result wrote. */
    Delta changesWith(Delta earlier) {
        Delta own = changes();
        Set<BytePath> untouched = new HashSet<>(earlier.changed());
        untouched.removeAll(restoration.touched());
        // A path that is still as an earlier landing left it goes back to what that landing found.
        Set<BytePath> fromEarlier = earlier.changed().stream()
                .filter(name -> untouched.contains(name)
                        || Entry.same(found.get(name), earlier.after().get(name))
                        || isHalfReplaced(name, earlier))
                .collect(Collectors.toSet());
        Snapshot folders = earlier.after().only(earlier.reach()).without(earlier.changed());
        return Delta.between(
                earlier.before()
                        .only(fromEarlier)
                        .over(own.before().without(fromEarlier))
                        .over(folders),
                earlier.after()
                        .only(untouched)
                        .over(own.after().without(untouched))
                        .over(folders));
    }

    /** A file and a folder change places in two steps, and a kill between those leaves nothing at the path. */
    private boolean isHalfReplaced(BytePath name, Delta earlier) {
        return found.get(name) == null
                && earlier.before().isDirectory(name) != earlier.after().isDirectory(name);
    }

    /** Returns a hash of the files that this landing leaves at its paths. */
    String digest() {
        Delta own = changes();
        return new ResultChanges(Delta.between(Snapshot.EMPTY, own.after().only(reversed.files()))).digest();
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
