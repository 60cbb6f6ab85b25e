package dev.agentbridge.core.handoff;

import dev.agentbridge.model.Access;
import dev.agentbridge.model.Target;
import org.jspecify.annotations.Nullable;

/**
 * The user's wish to have a conversation carried on by another agent.
 *
 * @param to the agent, which may be {@code auto}
 * @param task what to do now; blank to just carry on
 * @param undoOptional true if a write may run where no snapshot can be taken
 * @param autoReason why {@code auto} chose this agent, once it has
 * @param plan the plan to build, which then takes the place of the task
 */
public record HandOff(
        UserConversation conversation,
        Target to,
        Access access,
        String task,
        boolean undoOptional,
        @Nullable String autoReason,
        @Nullable ApprovedPlan plan) {
    public HandOff(UserConversation conversation, Target to, Access access, String task, boolean undoOptional) {
        this(conversation, to, access, task, undoOptional, null, null);
    }

    public HandOff building(ApprovedPlan approved) {
        return new HandOff(conversation, to, Access.FULL, "", undoOptional, autoReason, approved);
    }
}
