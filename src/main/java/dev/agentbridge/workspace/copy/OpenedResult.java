package dev.agentbridge.workspace.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.LockedStore;
import dev.agentbridge.workspace.history.ResultChanges;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.undo.Merger;
import dev.agentbridge.workspace.undo.Restorer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A held result in a copy that is kept for a person. Opening it changes nothing about the result. Only a file that the
 * person then edits takes the place of the job's version.
 */
final class OpenedResult {
    private OpenedResult() {}

    /**
     * Writes the result into a freshly filled copy. Colliding lines get conflict markers. Any other path that conflicts
     * gets the job's version, and goes on conflicting with the workspace's.
     *
     * @return the files that have markers
     */
    static List<BytePath> writeInto(Path copy, WaitingChanges waiting, LockedFolder folder, ResultTools tools)
            throws IOException {
        WaitingChanges.Possible possible =
                WaitingChanges.withoutConflicts(name -> true, paths -> waiting.intoFolder(copy, paths, true));
        possible.landing().prepare();
        possible.landing().write();

        Set<BytePath> inTheWay = Set.copyOf(possible.leftOut().keySet());
        ResultChanges rest = waiting.all().only(name -> name.isWithin(inTheWay));
        if (!inTheWay.isEmpty()) {
            for (BytePath name : inTheWay) {
                Restorer.requireRealParent(name.in(copy));
                PrivateFiles.deleteTree(name.in(copy));
            }
            Delta delta = rest.delta();
            Landing jobsVersions = new Landing(
                    copy,
                    Delta.between(delta.after(), delta.after().without(delta.files())),
                    Snapshot.EMPTY,
                    new Merger(tools.git(), folder),
                    folder,
                    tools.inPrivate());
            if (!jobsVersions.conflicts().isEmpty()) {
                throw new IOException(BytePath.list(jobsVersions.conflicts().keySet()) + " can't be written there");
            }
            jobsVersions.prepare();
            jobsVersions.write();
        }
        ResultChanges.read(folder, Part.RESULT).write(folder, Part.BEFORE_OPENING);
        new ResultChanges(possible.landing().changes()).over(rest).write(folder, Part.AS_OPENED);
        return List.copyOf(possible.landing().marked());
    }

    /**
     * Makes what the person has edited part of the result. Nothing is written unless that changes it, because each write
     * puts off the result's expiry.
     */
    static void saveEdits(
            CopyRecorder.Found found, LockedStore copysStore, String jobId, LockedFolder folder, ResultTools tools)
            throws IOException {
        LockedResult result = new LockedResult(folder, tools);
        WriteRecord.OpenedRecord opened = result.record().opened();
        Delta edits = found.changes().delta();
        ResultChanges whole = withEdits(edits, folder);
        if (opened == null
                || !result.isWaiting()
                || whole.digest().equals(result.whole().digest())) {
            return;
        }
        result.takeObjects(edits, copysStore);
        WriteRecord.OpenedRecord now = new WriteRecord.OpenedRecord(
                opened.number(), opened.folder(), opened.marked(), unresolved(opened, edits, jobId, folder));
        result.update(
                record -> record.withOpened(now).withApplyFailedCheck(false).withObstacle(null));
        List<String> notes = new ArrayList<>(found.notes());
        if (!edits.files().isEmpty()) {
            notes.add("It includes your edits to " + BytePath.list(edits.files()) + ".");
        }
        result.revise(whole, notes);
    }

    /**
     * Returns the result with the person's edits. An edited file lands as a change to the version that it was made
     * from, which is the workspace's at the time of opening if the two had been merged.
     */
    private static ResultChanges withEdits(Delta edits, LockedFolder folder) throws IOException {
        ResultChanges original = ResultChanges.read(folder, Part.BEFORE_OPENING);
        Snapshot bases = edits.before();
        for (ResultChanges source : List.of(original, ResultChanges.read(folder, Part.AS_OPENED))) {
            List<BytePath> edited = source.delta().changed().stream()
                    .filter(path -> edits.changed().contains(path))
                    .toList();
            bases = source.delta().before().only(edited).over(bases.without(edited));
        }
        return new ResultChanges(Delta.between(bases, edits.after())).over(original, edits.changed());
    }

    /** Lists the files that the person has edited, and that still have the markers which were written for this job. */
    private static List<String> unresolved(
            WriteRecord.OpenedRecord opened, Delta edits, String jobId, LockedFolder folder) throws IOException {
        List<String> unresolved = new ArrayList<>();
        for (String name : opened.marked()) {
            Entry edited = edits.after().content(new BytePath(name));
            if (edited != null && edits.changed().contains(new BytePath(name))) {
                ByteArrayOutputStream content = new ByteArrayOutputStream();
                folder.objects().copy(edited.id(), content);
                if (content.toString(ISO_8859_1).contains(">>>>>>> " + WaitingChanges.markerLabel(jobId))) {
                    unresolved.add(name);
                }
            }
        }
        return unresolved;
    }
}
