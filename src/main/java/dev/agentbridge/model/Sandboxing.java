package dev.agentbridge.model;

/**
 * What a request says about confining its write. The user's {@code sandbox} setting has the last word. The constants'
 * names are stored, so they must not change.
 */
public enum Sandboxing {
    /** Somebody is watching, so the write is confined only if the setting is {@code always}. */
    USUAL,
    /** Nobody is watching, so the write is confined unless the setting is {@code off}. */
    UNATTENDED,
    /** The person who queued the task let it run without a sandbox, whatever the setting is. */
    WAIVED,
    /** A later release stored a choice that this one doesn't know. */
    UNKNOWN
}
