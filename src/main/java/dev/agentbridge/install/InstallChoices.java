package dev.agentbridge.install;

import dev.agentbridge.model.Target;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked of one install.
 *
 * @param allow true to let the hosts make read-only calls without asking
 * @param plans the list that the user has just chosen, or null if they chose nothing. It is empty if they said no to
 *     every agent
 */
public record InstallChoices(
        boolean withPlugins,
        boolean allow,
        Writes writes,
        @Nullable List<Target> plans) {

    /** Whether the hosts are to ask before a call that writes. */
    public enum Writes {
        AS_BEFORE,
        UNASKED,
        ASK_FIRST
    }

    /** Nobody wants to be asked before a read and not before a write, so allowing writes allows reads too. */
    boolean allowsReads() {
        return allow || writes == Writes.UNASKED;
    }

    boolean changesConsent() {
        return allow || writes != Writes.AS_BEFORE || plans != null;
    }
}
