package dev.agentbridge.store;

import dev.agentbridge.model.Changes;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The format of {@code run.json}: how far a write's snapshots have come. URIs keep a path's bytes under any locale.
 *
 * @param head the repository's state at the start
 * @param noUndo why the job's changes can't be told from later ones, as a sentence
 * @param nestedHeads the same as {@code head} for each repository inside the workspace, by its path
 * @param partly whether an undo has left some of the job's changes in place
 */
@RecordBuilder
@RecordFiles.SnakeCase
public record RunRecord(
        Integer format,
        URI root,
        @Nullable URI repository,
        @Nullable HeadRecord head,
        Stage stage,
        @Nullable String noUndo,
        @Nullable String jobId,
        @Nullable Map<String, HeadRecord> nestedHeads,
        boolean partly)
        implements RunRecordBuilder.With {

    public enum Stage {
        STARTED,
        FINISHED,
        UNDONE
    }

    public record HeadRecord(String branch, String commit, String stash) {}

    public RunRecord {
        // Release 0.1.0 also gave a moved HEAD as a reason, which it no longer is.
        noUndo = noUndo != null && noUndo.startsWith("The run ") ? null : noUndo;
    }

    public Changes.Standing standing() {
        if (stage != Stage.UNDONE) {
            return Changes.Standing.MADE;
        }
        return partly ? Changes.Standing.PARTLY_UNDONE : Changes.Standing.UNDONE;
    }

    public RunRecord at(Changes.Standing standing) {
        return withStage(standing == Changes.Standing.MADE ? Stage.FINISHED : Stage.UNDONE)
                .withPartly(standing == Changes.Standing.PARTLY_UNDONE);
    }
}
