package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What changed in the workspace during a job.
 *
 * @param recorded false when a snapshot is missing, so that nothing is known
 * @param files the job's own changes
 * @param others what someone else changed meanwhile
 * @param patch the whole patch when it is small enough for a receipt
 * @param unseen the first few paths that the snapshots don't cover, in which a change would not be listed
 * @param notes what the diff leaves out, or why there is no undo, a sentence each
 * @param hold set while an isolated job's result waits to land
 * @param branches the branches that a person has made of an isolated job's result
 */
@RecordBuilder
public record Changes(
        boolean recorded,
        List<File> files,
        List<File> others,
        @Nullable String patch,
        @Nullable String unseen,
        List<String> notes,
        Standing standing,
        @Nullable Hold hold,
        List<String> branches)
        implements ChangesBuilder.With {
    public static final int MAX_PATCH_BYTES = 8 * 1024;

    public static final Changes NONE =
            new Changes(true, List.of(), List.of(), null, null, List.of(), Standing.MADE, null, List.of());

    public static Changes unknown(String why) {
        return NONE.withRecorded(false).withNotes(List.of(why));
    }

    /** Where a job's changes are now. The constants' names are stored, so they must not change. */
    public enum Standing {
        /** They are in the workspace, whether they were made there or have landed. */
        MADE,
        PARTLY_UNDONE,
        UNDONE,
        /** They were made in a private copy, and have not landed. */
        HELD,
        /** Only some of them have landed, because a person chose those or because the landing was cut off. */
        PARTLY_LANDED,
        DISCARDED,
        /** They were committed to a new branch, and have not reached the workspace. */
        ON_BRANCH,
        /** They were held when last seen, and the snapshots that held them have been pruned or deleted since. */
        EXPIRED,
        /** A later release stored a standing that this one doesn't know. */
        UNKNOWN;

        /** True if at least some of the changes are in the workspace. */
        public boolean isInWorkspace() {
            return this == MADE || this == PARTLY_UNDONE || this == PARTLY_LANDED;
        }

        /** True if all of the changes reached the workspace, even if they were undone afterwards. */
        public boolean hasLanded() {
            return this == MADE || canRedo();
        }

        public boolean canRedo() {
            return this == PARTLY_UNDONE || this == UNDONE;
        }

        public boolean canApply() {
            return this == HELD || this == PARTLY_LANDED;
        }
    }

    /**
     * One changed path.
     *
     * @param path relative to the workspace root
     * @param movedFrom the old path of a file or folder that the snapshots don't cover, of which only the move is
     *     known; otherwise null
     */
    public record File(
            String path,
            Kind kind,
            Content content,
            int added,
            int removed,
            @Nullable String movedFrom) {}

    public enum Kind {
        ADDED,
        MODIFIED,
        DELETED,
        /** A later release stored a kind that this one doesn't know. */
        UNKNOWN
    }

    /** What kind of content a changed file has. Only text has line counts. */
    public enum Content {
        TEXT,
        BINARY,
        /** The file is ignored or came from an ignored file, so no patch shows its content. */
        WITHHELD,
        NOT_COMPARED,
        /** A later release stored a kind of content that this one doesn't know. */
        UNKNOWN
    }
}
