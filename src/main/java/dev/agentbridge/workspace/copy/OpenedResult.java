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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * A held result in a copy that is kept for a person. Opening it changes nothing about the result. Only a file that the
 * person then edits takes the place of the job's version.
 */
final class OpenedResult {
    private final String jobId;
    private final LockedFolder folder;
    private final LockedResult result;
    private final ResultTools tools;

    OpenedResult(String jobId, LockedFolder folder, ResultTools tools) {
        this.jobId = jobId;
        this.folder = folder;
        this.result = new LockedResult(folder, tools);
        this.tools = tools;
    }

    /**
     * Writes the result into a freshly filled copy. Colliding lines get conflict markers. Any other path that conflicts
     * gets the job's version, and goes on conflicting with the workspace's.
     *
     * @return the files that have markers, some of which a person may have left in an earlier folder
     */
    List<String> writeInto(Path copy) throws IOException {
        WriteRecord.OpenedRecord last = result.record().opened();
        Set<String> marked = new TreeSet<>(last == null ? List.of() : last.unresolved());
        result.update(record -> record.withOpened(null));
        WaitingChanges waiting = new WaitingChanges(jobId, folder, tools);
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
        possible.landing().marked().forEach(name -> marked.add(name.bytes()));
        return List.copyOf(marked);
    }

    /** Notes that the person's folder is ready, so that what changes there from now on counts as their edit. */
    WriteRecord.ResultRecord noteOpened(int number, Path tree, List<String> marked) throws IOException {
        WriteRecord.OpenedRecord opened = new WriteRecord.OpenedRecord(
                number, tree.toUri(), marked, unresolved(marked, result.whole()), Map.of(), List.of());
        return result.update(record -> record.withOpened(opened));
    }

    /**
     * Makes what the person has edited part of the result. Nothing is written unless that changes it, because each write
     * puts off the result's expiry.
     */
    void saveEdits(CopyRecorder.Found found, LockedStore copysStore) throws IOException {
        WriteRecord.OpenedRecord opened = result.record().opened();
        if (opened == null || !result.isWaiting()) {
            return;
        }
        List<String> notLanding = new ArrayList<>(found.notes());
        if (!found.pathsReset().isEmpty()) {
            notLanding.add(
                    "Git was reset or changed branch in the open folder, which may have taken your own work out of"
                            + " these files. Their versions there don't land: "
                            + BytePath.list(new TreeSet<>(found.pathsReset())) + ".");
        }
        Delta edits = editsThatLand(found, opened);
        ResultChanges whole = withEdits(edits);
        boolean same = whole.digest().equals(result.whole().digest());
        if (same && notLanding.equals(opened.notes())) {
            return;
        }
        result.takeObjects(edits, copysStore);
        WriteRecord.OpenedRecord now =
                opened.withUnresolved(unresolved(opened.marked(), whole)).withNotes(notLanding);
        result.update(record -> same
                ? record.withOpened(now)
                : record.withOpened(now).withApplyFailedCheck(false).withObstacle(null));
        List<String> notes = new ArrayList<>(notLanding);
        if (!edits.files().isEmpty()) {
            notes.add("It includes your edits to " + BytePath.list(edits.files()) + ".");
        }
        result.revise(whole, notes);
    }

    /** Notes that these files have gone to a branch, so that the folder's versions of them no longer count as edits. */
    static WriteRecord.OpenedRecord afterBranching(WriteRecord.OpenedRecord opened, Delta taken) {
        Map<String, String> branched = new HashMap<>(opened.branched());
        taken.files().forEach(name -> branched.put(name.bytes(), contentAfter(taken, name)));
        return opened.withBranched(branched);
    }

    private static Delta editsThatLand(CopyRecorder.Found found, WriteRecord.OpenedRecord opened) {
        Delta all = found.changes().delta();
        Set<BytePath> leftOut = new HashSet<>(found.pathsReset());
        all.files().stream()
                .filter(name -> contentAfter(all, name).equals(opened.branched().get(name.bytes())))
                .forEach(leftOut::add);
        List.copyOf(leftOut).forEach(name -> leftOut.addAll(name.ancestors()));
        return leftOut.isEmpty()
                ? all
                : found.changes().only(name -> !leftOut.contains(name)).delta();
    }

    private static String contentAfter(Delta changes, BytePath name) {
        Entry entry = changes.after().content(name);
        return entry == null ? "" : entry.mode() + entry.id();
    }

    /**
     * Returns the result with the person's edits. An edited file lands as a change to the version that it was made
     * from, which is the workspace's at the time of opening if the two had been merged.
     */
    private ResultChanges withEdits(Delta edits) throws IOException {
        ResultChanges original = ResultChanges.read(folder, Part.BEFORE_OPENING);
        Snapshot bases = edits.before();
        // The result stays whole, so a file keeps its base from before a foundation that has landed meanwhile.
        Set<BytePath> founded = Foundation.inWorkspace(folder).delta().changed();
        ResultChanges asOpened = ResultChanges.read(folder, Part.AS_OPENED).only(path -> !founded.contains(path));
        for (ResultChanges source : List.of(original, asOpened)) {
            List<BytePath> edited = source.delta().changed().stream()
                    .filter(path -> edits.changed().contains(path))
                    .toList();
            bases = source.delta().before().only(edited).over(bases.without(edited));
        }
        return new ResultChanges(Delta.between(bases, edits.after())).over(original, edits.changed());
    }

    /** Lists those of the marked files whose version in the result has the markers that were written for this job. */
    private List<String> unresolved(List<String> marked, ResultChanges changes) throws IOException {
        List<String> unresolved = new ArrayList<>();
        for (String name : marked) {
            Entry file = changes.delta().after().content(new BytePath(name));
            if (file != null) {
                ByteArrayOutputStream content = new ByteArrayOutputStream();
                folder.objects().copy(file.id(), content);
                if (content.toString(ISO_8859_1).contains(lastMarker(jobId))) {
                    unresolved.add(name);
                }
            }
        }
        return unresolved;
    }

    /** Lists the files in the folder that have conflict markers now. */
    static List<String> stillMarked(WriteRecord.OpenedRecord opened, String jobId) throws IOException {
        List<String> marked = new ArrayList<>();
        for (BytePath name : opened.marked().stream().map(BytePath::new).toList()) {
            Path file = name.in(Path.of(opened.folder()));
            if (Files.isRegularFile(file) && Files.readString(file, ISO_8859_1).contains(lastMarker(jobId))) {
                marked.add(name.text());
            }
        }
        return marked;
    }

    private static String lastMarker(String jobId) {
        return ">>>>>>> " + WaitingChanges.markerLabel(jobId);
    }
}
