package dev.agentbridge.core.plans;

import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Refusal;

/** Why an agent can't take some work now. Whoever reports one puts it into words for their own reader. */
public sealed interface Obstacle {
    /** A rule forbids the agent or the work, or the agent can't do what was asked. */
    record Refused(Refusal refusal) implements Obstacle {}

    /** The agent's CLI is missing, and {@code advice} says how to install it. */
    record NotInstalled(String advice) implements Obstacle {}

    /** A person was to approve each edit, and this agent has no way to ask them. */
    record CannotAskBeforeEdits() implements Obstacle {}

    /** Only edits were allowed, and this agent can't edit without also being able to run commands. */
    record WouldRunCommands() implements Obstacle {}

    record CapUsedUp(String agent, CapUse cap) implements Obstacle {}

    /** The agent is at a known limit. {@code ending} is what a job would report, without starting the CLI. */
    record AtLimit(Ending ending) implements Obstacle {}
}
