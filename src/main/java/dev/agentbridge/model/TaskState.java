package dev.agentbridge.model;

import java.util.Locale;

/** How a task of the queue stands. The constants' names are stored, and in lower case they are public API. */
public enum TaskState {
    /** It waits for its turn, for the task before it, or for a fault to be mended. */
    QUEUED,
    /** It waits for a plan's reset. */
    WAITING,
    RUNNING,
    DONE,
    NEEDS_YOU,
    FAILED,
    /** The task that it comes after didn't succeed. */
    SKIPPED,
    /** A later release stored a state that this one doesn't know. */
    UNKNOWN;

    public String wireName() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean isInLine() {
        return this == QUEUED || this == WAITING;
    }

    /** True if nothing more happens to the task until a person acts. */
    public boolean hasEnded() {
        return !isInLine() && this != RUNNING;
    }
}
