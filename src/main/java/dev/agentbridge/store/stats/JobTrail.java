package dev.agentbridge.store.stats;

import java.util.HashSet;
import java.util.Set;

/** What has been counted for one job so far. Each of its attempts has a row, and the job must count once for each plan. */
final class JobTrail {
    private record Counted(String plan, Object what) {}

    private final String firstPlan;
    private final Set<Counted> counted = new HashSet<>();

    JobTrail(String firstPlan) {
        this.firstPlan = firstPlan;
    }

    boolean beganWith(String plan) {
        return firstPlan.equals(plan);
    }

    /** True only the first time that it is called for this plan and this counter. */
    boolean isFirstFor(String plan, Object counter) {
        return counted.add(new Counted(plan, counter));
    }
}
