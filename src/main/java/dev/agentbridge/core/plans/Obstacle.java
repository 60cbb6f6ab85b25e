package dev.agentbridge.core.plans;

import dev.agentbridge.model.Account;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Refusal;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Why an agent can't take some work now. Whoever reports one puts it into words for their own reader. */
public sealed interface Obstacle {
    /** A rule forbids the agent or the work, or the agent can't do what was asked. */
    record Refused(Refusal refusal) implements Obstacle {}

    /** The agent's CLI is missing, and {@code advice} says how to install it. */
    record NotInstalled(String advice) implements Obstacle {}

    /** A person was to approve each edit, and this agent has no way to ask them. */
    record CannotAskBeforeEdits() implements Obstacle {}

    /** Only edits were allowed, and this agent can't edit without also being able to run commands. */
    record WouldRunCommands() implements Obstacle {}

    /** The CLI is logged out, and {@code advice} says how to log in. */
    record LoggedOut(Account account, String advice) implements Obstacle {}

    /** The work is with another account of the same vendor, and never moves between the two. */
    record OtherAccount() implements Obstacle {}

    record CapUsedUp(String agent, CapUse cap) implements Obstacle {}

    /** No more of this cap is left than the percentage that the user keeps for themselves. */
    record InReserve(CapUse cap, int reserve) implements Obstacle {}

    /** At the rate so far, this cap won't last until its reset. That counts only while another plan has room. */
    record RunningOut(CapUse cap) implements Obstacle {}

    /** The agent is at a known limit. {@code ending} is what a job would report, without starting the CLI. */
    record AtLimit(Ending ending) implements Obstacle {}

    /**
     * The queue leaves the plan alone, because it has refused work.
     *
     * @param fault what is wrong with it; null if it is merely at a limit
     * @param until when it is tried again; null if another task is trying it now
     */
    record Paused(@Nullable String fault, @Nullable Instant until) implements Obstacle {}

    /** The plan has refused work at a limit, and named this time as its reset. */
    record AwaitsReset(Instant reset) implements Obstacle {}

    /** True if the work itself is allowed, so that the agent can take it once it has room, a login, a CLI or a sandbox. */
    default boolean mayPass() {
        return isLackOfRoom()
                || this instanceof Paused
                || this instanceof LoggedOut
                || this instanceof NotInstalled
                || (this instanceof Refused refused && refused.refusal().reason() == Refusal.Reason.NO_SANDBOX);
    }

    /** True if nothing is wrong with the agent but that its plan lacks room. */
    default boolean isLackOfRoom() {
        return this instanceof CapUsedUp
                || this instanceof AtLimit
                || this instanceof InReserve
                || this instanceof AwaitsReset
                || (this instanceof Paused paused && paused.fault() == null);
    }

    /** Returns when the plan has room again or is tried again, if that is known. */
    default Optional<Instant> endsAt() {
        if (this instanceof CapUsedUp used) {
            return Optional.ofNullable(used.cap().resetsAt());
        } else if (this instanceof InReserve kept) {
            return Optional.ofNullable(kept.cap().resetsAt());
        } else if (this instanceof Paused paused) {
            return Optional.ofNullable(paused.until());
        } else if (this instanceof AwaitsReset limit) {
            return Optional.of(limit.reset());
        }
        return this instanceof AtLimit limit
                ? Optional.ofNullable(limit.ending().limitResetsAt())
                : Optional.empty();
    }
}
