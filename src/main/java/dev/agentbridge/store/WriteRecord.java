package dev.agentbridge.store;

import dev.agentbridge.model.Changes;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The format of {@code run.json}: how far a write's snapshots have come. URIs keep a path's bytes under any locale.
 *
 * @param head the repository's state at the start
 * @param noUndo why the job's changes can't be told from later ones, as a sentence
 * @param nestedHeads the same as {@code head} for each repository inside the workspace, by its path
 * @param partly whether an undo has left some of the job's changes in place
 * @param copy set for an isolated job
 */
@RecordBuilder
@RecordFiles.SnakeCase
public record WriteRecord(
        Integer format,
        URI root,
        @Nullable URI repository,
        @Nullable HeadRecord head,
        Stage stage,
        @Nullable String noUndo,
        @Nullable String jobId,
        @Nullable Map<String, HeadRecord> nestedHeads,
        boolean partly,
        @Nullable ResultRecord copy)
        implements WriteRecordBuilder.With {

    public enum Stage {
        /** A write in place has its first snapshot, and not yet its last. */
        STARTED,
        /** The changes are in the workspace, and can be undone. */
        FINISHED,
        UNDONE,
        /** This stage and the next two are those of an isolated result. {@code IsolatedResult} describes them. */
        HELD,
        LANDING,
        DISCARDED,
        /** A later release stored a stage that this one doesn't know. */
        UNKNOWN
    }

    /**
     * Where an isolated job's result came from.
     *
     * @param number which of the workspace's copies
     * @param fingerprint of the workspace when that copy was filled
     * @param doubtful the paths whose change may be no more than git dropping the user's uncommitted work
     * @param applyFailedCheck whether an apply has found that the check fails on the merged result
     * @param absorbed the earlier jobs whose held results are a part of this one
     */
    @RecordBuilder
    @RecordFiles.SnakeCase
    public record ResultRecord(
            int number, Long fingerprint, List<String> doubtful, boolean applyFailedCheck, List<String> absorbed)
            implements WriteRecordResultRecordBuilder.With {}

    /** For a run that is known to be isolated. */
    public ResultRecord result() throws IOException {
        return Optional.ofNullable(copy).orElseThrow(() -> new IOException("its record is damaged"));
    }

    public record HeadRecord(String branch, String commit, String stash) {}

    public WriteRecord {
        // Release 0.1.0 also gave a moved HEAD as a reason, which it no longer is.
        noUndo = noUndo != null && noUndo.startsWith("The run ") ? null : noUndo;
    }

    public Changes.Standing standing() {
        return switch (stage) {
            case STARTED, FINISHED -> Changes.Standing.MADE;
            case UNDONE -> partly ? Changes.Standing.PARTLY_UNDONE : Changes.Standing.UNDONE;
            case HELD -> Changes.Standing.HELD;
            case LANDING -> Changes.Standing.PARTLY_LANDED;
            case DISCARDED -> Changes.Standing.DISCARDED;
            case UNKNOWN -> Changes.Standing.UNKNOWN;
        };
    }

    /** After an undo or a redo. A landing that was cut off stays so until all of it is taken back. */
    public WriteRecord at(Changes.Standing standing) {
        return stage == Stage.LANDING
                ? this
                : withStage(standing == Changes.Standing.MADE ? Stage.FINISHED : Stage.UNDONE)
                        .withPartly(standing == Changes.Standing.PARTLY_UNDONE);
    }
}
