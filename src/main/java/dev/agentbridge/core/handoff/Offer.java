package dev.agentbridge.core.handoff;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.core.plans.Obstacle;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Target;
import java.util.List;

/** What to do for a user whose turn in a host has failed. The door puts it into words. */
public sealed interface Offer {
    /** The failure was not a usage limit, so it is the host's own business. */
    record NotALimit() implements Offer {}

    /** The user has turned the offer off, or nobody is there to take it. */
    record Nothing() implements Offer {}

    record NobodyCan(Obstacle obstacle) implements Offer {}

    /** Ask the user whether to carry on with this agent, and with which of these kinds of access. */
    record Ask(Descriptor host, Descriptor agent, Target to, List<Access> choices) implements Offer {}

    /** Carry on without asking, because the user has agreed already, in this conversation or in their settings. */
    record CarryOn(Descriptor agent, Target to, Access access) implements Offer {}
}
