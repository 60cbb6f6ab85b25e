package dev.agentbridge.model;

import java.util.Locale;

/** The status of a call. The lower-case names are public API. */
public enum Status {
    OK,
    RUNNING,
    /** Nothing was started. */
    REFUSED,
    NOT_INSTALLED,
    AUTH_REQUIRED,
    USAGE_LIMIT,
    FAILED,
    TIMED_OUT,
    CANCELLED,
    /** The server that ran the job stopped before the job had ended. */
    INTERRUPTED,
    VERIFY_FAILED,
    /** The agent finished in a copy, and its result doesn't merge. */
    CONFLICT,
    /** A later release stored a status that this one doesn't know. */
    UNKNOWN;

    public String wireName() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean isError() {
        return this != OK && this != RUNNING;
    }

    /** A status that this release doesn't know may be one of a job that is still to run. */
    public boolean hasEnded() {
        return this != RUNNING && this != UNKNOWN;
    }
}
