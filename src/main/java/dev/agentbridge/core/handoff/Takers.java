package dev.agentbridge.core.handoff;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.core.plans.Quotas;
import dev.agentbridge.core.plans.Roster;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Describes an agent that could take work from a conversation, with what the user must know to choose it. */
record Takers(UserConversation conversation, Roster roster, Quotas quotas, Agents agents) {
    Offer.Taker of(Target to, List<Access> accesses, @Nullable Instant backAt) {
        if (conversation.collected().rows() == 0) {
            throw new Refusal("This conversation is not saved to a file.");
        }
        Agent agent = agents.of(to, null, conversation.directory());
        List<Descriptor> successors = roster.listedBesides(conversation.host().name()).stream()
                .map(entry -> agents.named(entry.agent()))
                .filter(other -> !other.name().equals(to.agent()) && other.installed())
                .distinct()
                .map(Agent::descriptor)
                .toList();
        List<CapUse> caps = quotas.stateOf(agent).caps().stream()
                .filter(CapUse::coversThePlan)
                .toList();
        return new Offer.Taker(agent.descriptor(), to, agent.account(), accesses, caps, successors, backAt);
    }
}
