package dev.agentbridge.acp;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.model.Target;

/**
 * The agent that serves an editor's chats.
 *
 * @param target that agent, with the account and the model that the user named, if any
 * @param byAuto true if {@code auto} chose it. The chats are then stored under that name, so that the editor still finds
 *     them when the next start chooses another
 */
public record AcpAgent(Descriptor descriptor, Target target, boolean byAuto) {}
