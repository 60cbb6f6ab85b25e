package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request to undo a job's changes, or to redo them.
 *
 * @param jobId null for the job that the user most likely means
 * @param paths the files and folders to include; empty for all
 * @param all true to include what someone else changed during the job
 * @param typedIn the directory in which a person typed this; null for a tool call
 * @param keepDoubtful true to leave the added files that no editing step named, which may be the user's
 */
@RecordBuilder
public record UndoRequest(
        @Nullable String jobId,
        boolean redo,
        List<String> paths,
        boolean all,
        boolean dryRun,
        @Nullable Path typedIn,
        boolean keepDoubtful)
        implements UndoRequestBuilder.With {

    public static UndoRequest of(@Nullable String jobId) {
        return new UndoRequest(jobId, false, List.of(), false, false, null, false);
    }

    public WorkspaceReport.Operation operation() {
        return redo ? WorkspaceReport.Operation.REDO : WorkspaceReport.Operation.UNDO;
    }
}
