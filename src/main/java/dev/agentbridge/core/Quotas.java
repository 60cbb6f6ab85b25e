package dev.agentbridge.core;

import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.vendor.Agents;
import dev.agentbridge.vendor.Descriptor;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Remembers usage limits for every server, so that nobody starts an agent only to be told again. */
final class Quotas {
    /** The user may raise the limit or switch accounts, so even a far reset is tried again this soon. */
    private static final Duration LONGEST_MEMORY = Duration.ofMinutes(15);

    private final LimitStore store;
    private final Agents agents;

    Quotas(LimitStore store, Agents agents) {
        this.store = store;
        this.agents = agents;
    }

    /** The ending that the brief would meet, if a limit is known to stand in its way. */
    Optional<Ending> known(Brief brief) {
        return store.active(scope(brief), Instant.now())
                .map(limit -> Ending.builder(Status.USAGE_LIMIT)
                        .error(headline(brief, null, limit.resetsAt())
                                + " It was not started; calls reach it again from " + time(limit.until()) + ".")
                        .limitResetsAt(limit.resetsAt())
                        .build());
    }

    /** Stores what the run revealed, and makes a limit's error say whose it is. */
    Ending learn(Brief brief, Ending ending, Warnings warnings) {
        if (!ending.caps().isEmpty()) {
            warnings.attempt(
                    "store the plan's usage", () -> store.saveCaps(brief.agent(), ending.caps(), Instant.now()));
        }
        if (ending.status() != Status.USAGE_LIMIT) {
            return ending;
        }
        Instant resetsAt = ending.limitResetsAt();
        Instant latest = Instant.now().plus(LONGEST_MEMORY);
        Instant until = resetsAt != null && resetsAt.isBefore(latest) ? resetsAt : latest;
        warnings.attempt("store the limit", () -> store.save(new ActiveLimit(scope(brief), until, resetsAt)));
        return ending.withError(
                headline(brief, ending.model(), resetsAt) + (ending.error() == null ? "" : "\n" + ending.error()));
    }

    private Target scope(Brief brief) {
        return new Target(
                brief.agent(),
                agents.named(brief.agent()).descriptor().has(Descriptor.Trait.LIMITS_PER_MODEL) ? brief.model() : null);
    }

    private static String headline(Brief brief, @Nullable String reportedModel, @Nullable Instant resetsAt) {
        String model = brief.model() != null ? brief.model() : reportedModel;
        return brief.agent() + " (" + (model == null ? "default model" : model) + ") has hit its usage limit"
                + (resetsAt == null ? "." : ", which resets at " + time(resetsAt) + ".");
    }

    private static String time(Instant instant) {
        return Instant.ofEpochSecond(instant.getEpochSecond()).toString();
    }
}
