package dev.agentbridge.core.plans;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.PaidUsage;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.LimitStore;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Knows which calls to one agent could be billed beyond its plan. Trying an ordinary limit again costs nothing, so that
 * is done after a few minutes. Trying again here could be billed, so such calls are stopped until the reset.
 */
final class PaidStops {
    /** How long a stop lasts when the CLI names no reset. It is the shortest window that the plans have. */
    private static final Duration WITHOUT_RESET = Duration.ofHours(5);

    private final Agent agent;
    private final LimitStore store;
    private final Instant now;

    PaidStops(Agent agent, LimitStore store, Instant now) {
        this.agent = agent;
        this.store = store;
        this.now = now;
    }

    /**
     * Returns the stops in force. There are none if the user allows paid usage, or has chosen to pay with an API key.
     */
    List<ActiveLimit> inForce() {
        List<ActiveLimit> stops = Stream.concat(
                        ofSpentCaps().stream(), store.allActive(now).stream().filter(ActiveLimit::paid))
                .toList();
        return stops.isEmpty() || agent.allowsPaidUsage() || !agent.runsOnPlan() ? List.of() : stops;
    }

    /**
     * Stores a stop for these targets, unless a stored cap that is used up already stops them. The cap is the better
     * record, because a later reading lifts it when the user has moved to a larger plan or another account.
     */
    void remember(PaidUsage usage, List<Target> targets) throws IOException {
        if (ofSpentCaps().isEmpty()) {
            for (Target target : targets) {
                store.save(stopFor(usage, target));
            }
        }
    }

    ActiveLimit stopFor(PaidUsage usage, Target target) {
        Instant until = Objects.requireNonNullElse(usage.resetsAt(), now.plus(WITHOUT_RESET));
        return new ActiveLimit(target, until, usage.resetsAt(), true);
    }

    /**
     * Once a cap is used up, the vendor either refuses a request or bills it, and only sending one would tell which.
     * If it has refused one at this cap, the account has no paid usage, and the limit is an ordinary one.
     */
    private Optional<ActiveLimit> ofSpentCaps() {
        Target plan = new Target(agent.name(), null);
        return CapUse.lastReset(
                        store.caps(now).stream().filter(CapUse::stopsThePlan).toList())
                .filter(reset -> !store.hasRefusedSinceReset(plan, now))
                .map(reset -> new ActiveLimit(plan, reset, reset, true));
    }
}
