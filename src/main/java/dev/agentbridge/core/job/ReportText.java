package dev.agentbridge.core.job;

import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.model.WorkspaceReport.Operation;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Puts the report of an undo, a redo, an apply or a discard into the words that every door shares. */
public final class ReportText {
    /** How many paths a job's answer or error lists. */
    public static final int MOST_ITEMS_IN_A_JOB = 100;

    private static final String ONLY_FORCE = " As it is, only a forced apply lands it.";

    private static final Pattern HUNK = Pattern.compile("@@ -[\\d,]+ \\+(\\d+)");

    private ReportText() {}

    /** The whole report, for someone who asked for the operation. The door adds how to reverse it. */
    public static String of(WorkspaceReport report, int mostItems) {
        return summary(report) + details(report, mostItems);
    }

    /** What an apply that has ended says: its report, and the check if that failed. */
    public static String ofApply(Outcome apply, ReceiptReader reader) {
        Outcome.Verification check = apply.verification();
        return Objects.requireNonNullElse(apply.ending().error(), apply.ending().answer())
                + (check == null || check.passed() ? "" : "\n" + Receipt.ofCheck(apply.jobId(), check, reader));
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
                case DISCARD ->
                    done.files() > 0
                            ? "Discarded the rest, which was " + changesTo(done.files())
                            : "Discarded the result. Its diff can be read for as long as the job is kept.";
            };
        } else if (effect instanceof WorkspaceReport.Possible possible) {
            return "Nothing was written. This would " + operation.verb() + " " + changesTo(possible.files());
        } else if (effect instanceof WorkspaceReport.NothingToDo nothing) {
            return "There is nothing to " + operation.verb() + whyNothing(nothing, operation);
        } else if (effect instanceof WorkspaceReport.Conflict) {
            return conflict(report);
        } else if (effect instanceof WorkspaceReport.Branched made) {
            return "Committed " + changesTo(made.files()) + " The commit is " + made.commit() + ", on the new branch "
                    + made.branch() + ". Your files and your index are as they were.";
        } else if (effect instanceof WorkspaceReport.Doubt doubt) {
            return "The result is held, because " + of(doubt);
        } else if (effect instanceof WorkspaceReport.NotChecked unchecked) {
            return "The result did not land, because the verify command " + unchecked.why() + "." + ONLY_FORCE;
        } else if (effect instanceof WorkspaceReport.CheckFailed failed) {
            return "The result did not land, because the verify command " + failed.failure() + " on the merged files."
                    + ONLY_FORCE;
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

    /** Words a doubt as the rest of a sentence, and adds what to do about it. */
    private static String of(WorkspaceReport.Doubt doubt) {
        if (doubt instanceof WorkspaceReport.OpenOperation open) {
            return "git is in the middle of " + open.operation() + " in " + open.repository()
                    + ". Aborting that would wipe the result, so finish or abort it first.";
        } else if (doubt instanceof WorkspaceReport.OtherBranch moved) {
            return branchChange(moved) + ". Apply it on the branch where you want it.";
        }
        return "files that it changes kept being saved while it was checked or written. Apply it when you have"
                + " finished with them.";
    }

    private static String branchChange(WorkspaceReport.OtherBranch moved) {
        return "the job began on " + moved.then() + ", and " + moved.repository() + " is now on " + moved.now();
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
        if (report.effect() instanceof WorkspaceReport.Conflict conflict
                && !conflict.lines().isBlank()) {
            text.append("\nThe lines that collide:\n").append(asInTheFiles(conflict.lines()));
        }
        if (report.otherBranch() != null) {
            text.append("\nnote: Check that this is where you want it: ")
                    .append(branchChange(report.otherBranch()))
                    .append('.');
        }
        report.notes().forEach(note -> text.append("\nnote: ").append(note));
        return text.toString();
    }

    /** Shows a patch that only adds markers as the text that the files would hold, with each part's path and line. */
    private static String asInTheFiles(String patch) {
        List<String> shown = new ArrayList<>();
        String file = "";
        boolean inHunk = false;
        for (String line : patch.lines().toList()) {
            Matcher hunk = HUNK.matcher(line);
            if (line.startsWith("diff --git ")) {
                inHunk = false;
            } else if (hunk.lookingAt()) {
                inHunk = true;
                shown.add("  " + file + ", from line " + hunk.group(1) + ":");
            } else if (!inHunk && line.startsWith("+++ ")) {
                file = line.substring("+++ ".length())
                        .replaceFirst("^(\"?)b/", "$1")
                        .strip();
            } else if (inHunk && (line.startsWith("+") || line.startsWith(" "))) {
                shown.add("    " + Excerpts.head(line.substring(1), 300));
            }
        }
        return String.join("\n", shown);
    }

    private static String item(WorkspaceReport.Item item, boolean dryRun) {
        String action = switch (item.action()) {
            case CONFLICT -> "conflict in";
            case MARKED -> "conflict markers to resolve in";
            case HELD -> "still held:";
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
            case CHANGED_BY_JOBS_OR_EDITS ->
                "it has been changed more than once since, among others by job " + reason.related();
            case IN_USE ->
                "a program is writing to it, or it is a database with an open journal; close that program first";
            case UNRESOLVED_MARKERS -> "it still has conflict markers in " + reason.related();
            case DIFFERS_FROM_HEAD ->
                "the job changed a version of it that differs from the one in HEAD; commit your own changes to it first, or apply without a branch";
            case TOO_LARGE_OR_UNREADABLE -> "what is there now is too large or can't be read";
            case IGNORED_AND_EDITED_SINCE -> "it was ignored, and has changed again since";
            case JOURNAL_WITHOUT_ITS_DATABASE ->
                "it is a database's journal, and putting it back could wipe out what has been written to the database since";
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
            case REMOVED_FROM_IGNORED_FOLDER -> "it is in an ignored folder, and was removed while the job ran";
            case OVERWRITTEN_IN_IGNORED_FOLDER -> "it is in an ignored folder, and was changed while the job ran";
            case APPEARED_DURING_A_COMMAND -> "it appeared while one of the agent's commands ran, so it may be yours";
            case MOVED_IN -> "it was moved or copied in, and may be the only copy";
            case CHANGED_BY_SOMEONE_ELSE -> "someone else changed it during the job";
            case NEW_AND_NOT_STORED -> "it is new, and was ignored or too large to store";
            case ADDED_AFTER_THE_JOB -> "it was added after the job";
            case RESET_PAST_USERS_WORK -> "the agent reset git or changed branch, which took your own work out of it";
        };
    }
}
