package dev.agentbridge.agents.host;

import org.jspecify.annotations.Nullable;

/**
 * One line of a report on the set-up.
 *
 * @param fix what the user can do about it
 * @param changed whether something was written that a host reads only when it starts
 */
public record Finding(
        Level level,
        String subject,
        String detail,
        @Nullable String fix,
        boolean changed) {
    public enum Level {
        OK,
        SKIPPED,
        WARNING,
        FAILED
    }

    public Finding(Level level, String subject, String detail, @Nullable String fix) {
        this(level, subject, detail, fix, false);
    }

    public static Finding ok(String subject, String detail) {
        return new Finding(Level.OK, subject, detail, null);
    }

    public static Finding changed(String subject, String detail) {
        return new Finding(Level.OK, subject, detail, null, true);
    }

    public static Finding skipped(String subject, String detail, @Nullable String fix) {
        return new Finding(Level.SKIPPED, subject, detail, fix);
    }

    public static Finding warning(String subject, String detail, @Nullable String fix) {
        return new Finding(Level.WARNING, subject, detail, fix);
    }

    public static Finding failed(String subject, String detail, @Nullable String fix) {
        return new Finding(Level.FAILED, subject, detail, fix);
    }

    /** Turns a failure into a warning, for an optional part that must not fail the whole set-up. */
    public Finding atWorstAWarning() {
        return level == Level.FAILED ? warning(subject, detail, fix) : this;
    }
}
