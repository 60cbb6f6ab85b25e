package dev.agentbridge.workspace.copy;

import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.PathReason;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.NamedPaths;
import dev.agentbridge.workspace.history.ResultChanges;
import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.undo.Merger;
import dev.agentbridge.workspace.undo.Restorer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.commons.io.function.IOFunction;

/**
 * The part of a result that has yet to land, and the ways to merge it into a folder. Don't keep one beyond the lock of
 * its folder.
 */
final class WaitingChanges {
    private final String jobId;
    private final LockedFolder folder;
    private final ResultTools tools;
    private final WriteRecord record;
    private final ResultChanges waiting;
    private final Delta written;
    private final Snapshot cutOff;

    /**
     * A landing that is free of conflicts.
     *
     * @param leftOut the conflicting paths that it leaves out, each with the reason
     */
    record Possible(Landing landing, Map<BytePath, PathReason> leftOut) {}

    WaitingChanges(String jobId, LockedFolder folder, ResultTools tools) throws IOException {
        this(jobId, folder, Foundation.inWorkspace(folder), tools);
    }

    /** {@code foundation} is the part of the result's {@link Foundation} that the target has already. It is left out. */
    WaitingChanges(String jobId, LockedFolder folder, ResultChanges foundation, ResultTools tools) throws IOException {
        this.jobId = jobId;
        this.folder = folder;
        this.tools = tools;
        record = folder.record();
        if (record.standing().canApply() && !folder.has(Part.RESULT)) {
            throw new IOException("its files are missing from " + folder.directory());
        }
        boolean begun = record.standing() == Changes.Standing.PARTLY_LANDED;
        LockedResult result = new LockedResult(folder, tools);
        waiting = result.restBeyond(foundation);
        written = begun ? StoredChanges.read(folder).delta() : ResultChanges.NONE.delta();
        cutOff = written.after()
                .only(written.changed())
                .without(begun ? result.landed().delta().changed() : Set.of());
    }

    /** What conflict markers call the result's side. */
    static String markerLabel(String jobId) {
        return "job " + jobId;
    }

    ResultChanges all() {
        return waiting;
    }

    /** What earlier landings of this result wrote, or were going to write when they were cut off. */
    Delta written() {
        return written;
    }

    /** Picks the paths that the request names. A path that is not waiting to land is a {@link Refusal}. */
    Predicate<BytePath> chosenBy(ApplyRequest request) throws IOException {
        Set<BytePath> named = NamedPaths.in(
                waiting.delta(),
                request.paths(),
                Workspace.of(record).root(),
                Optional.ofNullable(record.result().opened())
                        .map(opened -> Path.of(opened.folder()))
                        .orElse(null),
                request.typedIn());
        boolean all = named.isEmpty() || waiting.delta().files().stream().allMatch(name -> name.isWithin(named));
        return name -> all || name.isWithin(named);
    }

    /** Works out the merge of the chosen paths into the user's own files. */
    Landing intoWorkspace(Predicate<BytePath> chosen, boolean markers) throws IOException {
        Landing landing = into(existingRoot(), chosen, markers, tools);
        landing.findFilesInUse();
        return landing;
    }

    /** Works out the merge of the chosen paths into a folder of our own. */
    Landing intoFolder(Path root, Predicate<BytePath> chosen, boolean markers) throws IOException {
        return into(root, chosen, markers, tools.inPrivate());
    }

    /** Leaves out more and more of the chosen paths until the remainder merges. */
    static Possible withoutConflicts(Predicate<BytePath> chosen, IOFunction<Predicate<BytePath>, Landing> merge)
            throws IOException {
        Map<BytePath, PathReason> leftOut = new TreeMap<>();
        while (true) {
            Set<BytePath> skipped = Set.copyOf(leftOut.keySet());
            Landing landing = merge.apply(name -> chosen.test(name) && !name.isWithin(skipped));
            if (landing.conflicts().isEmpty()) {
                return new Possible(landing, leftOut);
            }
            leftOut.putAll(landing.conflicts());
            if (leftOut.size() == skipped.size()) {
                throw new IOException("no part of it can be merged, because of " + BytePath.list(skipped));
            }
        }
    }

    Path existingRoot() throws IOException {
        Path root = Workspace.of(record).root();
        Restorer.requireRealParent(Restorer.DRAFT.in(root));
        if (!Files.isDirectory(root)) {
            throw new IOException("its workspace " + root + " is gone. If you moved it, move it back first");
        }
        return root;
    }

    private Landing into(Path root, Predicate<BytePath> chosen, boolean markers, ResultTools used) throws IOException {
        Merger merger = new Merger(tools.git(), folder, markers ? markerLabel(jobId) : null);
        return new Landing(root, waiting.reversed().only(chosen), cutOff, merger, folder, used);
    }
}
