package dev.agentbridge.core.handoff;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.core.plans.Candidate;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What to do for a user whose turn in a host has failed. {@link OfferText} has the words for it. */
public sealed interface Offer {
    /**
     * An agent that could carry the conversation on.
     *
     * @param account the login that it would run on
     * @param accesses what it may be given, the most first
     * @param caps the last known use of its caps; empty if that is unknown
     * @param successors the other agents on the user's list, which go on if it runs out
     * @param backAt when its plan has room again; null if it has room now
     */
    record Taker(
            Descriptor agent,
            Target to,
            Account account,
            List<Access> accesses,
            List<CapUse> caps,
            List<Descriptor> successors,
            @Nullable Instant backAt) {}

    /** The failure was not a usage limit, so it is the host's own business. */
    record NotALimit() implements Offer {}

    /** The user has turned the offer off, or nobody is there to take it. */
    record Nothing() implements Offer {}

    /** The user's settings or the conversation can't be read. */
    record Broken(Refusal refusal) implements Offer {}

    /** No other agent can carry on, and there is no reset of theirs to wait for. */
    record NobodyCan(List<Candidate.PassedOver> others) implements Offer {}

    /** Every plan is at its limit, and none is known to be back before the host's own, which is back {@code at} this time. */
    record HostIsBackFirst(Descriptor host, Instant at, List<Candidate.PassedOver> others) implements Offer {}

    /**
     * Ask the user with which agent to carry on. Either all the takers have room now, or there is one, which is back
     * first and has to be waited for.
     *
     * @param resetsAt when the host's own plan has room again, if that is known
     */
    record Ask(
            Descriptor host,
            FailedTurn.Cause cause,
            @Nullable Instant resetsAt,
            List<Taker> takers) implements Offer {}

    /**
     * Carry on without asking, because the user has agreed already, in this conversation or in their settings. If the
     * taker has no room yet, the door first waits until it is back.
     */
    record CarryOn(Taker taker, Access access) implements Offer {}
}
