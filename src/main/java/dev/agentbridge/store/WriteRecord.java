package dev.agentbridge.store;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Hold;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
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
        /** This stage and the next three are those of an isolated result. {@code LockedResult} describes them. */
        HELD,
        LANDING,
        DISCARDED,
        BRANCHED,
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
     * @param applyFailedCheck true if the check failed when it last ran on this result, be it in the job or in an apply
     * @param absorbed the earlier jobs whose held results are a part of this one
     * @param begunAt when the first fill of the copy was over, by the file system's clock
     * @param passedOn identifies the result and the workspace on which the job's own check passed
     * @param obstacle what stopped the last try to land the result
     * @param inParts true if the result is partly landed because a person chose that, and no landing was cut off
     * @param opened the folder in which a person has opened the result
     * @param branches the branches that were made of the result, or of parts of it
     * @param revision the changed files, if a person has made them differ from those in the job's own record
     * @param absorbedAs the digest that each absorbed result had when it was taken in, keyed by its job
     * @param laterCheck a sentence on the check's last run after the job had ended, or on why a landing went without it
     * @param landingNotes what else the receipt must say about how the result landed or was dropped, a sentence each
     * @param builtOn the job of another task, whose result this one started from
     * @param replacedBy the later job that includes this result, if that is why this one was discarded
     * @param publishing the branch that was last about to be made of the result
     */
    @RecordBuilder
    @RecordFiles.SnakeCase
    public record ResultRecord(
            int number,
            Long fingerprint,
            List<String> doubtful,
            boolean applyFailedCheck,
            List<String> absorbed,
            @Nullable Instant begunAt,
            @Nullable String passedOn,
            Hold.@Nullable Reason obstacle,
            boolean inParts,
            @Nullable OpenedRecord opened,
            @Nullable List<String> branches,
            @Nullable RevisionRecord revision,
            @Nullable Map<String, String> absorbedAs,
            @Nullable String laterCheck,
            @Nullable List<String> landingNotes,
            @Nullable String builtOn,
            @Nullable String replacedBy,
            @Nullable BranchRecord publishing)
            implements WriteRecordResultRecordBuilder.With {
        /** True if no check has passed on the result, and nobody has edited or checked it since its job. */
        public boolean standsAsItsJobLeftIt() {
            return passedOn == null && revision == null && laterCheck == null;
        }

        public static ResultRecord begun(int number, long fingerprint, Instant now) {
            return WriteRecordResultRecordBuilder.builder()
                    .number(number)
                    .fingerprint(fingerprint)
                    .doubtful(List.of())
                    .absorbed(List.of())
                    .begunAt(now)
                    .build();
        }

        public List<String> allBranches() {
            return branches == null ? List.of() : branches;
        }

        public Map<String, String> absorbedDigests() {
            return absorbedAs == null ? Map.of() : absorbedAs;
        }

        public List<String> allLandingNotes() {
            return landingNotes == null ? List.of() : landingNotes;
        }
    }

    /**
     * A copy that is kept for a person.
     *
     * @param marked the files that were written there with conflict markers
     * @param unresolved those of them that the person has edited, and that still have markers
     * @param branched the content of each edited file that has gone to a branch, keyed by its path
     * @param notes what the person has changed there that doesn't land, a sentence each
     */
    @RecordBuilder
    public record OpenedRecord(
            int number,
            URI folder,
            List<String> marked,
            List<String> unresolved,
            Map<String, String> branched,
            List<String> notes)
            implements WriteRecordOpenedRecordBuilder.With {}

    /** Returns {@code copy} for a job that is known to be isolated, and throws if it is missing. */
    public ResultRecord result() throws IOException {
        return Optional.ofNullable(copy).orElseThrow(() -> new IOException("its record is damaged"));
    }

    /** {@code digest} identifies the changes that the commit holds. */
    public record BranchRecord(String name, String commit, String digest) {}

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
            case BRANCHED -> Changes.Standing.ON_BRANCH;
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
