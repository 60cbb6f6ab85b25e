package dev.agentbridge.workspace.copy;

import dev.agentbridge.model.Changes;
import dev.agentbridge.store.RevisionRecord;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.store.WriteRecord.OpenedRecord;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.LockedStore;
import dev.agentbridge.workspace.history.ResultChanges;
import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Stores what a copy holds as its job's {@link IsolatedResult}: an agent's work, or a person's edits to an opened result. */
final class ResultSaver {
    private final IsolatedResult isolated;
    private final String jobId;
    private final WriteFolder folder;
    private final ResultTools tools;

    /** The result as it was just stored. Two digests are equal when the results leave the same files. */
    record Saved(Changes changes, String digest) {}

    ResultSaver(IsolatedResult isolated, ResultTools tools) {
        this.isolated = isolated;
        this.jobId = isolated.jobId();
        this.folder = isolated.folder();
        this.tools = tools;
    }

    /** Stores the copy's current changes as the result. A result that is no longer {@code HELD} stays as it is. */
    Saved saveFrom(CopyFiles copy, LockedStore copysStore) throws IOException {
        CopyRecorder.Found found = read(copy, copysStore);
        Delta made = found.changes().delta();
        long fingerprint = copy.requireRecord().fingerprint();
        return folder.locked(locked -> {
            WriteRecord record = locked.record();
            ResultChanges whole = found.changes().over(ResultChanges.read(locked, Part.UNMERGED));
            // A path that an earlier attempt or job reset stays on the list until the agent has changed it again.
            Set<BytePath> reset = new TreeSet<>(found.pathsReset());
            record.result().doubtful().stream()
                    .map(BytePath::new)
                    .filter(name -> whole.delta().changed().contains(name)
                            && !made.changed().contains(name))
                    .forEach(reset::add);
            List<String> notes = new ArrayList<>(found.notes());
            if (!reset.isEmpty()) {
                notes.add("The agent reset git or changed branch, so the diff may remove some of your own work, in "
                        + BytePath.list(reset) + ". The result lands only if you apply it.");
            }
            if (record.standing() == Changes.Standing.HELD) {
                stored(locked).takeObjects(made, copysStore);
                boolean same = whole.digest().equals(stored(locked).whole().digest());
                stored(locked)
                        .update(result -> result.with()
                                .fingerprint(fingerprint)
                                .doubtful(reset.stream().map(BytePath::bytes).toList())
                                .applyFailedCheck(same && result.applyFailedCheck())
                                .obstacle(same ? result.obstacle() : null)
                                .build());
                stored(locked).store(whole);
            }
            return new Saved(stored(locked).list(StoredChanges.read(locked), notes), whole.digest());
        });
    }

    /**
     * Stores the result anew if a copy may hold more than is stored: that of a job which is still running or was killed,
     * or the one in which a person has opened the result.
     */
    void saveIfStillInCopy() throws IOException {
        WriteRecord record = folder.record();
        if (!record.standing().canApply()) {
            return;
        }
        Path root = Workspace.of(record).root();
        OpenedRecord opened = record.result().opened();
        // Once a person has worked on the result, what a killed job left in its own copy is out of date.
        boolean inJobsCopy = opened == null
                && record.standing() == Changes.Standing.HELD
                && record.result().allBranches().isEmpty();
        CopyFiles copy = CopyFiles.of(
                root,
                opened == null ? isolated.copyNumber() : opened.number(),
                tools.environment().stateDirectory());
        if (inJobsCopy || isolated.openAt().isPresent()) {
            copy.store().change(copysStore -> {
                if (copy.record().filter(used -> jobId.equals(used.jobId())).isEmpty()
                        || !isolated.standing().canApply()) {
                    return;
                }
                if (inJobsCopy) {
                    Changes saved = saveFrom(copy, copysStore).changes();
                    // A job that is still running lists its changes itself. One that was killed never will.
                    if (!folder.isRunning()) {
                        folder.change(locked ->
                                stored(locked).update(result -> result.withRevision(RevisionRecord.of(saved))));
                    }
                } else {
                    CopyRecorder.Found found = read(copy, copysStore);
                    folder.change(locked -> new OpenedResult(jobId, locked, tools).saveEdits(found, copysStore));
                }
            });
        }
    }

    private CopyRecorder.Found read(CopyFiles copy, LockedStore copysStore) throws IOException {
        Path root = Workspace.of(folder.record()).root();
        return new CopyRecorder(copy, root, tools.environment().userHome(), tools.git())
                .read(copysStore, folder.setAside());
    }

    private LockedResult stored(LockedFolder locked) {
        return new LockedResult(locked, tools);
    }
}
