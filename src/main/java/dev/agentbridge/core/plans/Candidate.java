package dev.agentbridge.core.plans;

import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.model.Target;

/** An agent that was considered for some work, with the verdict on it. */
public sealed interface Candidate {
    Target target();

    /** The agent can take the work, which the policy has admitted for it. */
    record Able(Target target, Admitted admitted) implements Candidate {}

    record PassedOver(Target target, Obstacle obstacle) implements Candidate {}
}
