package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of an undo or a redo, or of applying or discarding what an isolated job holds.
 *
 * @param jobId null when no job was found
 * @param message one or two sentences for the user
 * @param items what was done to each path, or would be, and what was left or is in the way
 * @param notes how git's state now differs from the files
 */
@RecordBuilder
public record WorkspaceReport(
        @Nullable String jobId, Result result, String message, List<Item> items, List<String> notes)
        implements WorkspaceReportBuilder.With {

    public enum Result {
        UNDONE,
        REDONE,
        APPLIED,
        DISCARDED,
        /** An apply met a conflict. */
        NOT_MERGED,
        /** An apply merged, but its check then failed. */
        CHECK_FAILED,
        /** A dry run that would have written. */
        POSSIBLE,
        /** There was nothing left to take back. */
        NOTHING_TO_UNDO,
        CONFLICT,
        REFUSED,
        /** Writing stopped half way; running it again finishes the rest. */
        FAILED
    }

    /** {@code detail} is the reason or, for a move, the path that it came from. */
    public record Item(Action action, String path, String detail) {}

    /** In the order in which they matter to a reader. */
    public enum Action {
        CONFLICT,
        REMOVED,
        LEFT,
        MOVED,
        RESTORED
    }

    public static WorkspaceReport of(Result result, String message) {
        return new WorkspaceReport(null, result, message, List.of(), List.of());
    }

    public static WorkspaceReport refused(String why) {
        return of(Result.REFUSED, why);
    }

    /** Whether the workspace was written to, so that there is a way back to name. */
    public boolean wrote() {
        return result == Result.UNDONE
                || result == Result.REDONE
                || result == Result.APPLIED
                || result == Result.FAILED;
    }

    public Status status() {
        return switch (result) {
            case UNDONE, REDONE, APPLIED, DISCARDED, POSSIBLE, NOTHING_TO_UNDO -> Status.OK;
            case NOT_MERGED -> Status.CONFLICT;
            case CHECK_FAILED -> Status.VERIFY_FAILED;
            case CONFLICT, REFUSED -> Status.REFUSED;
            case FAILED -> Status.FAILED;
        };
    }
}
