package dev.agentbridge.workspace.copy;

import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.IoTask;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.undo.Merger;
import dev.agentbridge.workspace.undo.Restoration;
import dev.agentbridge.workspace.undo.Restorer;
import dev.agentbridge.workspace.undo.Undoer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Merges an isolated job's result into files as they are on disk, with undo's planner. The caller holds the snapshot
 * store's lock and, to write to the workspace, its write lock.
 */
public record Landing(WriteFolder folder, Git git, SnapshotLimits limits, Runnable beforeEachStep) {
    private record Planned(Restoration restoration, Snapshot now, Restorer restorer) {
        void write(Git git) throws IOException {
            restorer.prepare(restoration, git);
            restorer.apply(restoration);
        }
    }

    /** Empty unless the result may remove some of the user's uncommitted work. */
    Optional<WorkspaceReport> resetConflict() throws IOException {
        return conflict(folder.record().result().doubtful().stream()
                .map(name -> new WorkspaceReport.Item(
                        WorkspaceReport.Action.CONFLICT,
                        new BytePath(name).text(),
                        "the agent reset git past your uncommitted work in it"))
                .toList());
    }

    /** All of it or nothing. From then on the run is like any other, and holds what the landing itself changed. */
    WorkspaceReport land() throws IOException {
        WriteRecord record = folder.record();
        Path root = root();
        Delta cutOff = record.stage() == WriteRecord.Stage.LANDING
                ? StoredChanges.read(folder).delta()
                : HeldResult.NONE.delta();
        Delta reversed = HeldResult.read(folder).reversed();
        Planned planned = plan(root, reversed, cutOff.after());
        Restoration restoration = planned.restoration();
        Optional<WorkspaceReport> conflict = conflictIn(restoration);
        if (conflict.isPresent()) {
            return conflict.get();
        }
        planned.restorer().prepare(restoration, git);
        Set<BytePath> earlier = new HashSet<>(cutOff.changed());
        earlier.removeAll(restoration.touched());
        Snapshot found = planned.now().only(reversed.reach()).without(earlier);
        Delta landed = Delta.between(
                cutOff.before().only(earlier).over(found),
                restoration.result().over(cutOff.after().only(earlier)).over(found.without(restoration.touched())));
        /* Before the first write, so that a kill at any point leaves the way back and the way on. */
        new StoredChanges(landed, Set.of(), Set.of()).write(folder);
        folder.save(record.withStage(WriteRecord.Stage.LANDING));
        try {
            planned.restorer().apply(restoration);
        } catch (IOException e) {
            String stopped = "The landing stopped, because " + IoTask.reason(e);
            return takeBack(UndoRequest.of(null)).status().isError()
                    ? WorkspaceReport.of(
                            WorkspaceReport.Result.FAILED,
                            stopped + ". Some files have landed: apply finishes it, and undo takes them back.")
                    : WorkspaceReport.of(WorkspaceReport.Result.NOT_MERGED, stopped + ". Nothing has landed.");
        }
        Heads heads = Heads.in(Workspace.of(record), planned.now(), git);
        folder.save(record.withStage(WriteRecord.Stage.FINISHED)
                .withHead(heads.byTop().get(BytePath.ROOT))
                .withNestedHeads(heads.nested()));
        Files.delete(folder.result());
        discardAbsorbed(record);
        return WorkspaceReport.of(
                WorkspaceReport.Result.APPLIED,
                landed.files().isEmpty()
                        ? "No file had to change."
                        : "Landed the changes to "
                                + Excerpts.count(landed.files().size(), "file") + ".");
    }

    WriteRecord finishEmpty() throws IOException {
        WriteRecord finished = folder.record().withStage(WriteRecord.Stage.FINISHED);
        HeldResult.NONE.asChanges().write(folder);
        folder.save(finished);
        Files.delete(folder.result());
        return finished;
    }

    /** Undoes a landing that was cut off. Once all of it is back, the result is held as before. */
    public WorkspaceReport takeBack(UndoRequest request) throws IOException {
        WorkspaceReport undo =
                new Undoer(folder, folder.record(), request, git, limits, beforeEachStep).attempt(List.of());
        if (!undo.status().isError() && !request.dryRun() && request.paths().isEmpty()) {
            folder.save(folder.record().withStage(WriteRecord.Stage.HELD));
            HeldResult.read(folder).asChanges().write(folder);
            Files.deleteIfExists(folder.undoFrom());
            Files.deleteIfExists(folder.undoTo());
        }
        return undo;
    }

    /** Writes all of it into a copy, or returns the conflict. */
    Optional<WorkspaceReport> layWholeOn(Path copy) throws IOException {
        Planned planned = plan(copy, HeldResult.read(folder).reversed(), Snapshot.EMPTY);
        if (planned.restoration().conflicts.isEmpty()) {
            planned.write(git);
        }
        return conflictIn(planned.restoration());
    }

    /** Writes what merges and is not in doubt into a copy, and returns the rest. */
    Delta layOn(Path copy) throws IOException {
        HeldResult result = HeldResult.read(folder);
        Set<BytePath> rest = new HashSet<>(
                folder.record().result().doubtful().stream().map(BytePath::new).toList());
        while (true) {
            Planned planned = plan(copy, result.reversed().only(name -> !name.isWithin(rest)), Snapshot.EMPTY);
            if (planned.restoration().conflicts.isEmpty()) {
                planned.write(git);
                return result.delta().only(name -> name.isWithin(rest));
            }
            if (!rest.addAll(planned.restoration().conflicts.keySet())) {
                throw new IOException("the result can't be laid on the copy");
            }
        }
    }

    private Planned plan(Path root, Delta reversed, Snapshot written) throws IOException {
        Snapshot now = Undoer.look(root, reversed, reversed, folder, limits, false);
        Restoration restoration = Restoration.of(reversed, now, written, Set.of(), new Merger(git, folder));
        Restorer restorer = new Restorer(root, folder, now, beforeEachStep);
        restorer.findObstacles(restoration);
        restoration.left.keySet().forEach(name -> restoration.conflicts.put(name, "it has been edited since"));
        return new Planned(restoration, now, restorer);
    }

    private static Optional<WorkspaceReport> conflictIn(Restoration restoration) {
        return conflict(restoration.conflicts.entrySet().stream()
                .map(path -> new WorkspaceReport.Item(
                        WorkspaceReport.Action.CONFLICT, path.getKey().text(), path.getValue()))
                .toList());
    }

    private static Optional<WorkspaceReport> conflict(List<WorkspaceReport.Item> items) {
        return items.isEmpty()
                ? Optional.empty()
                : Optional.of(WorkspaceReport.of(
                                WorkspaceReport.Result.NOT_MERGED,
                                "The result did not land, because of a conflict in "
                                        + Excerpts.count(items.size(), "path") + ".")
                        .withItems(items));
    }

    /** To land one of them now would bring back what this job took out of it. */
    private void discardAbsorbed(WriteRecord record) throws IOException {
        for (String jobId : record.result().absorbed()) {
            WriteFolder earlier = folder.store().folderOf(jobId);
            if (Files.exists(earlier.result()) && earlier.record().stage() == WriteRecord.Stage.HELD) {
                earlier.save(earlier.record().withStage(WriteRecord.Stage.DISCARDED));
            }
        }
    }

    private Path root() throws IOException {
        Path root = Workspace.of(folder.record()).root();
        Restorer.requireRealParent(Restorer.DRAFT.in(root));
        if (!Files.isDirectory(root)) {
            throw new IOException("its workspace " + root + " is gone. If you moved it, move it back first");
        }
        return root;
    }
}
