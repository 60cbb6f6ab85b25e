package dev.agentbridge.core.plans;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges whether plans have room, for one choice. What it has to ask the CLIs takes a few seconds at most. */
final class Room {
    private static final Duration TRUSTED_WHILE_WAITING = Duration.ofHours(1);
    private static final Duration TRUSTED_AT_A_START = Duration.ofSeconds(10);

    private final Quotas quotas;
    private final CapReadings readings;
    private final Deadline patience;
    private final Instant now;

    /** What each agent's stored reading said when this choice first looked. It is empty if the reading was stale. */
    private final IdentityHashMap<Agent, Optional<List<CapUse>>> freshCaps = new IdentityHashMap<>();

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
                        ? Optional.of(new Obstacle.LoggedOut(agent.account(), agent.howToLogIn()))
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

    /**
     * Returns what stops {@code auto} from taking this agent, going only by a fresh stored reading of its caps. That
     * costs one look at a file, so it is worth a try before the work is admitted.
     */
    Optional<Obstacle> lackOnFreshReading(Agent agent, @Nullable String model, int reserve) {
        return fresh(agent).flatMap(caps -> lackOfReserve(agent, model, caps, reserve));
    }

    /** Returns what stops {@code auto} from taking this agent. A stale reading is renewed first. */
    Optional<Obstacle> lackForAuto(Agent agent, @Nullable String model, int reserve) {
        Optional<List<CapUse>> fresh = fresh(agent);
        if (fresh.isPresent()) {
            Optional<Obstacle> lack = lackOfReserve(agent, model, fresh.get(), reserve);
            return lack.isPresent() || !quotas.mayHaveTrouble(agent) ? lack : lackOrLogout(agent, model);
        }
        renew(agent);
        return lackOrLogout(agent, model).or(() -> lackOfReserve(agent, model, caps(agent), reserve));
    }

    /**
     * Returns what stops the queue from taking this agent. The queue has time to wait, so it waits out a reset that a
     * CLI has named, and trusts a reading that shows the reserve for longer than {@code auto} does. Before it starts a
     * task, it renews all but the newest reading, since its own tasks may have used the room.
     */
    Optional<Obstacle> lackForQueue(Agent agent, @Nullable String model, int reserve, Optional<Obstacle> pause) {
        Optional<Obstacle> limit = quotas.unreset(agent, model)
                .map(met -> met.resetsAt() == null
                        ? new Obstacle.Paused(null, met.until())
                        : new Obstacle.AwaitsReset(met.resetsAt()));
        Optional<Obstacle> inReserve = readings.wasReadWithin(agent.account(), TRUSTED_WHILE_WAITING)
                ? lackOfReserve(agent, model, readings.caps(agent.account()), reserve)
                : Optional.empty();
        return Stream.of(limit, inReserve, pause)
                .flatMap(Optional::stream)
                .reduce((one, other) ->
                        other.endsAt().orElse(now).isAfter(one.endsAt().orElse(now)) ? other : one)
                .or(() -> {
                    readings.refresh(agent, TRUSTED_AT_A_START, patience);
                    return lackForAuto(agent, model, reserve);
                });
    }

    Optional<Obstacle> runningOut(Agent agent) {
        for (CapUse cap : caps(agent)) {
            if (cap.coversThePlan() && cap.runsOutAt(now).isPresent()) {
                return Optional.of(new Obstacle.RunningOut(cap));
            }
        }
        return Optional.empty();
    }

    /** Of several caps that are in the reserve, the one that is reset last decides. */
    private Optional<Obstacle> lackOfReserve(Agent agent, @Nullable String model, List<CapUse> caps, int reserve) {
        String family = model == null ? null : agent.modelFamily(model);
        CapUse worst = null;
        for (CapUse cap : caps) {
            if (cap.covers(family)
                    && Math.round(cap.share() * 10_000) >= (100 - reserve) * 100L
                    && (worst == null || resetOf(cap).isAfter(resetOf(worst)))) {
                worst = cap;
            }
        }
        if (worst == null) {
            return Optional.empty();
        }
        return Optional.of(
                worst.isSpent() && worst.resetsAt() != null
                        ? new Obstacle.CapUsedUp(agent.account().label(), worst)
                        : new Obstacle.InReserve(worst, reserve));
    }

    private Instant resetOf(CapUse cap) {
        return Objects.requireNonNullElse(cap.resetsAt(), now);
    }

    /** A reading that could not be renewed still counts, since the use of a cap only grows until its reset. */
    private List<CapUse> caps(Agent agent) {
        Optional<List<CapUse>> fresh = fresh(agent);
        return fresh.isPresent() ? fresh.get() : readings.caps(agent.account());
    }

    private Optional<List<CapUse>> fresh(Agent agent) {
        Optional<List<CapUse>> caps = freshCaps.get(agent);
        if (caps == null) {
            caps = readings.freshCaps(agent.account());
            freshCaps.put(agent, caps);
        }
        return caps;
    }
}
