package dev.agentbridge.core.plans;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.core.admit.Admission;
import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.admit.DataRules;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides who can take work that the user didn't give to one agent by name. It goes down a list of agents, and stops at
 * the first that passes these tests, in this order:
 *
 * <ol>
 * <li>The policy's quick checks admit the work for it, so the rules allow it.
 * <li>It is installed.
 * <li>It would get no more rights than the user gave.
 * <li>Its plan has room.
 * <li>The policy's slow checks pass too.
 * </ol>
 *
 * <p>A second opinion asks several agents at once, and needs of each only that it is allowed and installed.
 */
public final class AgentChooser {
    private final Policy policy;
    private final Agents agents;
    private final Quotas quotas;
    private final RulesFiles rulesFiles;

    public AgentChooser(Policy policy, Agents agents, Quotas quotas, RulesFiles rulesFiles) {
        this.policy = policy;
        this.agents = agents;
        this.quotas = quotas;
        this.rulesFiles = rulesFiles;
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
                        policy.admitSuccessor(job, target),
                        brief -> moreRights(job.brief(), brief, personApproves)));
    }

    /**
     * Chooses who takes over work from a host. The list is the user's fallback list and then the usual agents, without
     * the host's own vendor.
     *
     * @param work the request, whose agent and model are ignored
     * @param accesses the kinds of access that would do, the most wanted first. An agent gets the first that it may have
     * @param conversation the conversation that the agent would be given, if any, since it may have touched a repository
     *     that forbids some agents
     */
    public Choice takerFrom(
            String host, JobRequest work, List<Access> accesses, @Nullable ConversationCollector conversation) {
        List<Target> others = Stream.concat(rulesFiles.user().fallback().stream(), usualAgents().stream())
                .filter(target -> !target.agent().equals(host))
                .toList();
        return first(others, target -> {
            JobRequest request = work.withAgent(target.agent()).withModel(target.model());
            Iterator<Access> wanted = accesses.iterator();
            Candidate candidate;
            do {
                JobRequest withAccess = request.withAccess(wanted.next());
                candidate = judge(target, policy.admit(withAccess, conversation), brief -> Optional.empty());
            } while (candidate instanceof Candidate.PassedOver && wanted.hasNext());
            return candidate;
        });
    }

    /**
     * Returns the reviewers for a second opinion that names none. One that is merely at its limit is still asked, and says
     * so in the answer. If nobody is allowed and installed, all are asked, and each gives its own reason and fix.
     */
    public List<Target> usualReviewers(DataRules rules) {
        List<Target> present = usualAgents().stream()
                .filter(target -> rules.allows(target.agent())
                        && agents.named(target.agent()).installed())
                .toList();
        return present.isEmpty() ? usualAgents() : present;
    }

    private List<Target> usualAgents() {
        return agents.chosenByDefault().stream().map(Target::parse).toList();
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

    private Candidate judge(Target target, Admission admission, Function<Brief, Optional<Obstacle>> rights) {
        try {
            Brief brief = admission.soFar().brief();
            Agent agent = agents.named(brief.agent());
            Optional<Obstacle> obstacle = agent.installed()
                    ? rights.apply(brief).or(() -> lackOfRoom(agent, brief.target()))
                    : Optional.of(new Obstacle.NotInstalled(agent.installAdvice()));
            return obstacle.isPresent()
                    ? new Candidate.PassedOver(target, obstacle.get())
                    : new Candidate.Able(target, admission.await());
        } catch (Refusal refusal) {
            return new Candidate.PassedOver(target, new Obstacle.Refused(refusal));
        }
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
