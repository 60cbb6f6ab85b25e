package dev.agentbridge.core.plans;

import dev.agentbridge.model.Account;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.CapUse;
import java.util.List;

/**
 * What is known of one account's plan.
 *
 * @param caps the last known use of each cap that has not been reset since
 * @param limits the limits that stop calls now
 */
public record PlanState(Account account, boolean installed, List<CapUse> caps, List<ActiveLimit> limits) {
    /** True if the user has this plan: its CLI is installed, they have listed the account, or it has reported its use. */
    public boolean isUsers() {
        return installed || account.name() != null || !caps.isEmpty() || !limits.isEmpty();
    }
}
