package dev.agentbridge.workspace.undo;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.model.WorkspaceReport.Action;
import dev.agentbridge.model.WorkspaceReport.Item;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.tree.BytePath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Words what became of a plan. */
record UndoReport(UndoRequest request, Restoration restoration) {

    WorkspaceReport conflict(Map<BytePath, String> laterJobs) {
        List<Item> items = new ArrayList<>();
        restoration.conflicts.forEach((name, why) -> items.add(new Item(
                Action.CONFLICT,
                name.text(),
                laterJobs.containsKey(name) ? "job " + laterJobs.get(name) + " has changed it since" : why)));
        String first = laterJobs.isEmpty()
                ? "Clear the way and " + request.verb() + " again"
                : "Undo job " + Collections.max(laterJobs.values()) + " first";
        return WorkspaceReport.of(
                        WorkspaceReport.Result.CONFLICT,
                        "Nothing was written, because of a conflict in " + Excerpts.count(items.size(), "path") + ". "
                                + first + ", or name the other paths to " + request.verb() + " only those.")
                .withItems(items);
    }

    WorkspaceReport nothingToDo(Changes.Standing standing, boolean noFiles) {
        String why;
        if (request.redo()) {
            why = noFiles ? "the job has not been undone." : "the files are already as they were before the undo.";
        } else if (standing == Changes.Standing.UNDONE) {
            why = "this job was already undone.";
        } else {
            why = noFiles ? "no change of the job's was recorded." : "the files are already as they were.";
        }
        return WorkspaceReport.of(
                        WorkspaceReport.Result.NOTHING_TO_UNDO,
                        "There is nothing to " + request.verb()
                                + (restoration.left.isEmpty() || noFiles || standing == Changes.Standing.UNDONE
                                        ? ": " + why
                                        : " but what is left below."))
                .withItems(items());
    }

    WorkspaceReport done() {
        String what = " the changes to "
                + (restoration.files().isEmpty()
                        ? "directories"
                        : Excerpts.count(restoration.files().size(), "file")) + ".";
        if (request.dryRun()) {
            return WorkspaceReport.of(
                            WorkspaceReport.Result.POSSIBLE, "Nothing was written. This would " + request.verb() + what)
                    .withItems(items());
        }
        return (request.redo()
                        ? WorkspaceReport.of(WorkspaceReport.Result.REDONE, "Redid" + what)
                        : WorkspaceReport.of(WorkspaceReport.Result.UNDONE, "Undid" + what))
                .withItems(items());
    }

    /** {@code lost} is what the run removed and no snapshot holds. */
    List<String> caveats(List<BytePath> lost) {
        List<String> notes = new ArrayList<>();
        if (!lost.isEmpty()) {
            notes.add("The run removed what was ignored or too large to store, and so can't come back: "
                    + BytePath.list(lost) + ".");
        }
        if (!restoration.left.isEmpty()
                && restoration.files().stream()
                        .anyMatch(name -> name.last().bytes().equals(".gitignore"))) {
            notes.add("This changes a .gitignore, so git may no longer ignore what is left. Check before you commit.");
        }
        if (restoration.filesToRemove.stream().anyMatch(BytePath::isGit)
                && restoration.filesToWrite.keySet().stream().anyMatch(BytePath::isGit)) {
            notes.add("This moves a submodule's files, but not git's record of where they are, its core.worktree.");
        }
        return notes;
    }

    WorkspaceReport stopped(String reason) {
        return WorkspaceReport.of(
                WorkspaceReport.Result.FAILED,
                "The " + request.verb() + " stopped half way: " + reason + ". Run it again to finish.");
    }

    private List<Item> items() {
        List<Item> items = new ArrayList<>();
        restoration.filesToRemove.forEach(name -> items.add(new Item(Action.REMOVED, name.text(), "")));
        restoration.left.forEach((name, why) -> items.add(new Item(Action.LEFT, name.text(), why)));
        restoration.moves.forEach(
                (name, origin) -> items.add(new Item(Action.MOVED, origin.text(), "from " + name.text())));
        restoration.filesToWrite.keySet().forEach(name -> items.add(new Item(Action.RESTORED, name.text(), "")));
        return items;
    }
}
