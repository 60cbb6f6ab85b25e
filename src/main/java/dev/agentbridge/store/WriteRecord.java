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
 * The format of {@code run.json}, which says what stage a write has reached. Paths are stored as URIs, which keep their
 * bytes under any locale.
 *
 * @param head the repository's HEAD and stash when the write began
 * @param noUndo a sentence that says why the job's changes can't be separated from later ones; null if they can
 * @param nestedHeads the HEAD and stash of each repository inside the workspace when the write began, keyed by its path
 * @param partly true if an undo has left some of the job's changes in place
 * @param copy null unless the job is isolated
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
     * @param number the number of the copy, among those of its workspace
     * @param fingerprint the workspace's fingerprint when that copy was filled
     * @param doubtful the paths in which the agent reset git, so that their change may only be the loss of the user's
     *     uncommitted work
     * @param applyFailedCheck true if an apply has found that the check fails on the merged result
     * @param absorbed the earlier jobs whose held results are a part of this one
     */
    @RecordBuilder
    @RecordFiles.SnakeCase
    public record ResultRecord(
            int number, Long fingerprint, List<String> doubtful, boolean applyFailedCheck, List<String> absorbed)
            implements WriteRecordResultRecordBuilder.With {}

    /** Returns {@code copy} for a job that is known to be isolated, and throws if it is missing. */
    public ResultRecord result() throws IOException {
        return Optional.ofNullable(copy).orElseThrow(() -> new IOException("its record is damaged"));
    }

    public record HeadRecord(String branch, String commit, String stash) {}

    public WriteRecord {
        // Release 0.1.0 also refused an undo after HEAD had moved, with a sentence that began like this. That is no
        // longer a reason.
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

    /**
     * Returns the record as it is after an undo or a redo. A landing that was cut off keeps its stage until all of it
     * has been undone.
     */
    public WriteRecord at(Changes.Standing standing) {
        return stage == Stage.LANDING
                ? this
                : withStage(standing == Changes.Standing.MADE ? Stage.FINISHED : Stage.UNDONE)
                        .withPartly(standing == Changes.Standing.PARTLY_UNDONE);
    }
}
