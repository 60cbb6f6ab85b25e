package dev.agentbridge.model;

/**
 * Why one path could not be undone, redone or landed, or what was done to it.
 *
 * @param related the job or the other paths to which the kind refers; empty if there are none
 */
public record PathReason(Kind kind, String related) {
    public enum Kind {
        EDITED_SINCE,
        REMOVED_SINCE,
        /** The related job has changed the path since. */
        CHANGED_BY_LATER_JOB,
        /** The related jobs have changed the path since, and none of them alone is the cause of the conflict. */
        CHANGED_BY_JOBS_OR_EDITS,
        /** A program is writing to the file, or it is a database whose journal is still there. */
        IN_USE,
        /** The file has conflict markers in the related folder, where a person has opened the result. */
        UNRESOLVED_MARKERS,
        /** The job changed a version of the file that the user has not committed. */
        DIFFERS_FROM_HEAD,
        TOO_LARGE_OR_UNREADABLE,
        IGNORED_AND_EDITED_SINCE,
        /** The file is a database's journal, and the database is not being put back as it was beside it. */
        JOURNAL_WITHOUT_ITS_DATABASE,
        FOLDER_REPLACED,
        REPOSITORY_MOVED,
        FOLDER_IN_THE_WAY,
        FOLDER_NOT_WRITABLE,
        /** The disk ignores letter case or accents, and has a file whose name differs only in those. */
        OTHER_SPELLING_EXISTS,
        /** The job moved the file here from the related path, and something else is at that path now. */
        ORIGIN_TAKEN,
        /** The file was moved back from the related path. */
        MOVED_FROM,
        /**
         * The file is new, and may hold the content of the related paths, which the job removed and no snapshot holds.
         */
        MAY_HOLD_LOST_CONTENT,
        REMOVED_AND_NOT_STORED,
        OVERWRITTEN_AND_NOT_STORED,
        REMOVED_FROM_IGNORED_FOLDER,
        OVERWRITTEN_IN_IGNORED_FOLDER,
        /** No editing step named the new file, so the user may have saved it while a command of the agent's ran. */
        APPEARED_DURING_A_COMMAND,
        MOVED_IN,
        CHANGED_BY_SOMEONE_ELSE,
        NEW_AND_NOT_STORED,
        ADDED_AFTER_THE_JOB,
        /** The agent reset git or changed branch in its copy, so the change may only be the loss of the user's work. */
        RESET_PAST_USERS_WORK
    }

    public static PathReason of(Kind kind) {
        return new PathReason(kind, "");
    }
}
