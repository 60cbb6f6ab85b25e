package dev.agentbridge.core.job;

import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.model.WorkspaceReport.Operation;
import dev.agentbridge.text.Excerpts;
import java.util.Comparator;
import java.util.stream.Stream;

/** Puts the report of an undo, a redo, an apply or a discard into the words that every door shares. */
public final class ReportText {
    private static final int MOST_ITEMS_IN_AN_ERROR = 40;

    private ReportText() {}

    /** The whole report, for someone who asked for the operation. The door adds how to reverse it. */
    public static String of(WorkspaceReport report, int mostItems) {
        String advice = report.effect() instanceof WorkspaceReport.CheckFailed failed
                ? " Continue from the job to fix that, or apply again to land it anyway.\n" + Receipt.of(failed.check())
                : "";
        return summary(report) + advice + details(report, mostItems);
    }

    /** Why a job's result did not land when the job ended, as that job's error. */
    public static String asError(WorkspaceReport report) {
        return summary(report) + details(report, MOST_ITEMS_IN_AN_ERROR);
    }

    private static String summary(WorkspaceReport report) {
        WorkspaceReport.Effect effect = report.effect();
        Operation operation = report.operation();
        if (report.result() == WorkspaceReport.Result.INCOMPLETE) {
            return "The undo is incomplete, because "
                    + Excerpts.count(report.lost().size(), "path") + " can't be restored."
                    + (effect instanceof WorkspaceReport.Done done ? " It undid " + changesTo(done.files()) : "");
        } else if (effect instanceof WorkspaceReport.Done done) {
            return switch (operation) {
                case UNDO -> "Undid " + changesTo(done.files());
                case REDO -> "Redid " + changesTo(done.files());
                case APPLY -> done.files() == 0 ? "No file had to change." : "Landed " + changesTo(done.files());
                case DISCARD -> "Discarded the result. Its diff can be read for as long as the job is kept.";
            };
        } else if (effect instanceof WorkspaceReport.Possible possible) {
            return "Nothing was written. This would " + operation.verb() + " " + changesTo(possible.files());
        } else if (effect instanceof WorkspaceReport.NothingToDo nothing) {
            return "There is nothing to " + operation.verb() + whyNothing(nothing, operation);
        } else if (effect instanceof WorkspaceReport.Conflict) {
            return conflict(report);
        } else if (effect instanceof WorkspaceReport.CheckFailed) {
            return "The result did not land, because verify fails on it once it is merged with the workspace.";
        } else if (effect instanceof WorkspaceReport.RolledBack rolledBack) {
            return "The landing stopped, because " + rolledBack.cause() + ". Nothing has landed.";
        } else if (effect instanceof WorkspaceReport.Stopped stopped) {
            return operation == Operation.APPLY
                    ? "The landing stopped, because " + stopped.cause()
                            + ". Some files have landed: apply finishes it, and undo takes them back."
                    : "The " + operation.verb() + " stopped half way: " + stopped.cause() + ". Run it again to finish.";
        }
        return ((WorkspaceReport.Refused) effect).message();
    }

    private static String changesTo(int files) {
        return "the changes to " + (files == 0 ? "directories" : Excerpts.count(files, "file")) + ".";
    }

    private static String whyNothing(WorkspaceReport.NothingToDo why, Operation operation) {
        return switch (why) {
            case NO_CHANGE_RECORDED -> ": no change was recorded for this job.";
            case ALREADY_UNDONE -> ": this job was already undone.";
            case NEVER_UNDONE -> ": the job has not been undone.";
            case FILES_ALREADY_MATCH ->
                ": the files are already as they were" + (operation == Operation.REDO ? " before the undo." : ".");
            case ONLY_LEFTOVERS -> ", apart from the paths below, which were left alone.";
        };
    }

