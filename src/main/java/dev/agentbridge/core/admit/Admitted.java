package dev.agentbridge.core.admit;

import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Target;
import java.util.List;

/**
 * A brief that the policy has passed and completed.
 *
 * @param brief with its directory, model, attachments and any hand-over filled in
 * @param lastingTask what a later hand-over calls the original brief
 * @param rules as they stood on arrival, so that an agent can't loosen them for its successor
 * @param fallback who takes over at a usage limit, in order
 */
public record Admitted(Brief brief, String lastingTask, DataRules rules, List<Target> fallback, List<String> notes) {}
