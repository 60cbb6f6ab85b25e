package dev.agentbridge.workspace.undo;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.model.WorkspaceReport.Action;
import dev.agentbridge.model.WorkspaceReport.Item;
import dev.agentbridge.model.WorkspaceReport.NothingToDo;
import dev.agentbridge.workspace.tree.BytePath;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Builds the report of one undo or redo from its {@link Restoration}. */
record UndoReport(UndoRequest request, Restoration restoration, UnstoredChanges unstored, Set<BytePath> doubtful) {
    /**
     * Reports the paths that stop the operation.
     *
     * @param laterJobs for each conflicting path that a later job has changed, the newest such job
     */
    WorkspaceReport conflict(Map<BytePath, String> laterJobs) {
        List<Item> items = new ArrayList<>();
        restoration.conflicts.forEach((name, why) -> items.add(new Item(
                Action.CONFLICT,
                name.text(),
                laterJobs.containsKey(name)
                        ? new PathReason(PathReason.Kind.CHANGED_BY_LATER_JOB, laterJobs.get(name))
                        : why)));
        return WorkspaceReport.of(request.operation(), new WorkspaceReport.Conflict())
                .withItems(items);
    }

    WorkspaceReport nothingToDo(Changes.Standing standing, boolean noFiles) {
        NothingToDo why;
        if (!request.redo() && standing == Changes.Standing.UNDONE) {
            why = NothingToDo.ALREADY_UNDONE;
        } else if (noFiles) {
            why = request.redo() ? NothingToDo.NEVER_UNDONE : NothingToDo.NO_CHANGE_RECORDED;
        } else if (restoration.left.isEmpty() || standing == Changes.Standing.UNDONE) {
            why = NothingToDo.FILES_ALREADY_MATCH;
        } else {
            why = NothingToDo.ONLY_LEFTOVERS;
        }
        return WorkspaceReport.of(request.operation(), why).withItems(items()).withNotes(unstored.notes());
    }

    WorkspaceReport done() {
        int files = restoration.files().size() + unstored.returning().size();
        return WorkspaceReport.of(
                        request.operation(),
                        request.dryRun() ? new WorkspaceReport.Possible(files) : new WorkspaceReport.Done(files))
                .withItems(items());
    }

    /** Returns the warnings for the user. */
    List<String> caveats() {
        List<String> notes = new ArrayList<>(unstored.notes());
        if (!restoration.left.isEmpty()
                && restoration.files().stream()
                        .anyMatch(name -> name.last().bytes().equals(".gitignore"))) {
            notes.add("This changes a .gitignore, so git may no longer ignore the files that are left in"
                    + " place. Check them before you commit.");
        }
        if (restoration.filesToRemove.stream().anyMatch(BytePath::isGit)
                && restoration.filesToWrite.keySet().stream().anyMatch(BytePath::isGit)) {
            notes.add("This moves a submodule's files, but doesn't update core.worktree, the setting that tells git"
                    + " where they are.");
        }
        return notes;
    }

    WorkspaceReport stopped(String cause) {
        return WorkspaceReport.of(request.operation(), new WorkspaceReport.Stopped(cause));
    }

    private List<Item> items() {
        List<Item> items = new ArrayList<>();
        unstored.lost().forEach((name, why) -> items.add(new Item(Action.LOST, name.text(), why)));
        restoration.filesToRemove.stream()
                .sorted(Comparator.comparing(doubtful::contains))
                .forEach(name -> items.add(new Item(
                        Action.REMOVED,
                        name.text(),
                        doubtful.contains(name) ? PathReason.of(PathReason.Kind.APPEARED_DURING_A_COMMAND) : null)));
        restoration.left.forEach((name, why) -> items.add(new Item(Action.LEFT, name.text(), why)));
        restoration.moves.forEach((name, origin) -> items.add(
                new Item(Action.MOVED, origin.text(), new PathReason(PathReason.Kind.MOVED_FROM, name.text()))));
        restoration.filesToWrite.keySet().forEach(name -> items.add(new Item(Action.RESTORED, name.text(), null)));
        unstored.returning().keySet().forEach(name -> items.add(new Item(Action.RESTORED, name.text(), null)));
        return items;
    }
}