    private static String conflict(WorkspaceReport report) {
        String paths = Excerpts.count(report.items().size(), "path");
        if (report.operation() == Operation.APPLY) {
            return "The result did not land, because of a conflict in " + paths + ".";
        }
        String verb = report.operation().verb();
        // Job ids sort by age, so the greatest is the newest.
        String first = report.items().stream()
                .flatMap(item -> Stream.ofNullable(item.reason()))
                .filter(reason -> reason.kind() == PathReason.Kind.CHANGED_BY_LATER_JOB)
                .map(PathReason::related)
                .max(Comparator.naturalOrder())
                .map(job -> "Undo job " + job + " first")
                .orElse("Resolve the conflicts below and " + verb + " again");
        return "Nothing was written, because of a conflict in " + paths + ". " + first + ", or name the other paths to "
                + verb + " only those.";
    }

    private static String details(WorkspaceReport report, int mostItems) {
        StringBuilder text = new StringBuilder();
        boolean dryRun = report.effect() instanceof WorkspaceReport.Possible;
        report.items().stream()
                .limit(mostItems)
                .forEach(item -> text.append("\n  ").append(item(item, dryRun)));
        if (report.items().size() > mostItems) {
            text.append("\n  and ").append(report.items().size() - mostItems).append(" more");
        }
        report.notes().forEach(note -> text.append("\nnote: ").append(note));
        return text.toString();
    }

    private static String item(WorkspaceReport.Item item, boolean dryRun) {
        String action = switch (item.action()) {
            case CONFLICT -> "conflict in";
            case LOST -> "can't restore";
            case REMOVED -> dryRun ? "would remove" : "removed";
            case LEFT -> dryRun ? "would leave" : "left";
            case MOVED -> dryRun ? "would move back" : "moved back";
            case RESTORED -> dryRun ? "would restore" : "restored";
        };
        PathReason reason = item.reason();
        return action + " " + Receipt.inOneLine(item.path() + (reason == null ? "" : " (" + of(reason) + ")"));
    }

    private static String of(PathReason reason) {
        return switch (reason.kind()) {
            case EDITED_SINCE -> "it has been edited since";
            case REMOVED_SINCE -> "it has been removed since";
            case CHANGED_BY_LATER_JOB -> "job " + reason.related() + " has changed it since";
            case TOO_LARGE_OR_UNREADABLE -> "what is there now is too large or can't be read";
            case IGNORED_AND_EDITED_SINCE -> "it was ignored, and has changed again since";
            case FOLDER_REPLACED -> "something else is where this folder was";
            case REPOSITORY_MOVED -> "this repository has been moved or removed since";
            case FOLDER_IN_THE_WAY ->
                "a folder is in its place, with something in it that must stay or can't be stored";
            case FOLDER_NOT_WRITABLE -> "its folder can't be written";
            case OTHER_SPELLING_EXISTS ->
                "a file exists whose name differs only in case or accents, which this disk takes for the same file";
            case ORIGIN_TAKEN -> "something else is at " + reason.related() + ", where it came from";
            case MOVED_FROM -> "from " + reason.related();
            case MAY_HOLD_LOST_CONTENT -> "it may hold what was in " + reason.related() + ", which can't be restored";
            case REMOVED_AND_NOT_STORED -> "the job removed it, and it was ignored, unreadable or too large to store";
            case OVERWRITTEN_AND_NOT_STORED ->
                "the job changed it, and it was ignored, unreadable or too large to store";
            case APPEARED_DURING_A_COMMAND -> "it appeared while one of the agent's commands ran, so it may be yours";
            case MOVED_IN -> "it was moved or copied in, and may be the only copy";
            case CHANGED_BY_SOMEONE_ELSE -> "someone else changed it during the job";
            case NEW_AND_NOT_STORED -> "it is new, and was ignored or too large to store";
            case ADDED_AFTER_THE_JOB -> "it was added after the job";
            case RESET_PAST_USERS_WORK -> "the agent reset git past your uncommitted work in it";
        };
    }
}
