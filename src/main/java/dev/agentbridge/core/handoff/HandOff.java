package dev.agentbridge.core.handoff;

import dev.agentbridge.model.Access;
import dev.agentbridge.model.Target;

/**
 * The user's wish to have a conversation carried on by another agent.
 *
 * @param task what to do now; blank to just carry on
 * @param undoOptional true if a write may run where no snapshot can be taken
 */
public record HandOff(UserConversation conversation, Target to, Access access, String task, boolean undoOptional) {}
