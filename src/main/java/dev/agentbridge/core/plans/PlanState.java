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
public record PlanState(Account account, List<CapUse> caps, List<ActiveLimit> limits) {}
