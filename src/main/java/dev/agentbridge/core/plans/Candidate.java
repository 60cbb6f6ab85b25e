package dev.agentbridge.core.plans;

import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.model.Target;

/** An agent that was considered for some work, with the verdict on it. */
public sealed interface Candidate {
    Target target();

    /** @param admitted the work as the policy admitted it for this agent */
    record Able(Target target, Admitted admitted) implements Candidate {}

    record PassedOver(Target target, Obstacle obstacle) implements Candidate {}
}
