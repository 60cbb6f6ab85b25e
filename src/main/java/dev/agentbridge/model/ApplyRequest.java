package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an isolated job's result is to land.
 *
 * @param byHand false at the end of the job, when nobody has looked at the result yet
 * @param force true to land it without running its check, or although that has failed
 * @param markers true to write conflict markers where lines collide
 * @param branch the name of a new branch to commit it to, in place of the workspace's files
 * @param paths the files and folders to land; empty for all
 * @param typedIn the directory in which a person typed this; null for a tool call
 */
@RecordBuilder
public record ApplyRequest(
        boolean byHand,
        boolean force,
        boolean markers,
        @Nullable String branch,
        List<String> paths,
        @Nullable Path typedIn)
        implements ApplyRequestBuilder.With {
    public static final ApplyRequest WHOLE = new ApplyRequest(true, false, false, null, List.of(), null);
    public static final ApplyRequest AT_JOBS_END = WHOLE.withByHand(false);

    /** True if all of the result is to go into the workspace. */
    public boolean isWhole() {
        return branch == null && paths.isEmpty();
    }
}
