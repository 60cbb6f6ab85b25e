package dev.agentbridge.core.handoff;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.core.plans.Candidate;
import dev.agentbridge.model.Refusal;
import java.util.List;

/** What to do with a piece of a host's work that another plan could take, while the host's own plan still has room. */
public sealed interface EarlyOffer {
    /** The work stays with the host, and the user need not hear of it. */
    record Stay() implements EarlyOffer {}

    /** The user wants such work done elsewhere, but none of their agents can take it now. */
    record NobodyCan(List<Candidate.PassedOver> others) implements EarlyOffer {}

    /** The user wants such work done elsewhere, but this piece can't be given to any agent. */
    record Unfit(Refusal refusal) implements EarlyOffer {}

    /** The user has agreed already, in this conversation or in their settings. */
    record Go(Offer.Taker taker) implements EarlyOffer {}

    /** Ask the user. Each taker has room now. */
    record Ask(Descriptor host, List<Offer.Taker> takers) implements EarlyOffer {}
}
