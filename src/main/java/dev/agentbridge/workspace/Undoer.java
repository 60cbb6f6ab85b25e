package dev.agentbridge.workspace;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Undo;
import dev.agentbridge.store.RunRecord;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** One attempt to take a run back. The caller holds the workspace's write lock and the snapshot store's. */
record Undoer(RunFiles run, Git git, SnapshotLimits limits) {

    /** The answer, if the record alone gives it. */
    static Optional<Undo> settledBy(RunRecord record) {
        return switch (record.stage()) {
            case STARTED ->
                Optional.of(Undo.refused("There is no undo, because the run has no second snapshot: it is still going,"
                        + " or its server stopped. Its changes can't be told from later ones; read the diff instead."));
            case FINISHED -> Optional.ofNullable(record.noUndo()).map(Undo::refused);
            // Even if the same edits are back, for then somebody made them on purpose.
            case UNDONE ->
                Optional.of(new Undo(Undo.Result.NOTHING_TO_UNDO, "This job was already undone.", List.of()));
        };
    }

    /** Throws only while nothing has been written. */
    Undo undo() throws IOException {
        RunRecord record = run.record();
        Optional<Undo> settled = settledBy(record);
        if (settled.isPresent()) {
            return settled.get();
        }
        PrivateFiles.deleteTree(run.scratch());
        try {
            return undo(record, Delta.between(Snapshot.read(run.before()), Snapshot.read(run.after())));
        } finally {
            PrivateFiles.deleteTree(run.scratch());
        }
    }

    private Undo undo(RunRecord record, Delta delta) throws IOException {
        Path root = Workspace.of(record).root();
        Restorer.requireRealParent(Restorer.DRAFT.in(root));
        Snapshot written = Snapshot.readIfPresent(run.undoTo());
        removeDrafts(root, written);
        Snapshot now = new TreeScan(root, Scope.forUndo(delta, limits), Snapshot.EMPTY, limits)
                .into(run.store().objects());
        UndoPlan plan = UndoPlan.of(delta, now, written, new Merger(git, run));
        if (!plan.conflicts.isEmpty()) {
            return new Undo(
                    Undo.Result.CONFLICT,
                    "Nothing was written, because later edits conflict with the undo in "
                            + Excerpts.count(plan.conflicts.size(), "file")
                            + ". Take those edits back and undo again, or revert by hand from the diff.",
                    texts(plan.conflicts));
        }
        if (plan.isEmpty() && !Files.exists(run.undoTo())) {
            // The changes may only be stashed or on another branch, so the undo stays available.
            return report(plan, delta);
        }
        Restorer restorer = new Restorer(root, run, now);
        restorer.prepare(plan, git);
        Snapshot.readIfPresent(run.undoFrom()).over(now.only(plan.files())).write(run.undoFrom());
        new Snapshot(plan.filesToWrite).over(written).write(run.undoTo());
        try {
            restorer.apply(plan);
            run.save(record.at(RunRecord.Stage.UNDONE, null));
        } catch (IOException e) {
            return new Undo(
                    Undo.Result.FAILED,
                    "The undo stopped half way: " + IoTask.reason(e) + ". Run it again to finish.",
                    List.of());
        }
        return report(plan, delta);
    }

    private static void removeDrafts(Path root, Snapshot written) throws IOException {
        for (BytePath directory :
                written.entries().keySet().stream().map(BytePath::parent).collect(Collectors.toSet())) {
            Path path = directory.in(root);
            if (Files.isDirectory(path) && Folders.real(path).equals(path)) {
                Files.deleteIfExists(Restorer.DRAFT.in(path));
            }
        }
    }

    private static Undo report(UndoPlan plan, Delta delta) {
        if (!plan.files().isEmpty()) {
            return new Undo(
                    Undo.Result.UNDONE,
                    "Undid the changes to " + Excerpts.count(plan.files().size(), "file") + ".",
                    texts(plan.files()));
        }
        if (!plan.isEmpty()) {
            return new Undo(Undo.Result.UNDONE, "Undid the changes to directories; no file needed it.", List.of());
        }
        String why = delta.files().isEmpty() ? "the job changed no file." : "the files are already as they were.";
        return new Undo(Undo.Result.NOTHING_TO_UNDO, "There is nothing to undo: " + why, List.of());
    }

    private static List<String> texts(Collection<BytePath> names) {
        return names.stream().map(BytePath::text).toList();
    }
}
