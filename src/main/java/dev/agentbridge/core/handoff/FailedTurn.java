package dev.agentbridge.core.handoff;

import dev.agentbridge.model.Access;
import dev.agentbridge.model.Target;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a host's plugin or hook knows when a turn of the host's own model has failed, or has used up its plan.
 *
 * @param prompted true if a person began the turn, and so is there to be asked
 * @param resetsAt when the cap that is used up resets, if one is
 * @param answeredAt when the host's model last answered
 * @param agreed what the user chose earlier in this conversation, if they were asked
 */
public record FailedTurn(
        LiveConversation conversation,
        Cause cause,
        boolean prompted,
        @Nullable Instant resetsAt,
        @Nullable Instant answeredAt,
        @Nullable ChosenTaker agreed) {
    public enum Cause {
        /** A request failed, and only the conversation's file can tell whether a usage limit was the reason. */
        UNKNOWN,
        /** A request was refused at a usage limit. */
        LIMIT,
        /** The turn ended normally, but a cap is now used up. */
        CAP_FULL,
        /** The host still answers, and is billed beyond its plan for that. */
        PAID
    }

    public record ChosenTaker(Target to, Access access) {}

    /** Returns the turn with this reset, unless it has one already. */
    FailedTurn orResettingAt(Instant reset) {
        return resetsAt != null ? this : new FailedTurn(conversation, cause, prompted, reset, answeredAt, agreed);
    }
}
