package dev.agentbridge.core.plans;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.core.admit.Admission;
import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.admit.DataRules;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Decides who can take work that the user didn't give to one agent by name. A fallback, a hand-off and a second opinion
 * each have their own list of agents, and every agent on any of them is judged by the same tests, in this order:
 *
 * <ol>
 *   <li>The rules allow it, and it is installed.
 *   <li>The policy's quick checks admit the work for it.
 *   <li>It would get no more rights than the user gave.
 *   <li>Its plan has room.
 *   <li>The policy's slow checks pass too.
 * </ol>
 */
public final class AgentChooser {
    private final Policy policy;
    private final Agents agents;
    private final Quotas quotas;

    public AgentChooser(Policy policy, Agents agents, Quotas quotas) {
        this.policy = policy;
        this.agents = agents;
        this.quotas = quotas;
    }

    /** Returns the user's fallback list for a job, with each agent and model once, and without the job's own. */
    public List<Target> fallbacksOf(Admitted job) {
        // The set holds names, since the first use of a record's hashCode would cost every command 15 ms.
        Set<String> seen = new HashSet<>(Set.of(job.brief().target().toString()));
        return job.fallback().stream()
                .filter(entry -> seen.add(job.rules().withDefaultModel(entry).toString()))
                .toList();
    }

    /**
     * Chooses which of these agents takes over a job that has met a usage limit.
     *
     * @param personApproves true if the job's door can ask a person before each edit
     */
    public Choice successorOf(Admitted job, List<Target> untried, boolean personApproves) {
        return first(
                untried,
                target -> judge(
                        target,
                        job.rules(),
                        () -> policy.admitSuccessor(job, target),
                        brief -> moreRights(job.brief(), brief, personApproves)));
    }

    /** Returns the agents of other vendors that a host's conversation may go to: the fallback list, then the usual ones. */
    public List<Target> takersFrom(String host, DataRules rules) {
        return Stream.concat(
                        rules.user().fallback().stream(),
                        agents.chosenByDefault().stream().map(Target::parse))
                .filter(target -> !target.agent().equals(host))
                .toList();
    }

    /**
     * Chooses who takes over a conversation from a host.
     *
     * @param admission admits the work for one agent; it may throw a {@link Refusal} to rule that agent out
     */
    public Choice takerFrom(String host, DataRules rules, Function<Target, Admission> admission) {
        return first(
                takersFrom(host, rules),
                target -> judge(target, rules, () -> admission.apply(target), brief -> Optional.empty()));
    }

    /**
     * Returns the reviewers for a second opinion that names none. Only the first test applies, so that a reviewer that is
     * merely at its limit says so in the answer. If nobody passes, all are asked, and each gives its own reason and fix.
     */
    public List<Target> usualReviewers(DataRules rules) {
        List<Target> usual =
                agents.chosenByDefault().stream().map(Target::parse).toList();
        List<Target> present = usual.stream()
                .filter(target -> absence(agents.named(target.agent()), rules).isEmpty())
                .toList();
        return present.isEmpty() ? usual : present;
    }

    private static Choice first(List<Target> targets, Function<Target, Candidate> judge) {
        List<Candidate.PassedOver> passedOver = new ArrayList<>();
        for (Target target : targets) {
            Candidate candidate = judge.apply(target);
            if (candidate instanceof Candidate.Able able) {
                return new Choice(passedOver, Optional.of(able));
            }
            passedOver.add((Candidate.PassedOver) candidate);
        }
        return new Choice(passedOver, Optional.empty());
    }

    private Candidate judge(
            Target target, DataRules rules, Supplier<Admission> admit, Function<Brief, Optional<Obstacle>> rights) {
        try {
            Agent agent = agents.named(target.agent());
            Optional<Obstacle> absent = absence(agent, rules);
            if (absent.isPresent()) {
                return new Candidate.PassedOver(target, absent.get());
            }
            Admission admission = admit.get();
            Brief brief = admission.soFar().brief();
            Optional<Obstacle> obstacle = rights.apply(brief).or(() -> lackOfRoom(agent, brief.target()));
            return obstacle.isPresent()
                    ? new Candidate.PassedOver(target, obstacle.get())
                    : new Candidate.Able(target, admission.await());
        } catch (Refusal refusal) {
            return new Candidate.PassedOver(target, new Obstacle.Refused(refusal));
        }
    }

    private static Optional<Obstacle> absence(Agent agent, DataRules rules) {
        return rules.refusalOf(agent.name())
                .<Obstacle>map(Obstacle.Refused::new)
                .or(() -> agent.installed()
                        ? Optional.empty()
                        : Optional.of(new Obstacle.NotInstalled(agent.installAdvice())));
    }

    private Optional<Obstacle> lackOfRoom(Agent agent, Target target) {
        return quotas.usedUpCap(agent)
                .<Obstacle>map(cap -> new Obstacle.CapUsedUp(agent.name(), cap))
                .or(() -> quotas.known(target).map(Obstacle.AtLimit::new));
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
