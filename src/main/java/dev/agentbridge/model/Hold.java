package dev.agentbridge.model;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a result that waits to land. It is read from the result itself each time, and never stored with the
 * job.
 *
 * @param obstacle what stopped the last try to land it
 * @param failedCheck true if its check failed when it last ran, and the result has not been edited since
 * @param expiresAt null while it is the result of a task in the queue, which keeps it
 * @param landedPaths the files that a person has landed already
 * @param cutOff true if a landing stopped half way, because its server died or the disk failed
 * @param openAt the folder in which a person has opened it
 */
public record Hold(
        Reason obstacle,
        boolean failedCheck,
        @Nullable Instant expiresAt,
        List<String> landedPaths,
        boolean cutOff,
        @Nullable Path openAt) {
    /** How long a job and its result are kept after they were last used. */
    public static final Duration KEPT = Duration.ofDays(7);

    public Hold withoutExpiry() {
        return new Hold(obstacle, failedCheck, null, landedPaths, cutOff, openAt);
    }

    /** The constants' names are stored, so they must not change. */
    public enum Reason {
        NONE,
        /** Lines collide, which conflict markers can show. */
        COLLIDING_LINES,
        /** Whole paths collide, as two versions of an image do. */
        COLLIDING_FILES,
        /** The user has to finish something first, such as a rebase, or close a file. */
        BUSY_WORKSPACE,
        /** The user is on another branch than when the job began. */
        OTHER_BRANCH,
        /** Its check could not run, or could not show that what would land passes. */
        UNCHECKED,
        /** A later release stored an obstacle that this one doesn't know. */
        UNKNOWN
    }
}
