package dev.agentbridge.core.admit;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A file or folder whose content an agent does not get.
 *
 * @param source the settings file that withholds it, or the withheld file of which it is a copy or a link's target. It
 *     is null if the file's name is reason enough
 */
record Withheld(Path place, Reason reason, @Nullable Path source) {
    enum Reason {
        SECRET_STORE,
        PATTERN,
        DENIED,
        COPIED,
        LINKED,
        AGENT_FORBIDDEN,
        RETAINS_DATA,
        OUTSIDE_ROOTS,
        UNKNOWN_RULES
    }

    String why() {
        return switch (reason) {
            case SECRET_STORE -> "looks like a secret store";
            case PATTERN -> "matches withhold in " + source;
            case DENIED -> "denied in " + source;
            case COPIED -> "a copy of " + source + ", which is withheld";
            case LINKED -> "the target of the link " + source + ", which is withheld";
            case AGENT_FORBIDDEN -> "allowed_agents in " + source + " leaves this agent out";
            case RETAINS_DATA -> "require_zdr in " + source + " rules this model out";
            case UNKNOWN_RULES -> "the rules for it can't be read";
            case OUTSIDE_ROOTS -> "outside allowed_roots in " + source;
        };
    }
}
