package dev.agentbridge.core.plans;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.config.Rules;
import dev.agentbridge.core.admit.Admission;
import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides who can take work that the user didn't give to one agent by name. It goes down a list of agents, which the
 * {@link Roster} gives, and stops at the first that passes these tests, in this order:
 *
 * <ol>
 *   <li>The policy's quick checks admit the work for it, so the rules allow it.
 *   <li>It is installed.
 *   <li>It is on the same account as any entry of its vendor before it.
 *   <li>It would get no more rights than the user gave.
 *   <li>Its plan has room. For {@code auto}, that room must lie outside the user's reserve.
 *   <li>The policy's slow checks pass too.
 * </ol>
 */
public final class AgentChooser {
    private final Policy policy;
    private final Agents agents;
    private final Quotas quotas;
    private final Roster roster;
    private final MoveRules moves;
    private final Clock clock;

    public AgentChooser(Policy policy, Agents agents, Quotas quotas, Roster roster, Clock clock) {
        this.policy = policy;
        this.agents = agents;
        this.quotas = quotas;
        this.roster = roster;
        this.moves = new MoveRules(agents);
        this.clock = clock;
    }

    /**
     * Work that is looking for an agent.
     *
     * @param request whose agent, account and model are ignored
     * @param accesses the kinds of access that would do, the most wanted first. An agent gets the first that it may have
     * @param conversation the conversation that the agent would be given, if any, since it may have touched a repository
     *     that forbids some agents
     */
    public record Work(
            JobRequest request,
            List<Access> accesses,
            @Nullable ConversationCollector conversation) {}

    /** The agent that {@code auto} means now, and the line for the receipt that says why. */
    public record Pick(Candidate.Able agent, String reason) {}

    /** Has a request admitted, for the agent that it names or, if that is {@code auto}, for the one chosen here. */
    public Admission admit(JobRequest asked) {
        if (!asked.target().isAuto()) {
            return policy.admit(asked);
        }
        try {
            Pick pick = auto(new Work(asked, List.of(asked.access()), null), false);
            return Admission.granting(asked, pick.agent().admitted().withAutoReason(pick.reason()));
        } catch (Refusal nobody) {
            return Admission.refusing(asked.withAgent(""), nobody);
        }
    }

    /**
     * Returns what {@code auto} means for this work, or throws a {@link Refusal} that says what stops each plan.
     *
     * @param leavesHost true if the vendor whose program asks is not to be chosen
     */
    public Pick auto(Work work, boolean leavesHost) {
        JobRequest asked = work.request();
        List<Target> list = listForAuto(asked, leavesHost);
        Room room = room();
        Choice choice = lastingLongest(list, room, target -> judgeForAuto(target, list, work, room));
        if (choice.chosen().isPresent()) {
            return new Pick(choice.chosen().get(), choice.reasonForAuto());
        }
        policy.checkForAnyAgent(asked);
        boolean keepsReserve =
                choice.passedOver().stream().anyMatch(entry -> entry.obstacle() instanceof Obstacle.InReserve);
        throw choice.refusal(keepsReserve ? "To use a plan's reserve, name its agent." : "");
    }

    /**
     * Returns what {@code auto} means for a door that must name its agent before it knows the work. If no plan can take
     * work here and now, that is the first one installed, since a later request may be elsewhere or after a reset.
     */
    public Target autoForAnyWork(Target auto) {
        JobRequest anyRead = JobRequest.builder("", "", "Any task.").build().to(auto);
        try {
            return auto(new Work(anyRead, List.of(Access.READ), null), false)
                    .agent()
                    .target();
        } catch (Refusal nobody) {
            return roster.forAuto(null, false).stream()
                    .filter(entry -> auto.account() == null && auto.model() == null)
                    .filter(entry -> agents.named(entry.agent()).installed())
                    .findFirst()
                    .orElseThrow(() -> nobody);
        }
    }

    /** Chooses again for an {@code auto} job that has waited in line, or throws a {@link Refusal} if no plan has room now. */
    public Admitted autoAgain(Admitted job) {
        List<Target> list = job.fallback().isEmpty() ? List.of(job.brief().target()) : job.fallback();
        Room room = room();
        Choice choice = lastingLongest(
                list,
                room,
                target -> judge(
                        target,
                        policy.admitSuccessor(job, target),
                        next -> moves.unfitSuccessor(job, next.brief(), false).or(() -> lackForAuto(next, room))));
        return choice.chosen().orElseThrow(() -> choice.refusal("")).admitted().withAutoReason(choice.reasonForAuto());
    }

