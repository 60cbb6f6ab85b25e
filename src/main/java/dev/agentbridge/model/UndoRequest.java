package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A wish to take a job's changes back, or to take that undo back.
 *
 * @param jobId null for the job that the user most likely means
 * @param paths the files and folders to keep to; empty for all
 * @param all includes what someone else changed during the run
 * @param typedIn the directory in which a person typed this; null for a tool call
 */
@RecordBuilder
public record UndoRequest(
        @Nullable String jobId,
        boolean redo,
        List<String> paths,
        boolean all,
        boolean dryRun,
        @Nullable Path typedIn) implements UndoRequestBuilder.With {

    public static UndoRequest of(@Nullable String jobId) {
        return new UndoRequest(jobId, false, List.of(), false, false, null);
    }

    public WorkspaceReport.Operation operation() {
        return redo ? WorkspaceReport.Operation.REDO : WorkspaceReport.Operation.UNDO;
    }
}
