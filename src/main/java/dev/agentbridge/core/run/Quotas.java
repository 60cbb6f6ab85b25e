package dev.agentbridge.core.run;

import dev.agentbridge.core.job.Warnings;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.vendor.Agents;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Remembers usage limits for every server, so that nobody starts an agent only to be told again. */
public record Quotas(LimitStore store, Agents agents, Clock clock) {
    /** The user may raise the limit or switch accounts, so even a far reset is tried again this soon. */
    private static final Duration LONGEST_MEMORY = Duration.ofMinutes(15);

    private static final Duration FRESH_READING = Duration.ofMinutes(5);

    /** The ending that the brief would meet, if a limit is known to stand in its way. */
    public Optional<Ending> known(Brief brief) {
        return store.active(wholePlan(brief), clock.instant())
                .or(() -> store.active(oneModel(brief), clock.instant()))
                .map(limit -> Ending.builder(Status.USAGE_LIMIT)
                        .error(headline(brief, null, limit.resetsAt())
                                + " It was not started; calls reach it again from " + Excerpts.time(limit.until())
                                + ".")
                        .limitResetsAt(limit.resetsAt())
                        .build());
    }

    /** Stores what the run revealed, and makes a limit's error say whose it is. */
    Ending learn(Brief brief, Ending ending, Warnings warnings) {
        keep(brief.agent(), ending.caps(), warnings);
        if (ending.status() != Status.USAGE_LIMIT) {
            return ending;
        }
        Instant resetsAt = ending.limitResetsAt();
        boolean othersWork = agents.named(brief.agent()).limitsOneModel(Objects.toString(ending.error(), ""));
        remember(othersWork ? oneModel(brief) : wholePlan(brief), resetsAt, warnings);
        return ending.withError(
                headline(brief, ending.model(), resetsAt) + (ending.error() == null ? "" : "\n" + ending.error()));
    }

    public void remember(Target limited, @Nullable Instant resetsAt, Warnings warnings) {
        Instant latest = clock.instant().plus(LONGEST_MEMORY);
        Instant until = resetsAt != null && resetsAt.isBefore(latest) ? resetsAt : latest;
        warnings.attempt("store the limit", () -> store.save(new ActiveLimit(limited, until, resetsAt)));
    }

    /** Why to pass over an agent that wasn't asked for by name. One that was may have credit beyond its caps. */
    public Optional<String> spentCap(String agent) {
        if (lastSpentCap(agent).isPresent()) {
            refreshCaps(agent, LONGEST_MEMORY);
        }
        return lastSpentCap(agent)
                .filter(cap -> wasReadWithin(agent, LONGEST_MEMORY))
                .map(cap -> agent + "'s " + cap.title() + " cap is used up until "
                        + Excerpts.time(Objects.requireNonNull(cap.resetsAt())) + ".");
    }

    /** Asks each CLI that can tell, unless its last reading is fresh. */
    public void refreshCaps() {
        agents.names().forEach(agent -> refreshCaps(agent, FRESH_READING));
    }

    public List<ActiveLimit> active() {
        return store.allActive(clock.instant());
    }

    /** By agent, for those that have reported any. */
    public Map<String, List<CapUse>> caps() {
        Map<String, List<CapUse>> caps = new TreeMap<>();
        agents.names().forEach(agent -> caps.put(agent, store.caps(agent, clock.instant())));
        caps.values().removeIf(List::isEmpty);
        return caps;
    }

    private void refreshCaps(String agent, Duration oldest) {
        if (!wasReadWithin(agent, oldest)) {
            keep(agent, agents.named(agent).caps(), new Warnings());
        }
    }

    private boolean wasReadWithin(String agent, Duration age) {
        return store.capsReadAt(agent)
                .filter(clock.instant().minus(age)::isBefore)
                .isPresent();
    }

    private Optional<CapUse> lastSpentCap(String agent) {
        return store.caps(agent, clock.instant()).stream()
                .filter(CapUse::stopsThePlan)
                .findFirst();
    }

    private void keep(String agent, List<CapUse> caps, Warnings warnings) {
        if (!caps.isEmpty()) {
            warnings.attempt("store the plan's usage", () -> store.saveCaps(agent, caps, clock.instant()));
        }
    }

    private static Target wholePlan(Brief brief) {
        return new Target(brief.agent(), null);
    }

    private Target oneModel(Brief brief) {
        String model = Objects.requireNonNullElse(brief.model(), ActiveLimit.DEFAULT_MODEL);
        return new Target(brief.agent(), agents.named(brief.agent()).modelFamily(model));
    }

    private static String headline(Brief brief, @Nullable String reportedModel, @Nullable Instant resetsAt) {
        String model = brief.model() != null ? brief.model() : reportedModel;
        return brief.agent() + " (" + (model == null ? "default model" : model) + ") has hit its usage limit"
                + (resetsAt == null ? "." : ", which resets at " + Excerpts.time(resetsAt) + ".");
    }
}
