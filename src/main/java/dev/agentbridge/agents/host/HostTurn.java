package dev.agentbridge.agents.host;

import dev.agentbridge.model.CapUse;
import java.util.List;

/**
 * How a turn in a host began.
 *
 * @param caps the plan's caps, as of the host's last request
 * @param spentOfModel the used-up caps of that request's model, if it has an allowance of its own
 * @param hasCredits true if the host goes on with paid credit when a cap is used up
 */
public record HostTurn(Origin origin, Mode mode, List<CapUse> caps, List<CapUse> spentOfModel, boolean hasCredits) {
    public enum Origin {
        TYPED,
        QUEUED,
        /** A script began the turn, or we can't tell who did. Nobody may be there to see a question or an answer. */
        UNATTENDED
    }

    /** What the host lets its own model do in this turn. */
    public enum Mode {
        /** The turn is read-only or planning, or its mode can't be read. */
        READ_ONLY,
        /** It may edit the project, inside the host's sandbox. */
        CONFINED,
        UNCONFINED
    }
}
