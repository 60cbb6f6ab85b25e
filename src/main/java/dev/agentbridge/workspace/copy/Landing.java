package dev.agentbridge.workspace.copy;

import dev.agentbridge.model.Undo;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.store.RunRecord;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.history.RunFiles;
import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.IoTask;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.undo.Merger;
import dev.agentbridge.workspace.undo.Restorer;
import dev.agentbridge.workspace.undo.UndoPlan;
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
public record Landing(RunFiles run, Git git, SnapshotLimits limits, Runnable beforeEachStep) {
    private record Planned(UndoPlan plan, Snapshot now, Restorer restorer) {
        void write(Git git) throws IOException {
            restorer.prepare(plan, git);
            restorer.apply(plan);
        }
    }

    /** Empty unless the result may remove some of the user's uncommitted work. */
    Optional<Undo> doubt() throws IOException {
        return conflict(run.record().result().doubtful().stream()
                .map(name -> new Undo.Item(
                        Undo.Action.CONFLICT,
                        new BytePath(name).text(),
                        "the agent reset git past your uncommitted work in it"))
                .toList());
    }

    /** All of it or nothing. From then on the run is like any other, and holds what the landing itself changed. */
    Undo land() throws IOException {
        RunRecord record = run.record();
        Path root = root();
        Delta cutOff = record.stage() == RunRecord.Stage.LANDING
                ? StoredChanges.read(run).delta()
                : HeldResult.NONE.delta();
        Delta reversed = HeldResult.read(run).reversed();
        Planned planned = plan(root, reversed, cutOff.after());
        UndoPlan plan = planned.plan();
        Optional<Undo> conflict = conflictIn(plan);
        if (conflict.isPresent()) {
            return conflict.get();
        }
        planned.restorer().prepare(plan, git);
        Set<BytePath> earlier = new HashSet<>(cutOff.changed());
        earlier.removeAll(plan.touched());
        Snapshot found = planned.now().only(reversed.reach()).without(earlier);
        Delta landed = Delta.between(
                cutOff.before().only(earlier).over(found),
                plan.result().over(cutOff.after().only(earlier)).over(found.without(plan.touched())));
        /* Before the first write, so that a kill at any point leaves the way back and the way on. */
        new StoredChanges(landed, Set.of(), Set.of()).write(run);
        run.save(record.withStage(RunRecord.Stage.LANDING));
        try {
            planned.restorer().apply(plan);
        } catch (IOException e) {
            String stopped = "The landing stopped, because " + IoTask.reason(e);
            return takeBack(UndoRequest.of(null)).status().isError()
                    ? Undo.of(
                            Undo.Result.FAILED,
                            stopped + ". Some files have landed: apply finishes it, and undo takes them back.")
                    : Undo.of(Undo.Result.NOT_MERGED, stopped + ". Nothing has landed.");
        }
        Heads heads = Heads.in(Workspace.of(record), planned.now(), git);
        run.save(record.withStage(RunRecord.Stage.FINISHED)
                .withHead(heads.byTop().get(BytePath.ROOT))
                .withNestedHeads(heads.nested()));
        Files.delete(run.result());
        discardAbsorbed(record);
        return Undo.of(
                Undo.Result.APPLIED,
                landed.files().isEmpty()
                        ? "No file had to change."
                        : "Landed the changes to "
                                + Excerpts.count(landed.files().size(), "file") + ".");
    }

    RunRecord finishEmpty() throws IOException {
        RunRecord finished = run.record().withStage(RunRecord.Stage.FINISHED);
        HeldResult.NONE.asChanges().write(run);
        run.save(finished);
        Files.delete(run.result());
        return finished;
    }

    /** Undoes a landing that was cut off. Once all of it is back, the result is held as before. */
    public Undo takeBack(UndoRequest request) throws IOException {
        Undo undo = new Undoer(run, run.record(), request, git, limits, beforeEachStep).attempt(List.of());
        if (!undo.status().isError() && !request.dryRun() && request.paths().isEmpty()) {
            run.save(run.record().withStage(RunRecord.Stage.HELD));
            HeldResult.read(run).asChanges().write(run);
            Files.deleteIfExists(run.undoFrom());
            Files.deleteIfExists(run.undoTo());
        }
        return undo;
    }

    /** Writes all of it into a copy, or returns the conflict. */
    Optional<Undo> layWholeOn(Path copy) throws IOException {
        Planned planned = plan(copy, HeldResult.read(run).reversed(), Snapshot.EMPTY);
        if (planned.plan().conflicts.isEmpty()) {
            planned.write(git);
        }
        return conflictIn(planned.plan());
    }

    /** Writes what merges and is not in doubt into a copy, and returns the rest. */
    Delta layOn(Path copy) throws IOException {
        HeldResult result = HeldResult.read(run);
        Set<BytePath> rest = new HashSet<>(
                run.record().result().doubtful().stream().map(BytePath::new).toList());
        while (true) {
            Planned planned = plan(copy, result.reversed().only(name -> !name.isWithin(rest)), Snapshot.EMPTY);
            if (planned.plan().conflicts.isEmpty()) {
                planned.write(git);
                return result.delta().only(name -> name.isWithin(rest));
            }
            if (!rest.addAll(planned.plan().conflicts.keySet())) {
                throw new IOException("the result can't be laid on the copy");
            }
        }
    }

    private Planned plan(Path root, Delta reversed, Snapshot written) throws IOException {
        Snapshot now = Undoer.look(root, reversed, reversed, run, limits, false);
        UndoPlan plan = UndoPlan.of(reversed, now, written, Set.of(), new Merger(git, run));
        Restorer restorer = new Restorer(root, run, now, beforeEachStep);
        restorer.findObstacles(plan);
        plan.left.keySet().forEach(name -> plan.conflicts.put(name, "it has been edited since"));
        return new Planned(plan, now, restorer);
    }

    private static Optional<Undo> conflictIn(UndoPlan plan) {
        return conflict(plan.conflicts.entrySet().stream()
                .map(path -> new Undo.Item(Undo.Action.CONFLICT, path.getKey().text(), path.getValue()))
                .toList());
    }

    private static Optional<Undo> conflict(List<Undo.Item> items) {
        return items.isEmpty()
                ? Optional.empty()
                : Optional.of(Undo.of(
                                Undo.Result.NOT_MERGED,
                                "The result did not land, because of a conflict in "
                                        + Excerpts.count(items.size(), "path") + ".")
                        .withItems(items));
    }

    /** To land one of them now would bring back what this job took out of it. */
    private void discardAbsorbed(RunRecord record) throws IOException {
        for (String jobId : record.result().absorbed()) {
            RunFiles earlier = run.store().run(jobId);
            if (Files.exists(earlier.result()) && earlier.record().stage() == RunRecord.Stage.HELD) {
                earlier.save(earlier.record().withStage(RunRecord.Stage.DISCARDED));
            }
        }
    }

    private Path root() throws IOException {
        Path root = Workspace.of(run.record()).root();
        Restorer.requireRealParent(Restorer.DRAFT.in(root));
        if (!Files.isDirectory(root)) {
            throw new IOException("its workspace " + root + " is gone. If you moved it, move it back first");
        }
        return root;
    }
}
