package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What came of an undo, a redo, an apply or a discard. It holds facts, which {@code ReportText} puts into words.
 *
 * @param jobId null when no job was found
 * @param items what was done to each path, or would be, and which paths were left alone or are in the way
 * @param notes anything else that the user should know, a sentence each
 */
@RecordBuilder
public record WorkspaceReport(
        @Nullable String jobId, Operation operation, Effect effect, List<Item> items, List<String> notes)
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

    /** Nothing was written, because of the paths in the report's items. */
    public record Conflict() implements Effect {}

    /** The result merges, but the check fails on the merged files, so nothing was written. */
    public record CheckFailed(Outcome.Verification check) implements Effect {}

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
        /** The job removed or overwrote the path, and nothing holds what was there. */
        LOST,
        REMOVED,
        LEFT,
        MOVED,
        RESTORED
    }

    public static WorkspaceReport of(Operation operation, Effect effect) {
        return new WorkspaceReport(null, operation, effect, List.of(), List.of());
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
        } else if (effect instanceof Possible) {
            return Result.POSSIBLE;
        } else if (effect instanceof NothingToDo) {
            return Result.NOTHING_TO_UNDO;
        } else if (effect instanceof Conflict || effect instanceof RolledBack) {
            return operation == Operation.APPLY ? Result.NOT_MERGED : Result.CONFLICT;
        } else if (effect instanceof CheckFailed) {
            return Result.CHECK_FAILED;
        }
        return effect instanceof Stopped ? Result.FAILED : Result.REFUSED;
    }

    /** True if files in the workspace were written, so that the user should be told how to take that back. */
    public boolean wrote() {
        return (effect instanceof Done && operation != Operation.DISCARD) || effect instanceof Stopped;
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
