package dev.agentbridge.core.plans;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Target;
import java.util.List;
import java.util.Optional;

/** The two rules for moving work: never to another account of the same vendor, and never to more rights than the user gave. */
final class MoveRules {
    private final Agents agents;

    MoveRules(Agents agents) {
        this.agents = agents;
    }

    /** {@code personApproves} is true if the job's door can ask a person before each edit. */
    Optional<Obstacle> unfitSuccessor(Admitted job, Brief next, boolean personApproves) {
        Brief first = job.brief();
        Optional<Obstacle> moved = next.agent().equals(first.agent())
                ? otherAccount(next, agents.of(first))
                : otherAccount(next, job.fallback());
        return moved.or(() -> moreRights(first, next, personApproves));
    }

    /** A vendor's first entry on the list decides its account, whatever became of that entry. */
    Optional<Obstacle> otherAccount(Brief brief, List<Target> list) {
        return list.stream()
                .filter(entry -> entry.agent().equals(brief.agent()))
                .findFirst()
                .filter(first -> list.stream()
                        .anyMatch(entry -> entry.agent().equals(first.agent())
                                && !entry.plan().equals(first.plan())))
                .flatMap(first -> otherAccount(brief, agents.of(first, null, brief.origin())));
    }

    private Optional<Obstacle> otherAccount(Brief brief, Agent first) {
        return agents.of(brief).account().isSameLogin(first.account())
                ? Optional.empty()
                : Optional.of(new Obstacle.OtherAccount());
    }

    /** The same access means different things to different agents, and a successor must not be able to do more. */
    private Optional<Obstacle> moreRights(Brief first, Brief next, boolean personApproves) {
        if (first.access() != Access.EDIT) {
            return Optional.empty();
        }
        Descriptor had = agents.named(first.agent()).descriptor();
        Descriptor has = agents.named(next.agent()).descriptor();
        if (personApproves
                && had.has(Descriptor.Trait.FORWARDS_PERMISSIONS)
                && !has.has(Descriptor.Trait.FORWARDS_PERMISSIONS)) {
            return Optional.of(new Obstacle.CannotAskBeforeEdits());
        }
        return has.has(Descriptor.Trait.EDITS_WITH_COMMANDS) && !had.has(Descriptor.Trait.EDITS_WITH_COMMANDS)
                ? Optional.of(new Obstacle.WouldRunCommands())
                : Optional.empty();
    }
}
