package dev.agentbridge.model;

import org.jspecify.annotations.Nullable;

/** Where a write does its work. The constants' names are stored, so they must not change. */
public enum Isolation {
    /**
     * The caller didn't choose. When the request is admitted, the job that it continues decides, or else the user's
     * setting.
     */
    USUAL,
    /** The job works in the workspace itself. */
    NONE,
    /** The job works in a private copy, and its result lands when the job succeeds. */
    LAND,
    /** The job works in a private copy, and its result waits for an apply. */
    HOLD,
    /** A later release stored a choice that this one doesn't know. */
    UNKNOWN;

    public static Isolation asked(@Nullable Boolean isolate, boolean hold) {
        if (hold) {
            return HOLD;
        }
        if (isolate == null) {
            return USUAL;
        }
        return isolate ? LAND : NONE;
    }

    public boolean usesCopy() {
        return this == LAND || this == HOLD;
    }
}
