package dev.agentbridge.mcp.hooks;

import dev.agentbridge.agents.host.HostEvent;
import dev.agentbridge.agents.host.HostTurn;
import dev.agentbridge.core.handoff.FailedTurn.Cause;
import dev.agentbridge.model.CapUse;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A time in which the host's plan has no room.
 *
 * @param oneModel true if only the conversation's model is out of room, and the plan's others work
 * @param endsAt null if nobody has said when
 */
record Outage(Cause cause, boolean oneModel, @Nullable Instant endsAt) {
    static Outage of(HostEvent.Limit limit) {
        return new Outage(Cause.LIMIT, limit.oneModel(), limit.resetsBy());
    }

    /** Returns the outage that the caps show, although the host has not refused a request. */
    static Optional<Outage> shownBy(HostTurn turn, Instant now) {
        return reset(turn.caps(), now)
                .map(end -> new Outage(turn.hasCredits() ? Cause.PAID : Cause.CAP_FULL, false, end));
    }

    /** Returns this outage corrected by the caps that came with the host's refusal. They say more than its message, but
     * the host saves them only after its hook has run, so they are first seen in the next turn. */
    Outage seenIn(HostTurn turn, Instant now) {
        Optional<Instant> ofModel = reset(turn.spentOfModel(), now);
        return oneModel || ofModel.isPresent()
                ? new Outage(cause, true, ofModel.orElse(endsAt))
                : new Outage(cause, false, reset(turn.caps(), now).orElse(endsAt));
    }

    boolean isOver(Instant now) {
        return endsAt != null && !endsAt.isAfter(now);
    }

    /** Returns when the plan has room again, or null if that is unknown or only one model is at its limit. */
    @Nullable
    Instant planIsBackAt() {
        return oneModel ? null : endsAt;
    }

    private static Optional<Instant> reset(List<CapUse> caps, Instant now) {
        return CapUse.lastReset(caps.stream().filter(CapUse::isSpent).toList()).filter(now::isBefore);
    }
}
