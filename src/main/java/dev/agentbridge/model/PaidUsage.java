package dev.agentbridge.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A CLI's report that a run was billed beyond the user's plan.
 *
 * @param wholePlan false when the plan still covers other models
 * @param resetsAt when the plan covers such a run again, if the CLI said so
 * @param stopped true if we stopped the run for this reason before it had finished
 */
public record PaidUsage(boolean wholePlan, @Nullable Instant resetsAt, boolean stopped) {
    public PaidUsage asStopped() {
        return new PaidUsage(wholePlan, resetsAt, true);
    }
}
