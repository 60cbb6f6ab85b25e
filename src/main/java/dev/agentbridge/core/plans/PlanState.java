package dev.agentbridge.core.plans;

import dev.agentbridge.model.Account;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.CapUse;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What is known of one account's plan.
 *
 * @param caps the last known use of each cap that has not been reset since
 * @param limits the limits that stop calls now
 * @param lapsed the limits whose reset is still to come, but which the next call will try again
 */
public record PlanState(
        Account account, boolean installed, List<CapUse> caps, List<ActiveLimit> limits, List<ActiveLimit> lapsed) {
    /** True if the user has this plan: its CLI is installed, they have listed the account, or it has reported its use. */
    public boolean isUsers() {
        return installed || account.name() != null || !caps.isEmpty() || !limits.isEmpty();
    }

    /** Returns the limits to show: those in force, and then the lapsed ones. */
    public List<ActiveLimit> knownLimits() {
        return Stream.concat(limits.stream(), lapsed.stream()).toList();
    }

    /** Returns when a call that names no model can work again, or empty if one can now. */
    public Optional<Instant> backAt() {
        return Stream.concat(
                        knownLimits().stream()
                                .filter(limit -> limit.target().model() == null
                                        || limit.target().model().equals(ActiveLimit.DEFAULT_MODEL))
                                .map(limit -> Objects.requireNonNullElse(limit.resetsAt(), limit.until())),
                        CapUse.lastReset(
                                caps.stream().filter(CapUse::stopsThePlan).toList())
                                .stream())
                .max(Comparator.naturalOrder());
    }
}
