package dev.agentbridge.model;

/** What an agent may do, from least to most. */
public enum Access {
    /** The agent changes nothing. */
    READ,
    /** The agent edits files, but runs no command without approval. */
    EDIT,
    /** The agent edits files and runs commands. */
    FULL,
    /** A later release stored an access that this one doesn't know. */
    UNKNOWN;

    public boolean mayWrite() {
        return this != READ;
    }

    /** The name that users see in the {@code mode} argument, in receipts and in the log. */
    public String mode() {
        return switch (this) {
            case READ -> "plan";
            case EDIT, FULL -> "write";
            case UNKNOWN -> "unknown";
        };
    }
}