    /**
     * Chooses the plan for a queued task that is about to start, outside the reserve even if the task names its agent.
     * Naming one is how a user says that the task should wait for that plan, so no other is considered then.
     *
     * @param paused tells whether the queue is leaving a brief's plan alone
     */
    public Choice forQueue(JobRequest asked, Function<Brief, Optional<Obstacle>> paused) {
        List<Target> list = listForQueue(asked);
        Work work = new Work(asked, List.of(asked.access()), null);
        Room room = room();
        Choice choice = lastingLongest(
                list,
                room,
                target -> judge(
                        target,
                        work,
                        job -> moves.otherAccount(job.brief(), list)
                                .or(() -> room.lackForQueue(
                                        agents.of(job.brief()),
                                        job.brief().model(),
                                        job.rules().user().reserve(),
                                        paused.apply(job.brief())))));
        if (choice.chosen().isEmpty()) {
            return choice;
        }
        Candidate.Able chosen = choice.chosen().get();
        // Even a task that names its agent gets a reason. JobRunner judges the plan's room again only for a job that
        // has one, after that job has waited for its copy or its session.
        String reason = asked.target().isAuto()
                ? choice.reasonForAuto()
                : "The task is for " + chosen.target().plan() + " alone.";
        return new Choice(
                choice.passedOver(),
                Optional.of(
                        new Candidate.Able(chosen.target(), chosen.admitted().withAutoReason(reason))));
    }

    /** Admits a task for the first agent that may take it once it has room, or throws a {@link Refusal} if none may. */
    public Admitted admitForLater(JobRequest asked) {
        List<Target> list = listForQueue(asked);
        Work work = new Work(asked, List.of(asked.access()), null);
        Choice choice = Choice.first(list, target -> judge(target, work, job -> moves.otherAccount(job.brief(), list)));
        if (choice.chosen().isPresent()) {
            return choice.chosen().get().admitted();
        }
        policy.checkForAnyAgent(asked);
        throw list.size() == 1
                ? new Refusal(ObstacleText.inFull(choice.passedOver().get(0).obstacle()))
                : choice.refusal("");
    }

    private List<Target> listForQueue(JobRequest asked) {
        return asked.target().isAuto() ? listForAuto(asked, /* leavesHost= */ false) : List.of(asked.target());
    }

    private List<Target> listForAuto(JobRequest asked, boolean leavesHost) {
        if (asked.account() != null || asked.model() != null) {
            throw new Refusal(
                    Refusal.Reason.MISUSE,
                    "auto takes no account or model, since those belong to one agent. Write them in your list of plans, as AGENT@ACCOUNT:MODEL.");
        }
        return policy.ownAccounts().putOn(roster.forAuto(asked.host(), leavesHost), asked);
    }

    /** Returns the user's fallback list for a job, with each agent and model once, and without the job's own. */
    public List<Target> fallbacksOf(Admitted job) {
        Target own = job.brief().target();
        // The set holds names, since the first use of a record's hashCode would cost every command 15 ms.
        Set<String> seen = new HashSet<>(List.of(own.toString(), new Target(own.agent(), own.model()).toString()));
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
        Room room = room();
        return Choice.first(
                untried,
                target -> judge(
                        target,
                        policy.admitSuccessor(job, target),
                        next -> moves.unfitSuccessor(job, next.brief(), personApproves)
                                .or(() -> job.request().autoReason() != null
                                        ? lackForAuto(next, room)
                                        : room.knownLack(
                                                agents.of(next.brief()),
                                                next.brief().model()))));
    }

    /** Chooses the first of these agents that can take over work from a host. The user is there, so no reserve is kept. */
    public Choice takerAmong(List<Target> entries, Work work) {
        List<Target> list = policy.ownAccounts().putOn(entries, work.request());
        Room room = room();
        return Choice.first(list, target -> judgeTaker(target, list, work, room));
    }

