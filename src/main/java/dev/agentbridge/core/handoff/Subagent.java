package dev.agentbridge.core.handoff;

import org.jspecify.annotations.Nullable;

/**
 * A subagent that a host's model has started, as the host's plugin describes it.
 *
 * @param type the name of its definition
 * @param source where the host found that definition, in the host's own word
 * @param title the few words in which the model described the task
 * @param session the other agent's session, if that has answered for this subagent before
 */
public record Subagent(
        String type,
        String source,
        String title,
        String task,
        @Nullable String session) {}
