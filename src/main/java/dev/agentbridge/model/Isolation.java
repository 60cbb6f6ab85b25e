package dev.agentbridge.model;

import org.jspecify.annotations.Nullable;

/** Where a write runs. The names are stored. */
public enum Isolation {
    /** The caller left it open. Admission settles it by the job that this one follows, or by the user's setting. */
    USUAL,
    /** In the workspace itself. */
    NONE,
    /** In a private copy, whose result lands when the job succeeds. */
    LAND,
    /** In a private copy, whose result waits for an apply. */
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
