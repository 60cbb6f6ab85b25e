package dev.agentbridge.core.plans;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Deadline;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges whether plans have room, for one choice. All that it has to ask the CLIs shares one wait of a few seconds. */
final class Room {
    private final Quotas quotas;
    private final CapReadings readings;
    private final Deadline patience;
    private final Instant now;

    Room(Quotas quotas, Instant now) {
        this.quotas = quotas;
        this.readings = quotas.readings();
        this.patience = readings.patience();
        this.now = now;
    }

    /** Returns the limit that is known to stop this agent. One that reports no caps has room until it refuses. */
    Optional<Obstacle> knownLack(Agent agent, @Nullable String model) {
        return quotas.usedUpCap(agent)
                .<Obstacle>map(cap -> new Obstacle.CapUsedUp(agent.account().label(), cap))
                .or(() -> quotas.known(agent, model).map(Obstacle.AtLimit::new));
    }

    /** Like {@link #knownLack}, but also finds a CLI that is logged out. */
    Optional<Obstacle> lackOrLogout(Agent agent, @Nullable String model) {
        return knownLack(agent, model)
                .or(() -> readings.isLoggedOut(agent, patience)
                        ? Optional.of(new Obstacle.LoggedOut(agent.howToLogIn()))
                        : Optional.empty());
    }

    /** Renews this agent's reading, if that is stale. */
    void renew(Agent agent) {
        readings.refresh(agent, patience);
    }

    /** Renews the stale readings of all these agents at once, for a choice that needs them all. */
    void renew(List<Agent> agents) {
        readings.refreshTogether(agents, patience);
    }

    /** A reading that could not be renewed still counts, since the use of a cap only grows until its reset. */
    Optional<Obstacle> inReserve(Agent agent, int reserve) {
        return plansCaps(agent)
                .filter(cap -> reserve > 0 && Math.round(cap.share() * 10_000) >= (100 - reserve) * 100L)
                .max(Comparator.comparing(cap -> Objects.requireNonNullElse(cap.resetsAt(), now)))
                .filter(cap -> agent.runsOnPlan())
                .map(cap -> new Obstacle.InReserve(cap, reserve));
    }

    Optional<Obstacle> runningOut(Agent agent) {
        return plansCaps(agent)
                .filter(cap -> cap.runsOutAt(now).isPresent())
                .findFirst()
                .filter(cap -> agent.runsOnPlan())
                .map(Obstacle.RunningOut::new);
    }

    private Stream<CapUse> plansCaps(Agent agent) {
        return readings.caps(agent.account()).stream().filter(CapUse::coversThePlan);
    }
}
