package dev.agentbridge.model;

/** How a job relates to the one that it continues. The constants' names are stored, so they must not change. */
public enum Sequel {
    /** It finishes the earlier job's work, or acts on its findings. */
    TAKES_OVER,
    /** It is a task of its own that starts from the earlier job's result, even if that has gone to a branch. */
    BUILDS_ON,
    /** Its task is a person's reply to the earlier job's answer. */
    REPLIES,
    /** The earlier job was cut off in its check. This one runs that check, and starts an agent only for a retry. */
    CHECKS,
    /** A later release stored a relation that this one doesn't know. */
    UNKNOWN
}
