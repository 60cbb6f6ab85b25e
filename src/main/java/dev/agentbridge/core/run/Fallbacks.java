package dev.agentbridge.core.run;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** One job's way down the user's fallback list: each entry once, and only those that the rules allow. */
final class Fallbacks {
    private final Admitted admitted;
    private final boolean personApproves;
    private final Policy policy;
    private final Quotas quotas;
    private final Deque<Target> untried;

    /** No set, since hashing a first record costs a command 15 ms. */
    private final List<Target> tried = new ArrayList<>();

    private final List<String> notes = new ArrayList<>();

    Fallbacks(Admitted admitted, boolean personApproves, Policy policy, Quotas quotas) {
        this.admitted = admitted;
        this.personApproves = personApproves;
        this.policy = policy;
        this.quotas = quotas;
        this.untried = new ArrayDeque<>(admitted.fallback());
        tried.add(admitted.brief().target());
    }

    /** Uses up no entry, because a job that waits in line may find other limits by the time it starts. */
    boolean hasUsable() {
        List<String> reasons = new ArrayList<>();
        boolean found = firstUsable(new ArrayDeque<>(untried), new ArrayList<>(tried), reasons)
                .isPresent();
        if (!found) {
            notes.addAll(reasons);
        }
        return found;
    }

    /** True when the brief's agent would not be started now, and no entry could take its place. */
    boolean leavesNobodyFor(Brief brief) {
        return quotas.known(brief).isPresent() && !hasUsable();
    }

    /** The brief, pointed at the next entry that can take it. */
    Optional<Brief> next() {
        return firstUsable(untried, tried, notes);
    }

    /** Why entries were passed over. */
    List<String> notes() {
        return notes;
    }

    private Optional<Brief> firstUsable(Deque<Target> entries, List<Target> seen, List<String> reasons) {
        while (!entries.isEmpty()) {
            Target entry = entries.removeFirst();
            try {
                Brief brief = pointedAt(entry);
                if (!seen.contains(brief.target())) {
                    seen.add(brief.target());
                    check(brief);
                    return Optional.of(brief);
                }
            } catch (Refusal refusal) {
                reasons.add("The fallback " + entry + " was passed over: " + refusal.getMessage());
            }
        }
        return Optional.empty();
    }

    private Brief pointedAt(Target entry) {
        Brief brief = admitted.brief();
        if (!entry.agent().equals(brief.agent())) {
            brief = brief.withSessionId(null).withOptions(brief.options().forAnotherAgent());
        }
        return policy.forTarget(brief, entry, admitted.rules());
    }

    private void check(Brief brief) {
        Agent agent = policy.agents().named(brief.agent());
        if (!agent.installed()) {
            throw new Refusal("it is not installed.");
        }
        if (asksBeforeEdits(admitted.brief()) && !asksBeforeEdits(brief)) {
            throw new Refusal("it can't ask before each edit.");
        }
        if (editsWithCommands(brief) && !editsWithCommands(admitted.brief())) {
            throw new Refusal("it would also run commands, and only edits are allowed.");
        }
        quotas.spentCap(brief.agent()).ifPresent(reason -> {
            throw new Refusal(reason);
        });
        if (quotas.known(brief).isPresent()) {
            throw new Refusal("it is at its usage limit too.");
        }
        admitted.rules().checkRetention(agent, brief.model());
    }

    private boolean asksBeforeEdits(Brief brief) {
        return personApproves && editsAs(Descriptor.Trait.FORWARDS_PERMISSIONS, brief);
    }

    private boolean editsWithCommands(Brief brief) {
        return editsAs(Descriptor.Trait.EDITS_WITH_COMMANDS, brief);
    }

    private boolean editsAs(Descriptor.Trait trait, Brief brief) {
        return brief.access() == Access.EDIT
                && policy.agents().named(brief.agent()).descriptor().has(trait);
    }
}
