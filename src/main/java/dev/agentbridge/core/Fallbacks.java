package dev.agentbridge.core;

import dev.agentbridge.model.Access;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.vendor.Agent;
import dev.agentbridge.vendor.Agents;
import dev.agentbridge.vendor.Descriptor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One job's way down the user's fallback list: each entry once, and only those that the rules allow. */
final class Fallbacks {
    private final Admitted admitted;
    private final Policy policy;
    private final Agents agents;
    private final Quotas limits;
    private final boolean editsNeedApproval;
    private final Deque<Target> untried;
    private final Set<Target> tried = new HashSet<>();
    private final List<String> notes = new ArrayList<>();

    Fallbacks(Admitted admitted, boolean personApproves, Policy policy, Agents agents, Quotas limits) {
        Brief first = admitted.brief();
        this.editsNeedApproval = personApproves
                && first.access() == Access.EDIT
                && agents.named(first.agent()).descriptor().has(Descriptor.Trait.FORWARDS_PERMISSIONS);
        this.admitted = admitted;
        this.policy = policy;
        this.agents = agents;
        this.limits = limits;
        this.untried = new ArrayDeque<>(admitted.fallback());
        tried.add(admitted.brief().target());
    }

    /** The brief, pointed at the next entry that can take it. */
    Optional<Brief> next() {
        while (!untried.isEmpty()) {
            Target entry = untried.removeFirst();
            try {
                Brief brief = pointedAt(entry);
                if (tried.add(brief.target())) {
                    check(brief);
                    return Optional.of(brief);
                }
            } catch (Refusal refusal) {
                notes.add("The fallback " + entry + " was passed over: " + refusal.getMessage());
            }
        }
        return Optional.empty();
    }

    /** Why entries were passed over. */
    List<String> notes() {
        return notes;
    }

    private Brief pointedAt(Target entry) {
        Brief brief = admitted.brief();
        if (!entry.agent().equals(brief.agent())) {
            brief = brief.with()
                    .sessionId(null)
                    .options(brief.options().forAnotherAgent())
                    .build();
        }
        return policy.forTarget(brief, entry, admitted.rules());
    }

    private void check(Brief brief) {
        Agent agent = agents.named(brief.agent());
        if (!agent.installed()) {
            throw new Refusal("it is not installed.");
        }
        if (editsNeedApproval && !agent.descriptor().has(Descriptor.Trait.FORWARDS_PERMISSIONS)) {
            throw new Refusal("it can't ask before each edit.");
        }
        if (limits.known(brief).isPresent()) {
            throw new Refusal("it is at its usage limit too.");
        }
        admitted.rules().checkRetention(agent, brief.model());
    }
}
