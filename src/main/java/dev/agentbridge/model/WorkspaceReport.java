package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What came of an undo, a redo, an apply or a discard. It holds facts, which {@code ReportText} puts into words.
 *
 * @param jobId null when no job was found
 * @param items what was done to each path, or would be, and which paths were left alone or are in the way
 * @param notes anything else that the user should know, a sentence each
 * @param otherBranch set if a person has landed a result away from the branch on which its job began
 * @param heldAgain true if an undo has taken back a part of a result, so that an apply and not a redo reverses it
 */
@RecordBuilder
public record WorkspaceReport(
        @Nullable String jobId,
        Operation operation,
        Effect effect,
        List<Item> items,
        List<String> notes,
        @Nullable OtherBranch otherBranch,
        boolean heldAgain)
        implements WorkspaceReportBuilder.With {

    public enum Operation {
        UNDO,
        REDO,
        APPLY,
        DISCARD;

        /** The name of the command, and of the tool's action. */
        public String verb() {
            return name().toLowerCase(Locale.ROOT);
        }

        /** The operation that takes back what this one wrote. */
        public Operation reverse() {
            return this == UNDO ? REDO : UNDO;
        }
    }

    public sealed interface Effect {}

    /** The operation went through, and wrote or removed this many files. */
    public record Done(int files) implements Effect {}

    /** A dry run found that the operation would write or remove this many files. */
    public record Possible(int files) implements Effect {}

    public enum NothingToDo implements Effect {
        NO_CHANGE_RECORDED,
        ALREADY_UNDONE,
        NEVER_UNDONE,
        FILES_ALREADY_MATCH,
        /** All that remains is in the report's items, as paths that are left alone. */
        ONLY_LEFTOVERS
    }

    /**
     * Nothing was written, because of the paths in the report's items.
     *
     * @param lines a patch that puts conflict markers around the colliding lines, as far as the reader may see them
     */
    public record Conflict(String lines) implements Effect {
        public Conflict() {
            this("");
        }
    }

    /** The result became the one commit of a new branch. */
    public record Branched(String branch, String commit, int files) implements Effect {}

    /** Nothing was written, because the user may not expect the result in the workspace as it is now. */
    public sealed interface Doubt extends Effect {}

    /** A git operation such as a rebase is unfinished in that repository, and aborting it would wipe the result. */
    public record OpenOperation(String operation, Path repository) implements Doubt {}

    /** That repository was on one branch or commit when the job began, and is on another now. */
    public record OtherBranch(String then, String now, Path repository) implements Doubt {}

    /** Nothing was written, because a file that the result changes was saved during the check or the landing. */
    public record Overtaken() implements Doubt {}

    /** Nothing was written, because the check could not be run on what would land. {@code why} completes "The verify command ...". */
    public record NotChecked(String why) implements Effect {}

    /** The result merges, but the check fails on the merged files. {@code failure} completes "The verify command ...". */
    public record CheckFailed(String failure) implements Effect {}

    /** Writing failed half way. Running the operation again finishes it. */
    public record Stopped(String cause) implements Effect {}

    /** Writing failed half way, and what had been written was taken back. */
    public record RolledBack(String cause) implements Effect {}

    /** Nothing was tried. The message is that of a {@link Refusal}. */
    public record Refused(String message) implements Effect {}

    /** The operation and its effect in one word. The lower-case names are in the log, and so are public API. */
    public enum Result {
        UNDONE,
        REDONE,
        APPLIED,
        DISCARDED,
        NOT_MERGED,
        CHECK_FAILED,
        POSSIBLE,
        NOTHING_TO_UNDO,
        /** The undo did all that it could, and the job destroyed something that it can't bring back. */
        INCOMPLETE,
        CONFLICT,
        REFUSED,
        FAILED
    }

    public record Item(Action action, String path, @Nullable PathReason reason) {}

    /** The constants are in the order in which they matter to a reader. */
    public enum Action {
        CONFLICT,
        /** The file was written with conflict markers. */
        MARKED,
        /** The path was not landed with the others, and still waits. */
        HELD,
        /** The job removed or overwrote the path, and nothing holds what was there. */
        LOST,
        REMOVED,
        LEFT,
        MOVED,
        RESTORED
    }

    public static WorkspaceReport of(Operation operation, Effect effect) {
        return new WorkspaceReport(null, operation, effect, List.of(), List.of(), null, false);
    }

    public static WorkspaceReport refused(Operation operation, String why) {
        return of(operation, new Refused(why));
    }

    /** The paths that an undo can't bring back. */
    public List<Item> lost() {
        return items.stream().filter(item -> item.action() == Action.LOST).toList();
    }

    public Result result() {
        if (!lost().isEmpty() && (effect instanceof Done || effect instanceof NothingToDo)) {
            return Result.INCOMPLETE;
        } else if (effect instanceof Done) {
            return switch (operation) {
                case UNDO -> Result.UNDONE;
                case REDO -> Result.REDONE;
                case APPLY -> Result.APPLIED;
                case DISCARD -> Result.DISCARDED;
            };
        } else if (effect instanceof Branched) {
            return Result.APPLIED;
        } else if (effect instanceof Possible) {
            return Result.POSSIBLE;
        } else if (effect instanceof NothingToDo) {
            return Result.NOTHING_TO_UNDO;
        } else if (effect instanceof Conflict || effect instanceof Doubt) {
            return operation == Operation.APPLY ? Result.NOT_MERGED : Result.CONFLICT;
        } else if (effect instanceof CheckFailed) {
            return Result.CHECK_FAILED;
        }
        return effect instanceof Refused ? Result.REFUSED : Result.FAILED;
    }

    /** True if files in the workspace were written, so that the user should be told how to take that back. */
    public boolean wrote() {
        return (effect instanceof Done && operation != Operation.DISCARD) || effect instanceof Stopped;
    }

    /** True if an agent could overcome what stopped this landing, by making its changes again. */
    public boolean anotherRoundCouldHelp() {
        return effect instanceof CheckFailed || (effect instanceof Conflict && !waitsForTheUser());
    }

    /** True if a path is in the way for a reason that has nothing to do with the result's content. */
    public boolean waitsForTheUser() {
        return hasReason(PathReason.Kind.IN_USE) || hasReason(PathReason.Kind.FOLDER_NOT_WRITABLE);
    }

    public boolean hasReason(PathReason.Kind kind) {
        return items.stream()
                .flatMap(item -> Stream.ofNullable(item.reason()))
                .anyMatch(reason -> reason.kind() == kind);
    }

    public WorkspaceReport plusNotes(List<String> more) {
        return withNotes(Stream.concat(notes.stream(), more.stream()).toList());
    }

    public Status status() {
        return switch (result()) {
            case UNDONE, REDONE, APPLIED, DISCARDED, POSSIBLE, NOTHING_TO_UNDO -> Status.OK;
            case NOT_MERGED -> Status.CONFLICT;
            case CHECK_FAILED -> Status.VERIFY_FAILED;
            case CONFLICT, REFUSED -> Status.REFUSED;
            case FAILED, INCOMPLETE -> Status.FAILED;
        };
    }
}