    /** Judges every one of these agents, for a question that offers them all. */
    public List<Candidate> takersAmong(List<Target> entries, Work work) {
        List<Target> list = policy.ownAccounts().putOn(entries, work.request());
        Room room = room();
        room.renew(list.stream()
                .map(target -> policy.admit(work.request().to(target), work.conversation()))
                .filter(admission -> admission.refusalSoFar().isEmpty())
                .map(admission -> agents.of(admission.soFar().brief()))
                .distinct()
                .toList());
        return list.stream().map(target -> judgeTaker(target, list, work, room)).toList();
    }

    /** Returns those of the work's kinds of access that the rules give this agent, whether or not it has room. */
    public List<Access> accessesOf(Target target, Work work) {
        return work.accesses().stream()
                .filter(access -> policy.admit(work.request().to(target).withAccess(access), work.conversation())
                        .refusal()
                        .isEmpty())
                .toList();
    }

    private Candidate judgeTaker(Target target, List<Target> list, Work work, Room room) {
        return judge(
                target,
                work,
                job -> moves.otherAccount(job.brief(), list).or(() -> {
                    Agent agent = agents.of(job.brief());
                    // The last agent's caps aren't read afresh. There is nobody else to choose, and its run will show
                    // any limit.
                    if (!target.equals(list.get(list.size() - 1))) {
                        room.renew(agent);
                    }
                    return room.lackOrLogout(agent, job.brief().model());
                }));
    }

    /** Takes the first agent whose caps will last, or else the first whose caps are running out early. */
    private Choice lastingLongest(List<Target> list, Room room, Function<Target, Candidate> judge) {
        List<Candidate.Able> runningOut = new ArrayList<>();
        Choice choice = Choice.first(list, target -> {
            Candidate candidate = judge.apply(target);
            if (candidate instanceof Candidate.Able able) {
                Optional<Obstacle> pace =
                        room.runningOut(agents.of(able.admitted().brief()));
                if (pace.isPresent()) {
                    runningOut.add(able);
                    return new Candidate.PassedOver(target, pace.get());
                }
            }
            return candidate;
        });
        return choice.chosen().isPresent() || runningOut.isEmpty()
                ? choice
                : new Choice(choice.passedOver(), Optional.of(runningOut.get(0)));
    }

    private Optional<Obstacle> lackForAuto(Admitted job, Room room) {
        return room.lackForAuto(
                agents.of(job.brief()), job.brief().model(), job.rules().user().reserve());
    }

    /**
     * Judges one agent for {@code auto}. Admitting work takes many times as long as a look at the caps, so the caps
     * come first if it is already clear which account the job would run on.
     */
    private Candidate judgeForAuto(Target target, List<Target> list, Work work, Room room) {
        Rules user = agents.rulesFiles().user();
        Agent inherited = agents.named(target.agent());
        JobRequest asked = work.request();
        if (user.accounts().isEmpty()
                && asked.sessionId() == null
                && asked.continueFrom() == null
                && user.allows(target.agent())) {
            Optional<Obstacle> lack = room.lackOnFreshReading(inherited, target.model(), user.reserve());
            if (lack.isPresent()) {
                return new Candidate.PassedOver(target, lack.get());
            }
        }
        return judge(target, work, job -> moves.otherAccount(job.brief(), list).or(() -> lackForAuto(job, room)));
    }

    private Candidate judge(Target target, Work work, Function<Admitted, Optional<Obstacle>> tests) {
        Iterator<Access> wanted = work.accesses().iterator();
        Candidate candidate;
        do {
            JobRequest request = work.request().to(target).withAccess(wanted.next());
            candidate = judge(target, policy.admit(request, work.conversation()), tests);
        } while (candidate instanceof Candidate.PassedOver out
                && out.obstacle() instanceof Obstacle.Refused
                && wanted.hasNext());
        return candidate;
    }

    private Candidate judge(Target target, Admission admission, Function<Admitted, Optional<Obstacle>> tests) {
        try {
            Admitted job = admission.soFar();
            Agent agent = agents.of(job.brief());
            Optional<Obstacle> obstacle = agent.installed()
                    ? tests.apply(job)
                    : Optional.of(new Obstacle.NotInstalled(agent.installAdvice()));
            return obstacle.isPresent()
                    ? new Candidate.PassedOver(target, obstacle.get())
                    : new Candidate.Able(target, admission.await());
        } catch (Refusal refusal) {
            return new Candidate.PassedOver(target, new Obstacle.Refused(refusal));
        }
    }

    private Room room() {
        return new Room(quotas, clock.instant());
    }
}
