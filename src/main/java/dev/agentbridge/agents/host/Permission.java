package dev.agentbridge.agents.host;

/** The calls that a host may make to the user's other agents without asking first. */
public enum Permission {
    READS,
    /** Calls that edit files and run commands, as well as those that only read. */
    WRITES
}
