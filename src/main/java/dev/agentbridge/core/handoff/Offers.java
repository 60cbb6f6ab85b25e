package dev.agentbridge.core.handoff;

import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.config.Rules;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.job.Warnings;
import dev.agentbridge.core.plans.AgentChooser;
import dev.agentbridge.core.plans.Candidate;
import dev.agentbridge.core.plans.Choice;
import dev.agentbridge.core.plans.Obstacle;
import dev.agentbridge.core.plans.Quotas;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides what to offer the user of a host, and when: another agent at a usage limit, and advice before one. */
public final class Offers {
    private final HandOffs handOffs;
    private final MissedJobs missedJobs;
    private final AgentChooser chooser;
    private final Quotas quotas;
    private final Policy policy;
    private final RulesFiles rulesFiles;
    private final Agents agents;
    private final Clock clock;

    /** One of the host's caps will run out before it resets, and this other agent could take some of the work. */
    public record PaceAdvice(CapUse cap, Instant resetsAt, Descriptor other) {}

    public Offers(
            HandOffs handOffs,
            MissedJobs missedJobs,
            AgentChooser chooser,
            Quotas quotas,
            Policy policy,
            RulesFiles rulesFiles,
            Agents agents,
            Clock clock) {
        this.handOffs = handOffs;
        this.missedJobs = missedJobs;
        this.chooser = chooser;
        this.quotas = quotas;
        this.policy = policy;
        this.rulesFiles = rulesFiles;
        this.agents = agents;
        this.clock = clock;
    }

    /** If the cause was a usage limit, this also remembers the limit, and that the host can't hear of jobs from now on. */
    public Offer after(FailedTurn turn) throws IOException, InterruptedException {
        UserConversation conversation = handOffs.read(turn.conversation());
        if (!turn.certainlyLimit() && !conversation.collected().isAtLimit()) {
            return new Offer.NotALimit();
        }
        if (turn.resetsAt() != null) {
            quotas.remember(new Target(conversation.host().name(), null), turn.resetsAt(), new Warnings());
        }
        missedJobs.markAway(conversation, Objects.requireNonNullElseGet(turn.answeredAt(), clock::instant));
        try {
            Rules.OnCap onCap = rulesFiles.user().onCap();
            return onCap == Rules.OnCap.OFF || !turn.prompted()
                    ? new Offer.Nothing()
                    : atLimit(conversation, onCap, turn.agreed());
        } catch (Refusal refusal) {
            return new Offer.NobodyCan(new Obstacle.Refused(refusal));
        }
    }

    /** Returns empty if the host's caps will last, or if giving more work to another agent would not help. */
    public Optional<PaceAdvice> paceOf(String host, Path directory) {
        try {
            boolean wanted = rulesFiles.user().pace();
            Optional<CapUse> runningOut = quotas.stateOf(host).caps().stream()
                    .filter(cap -> wanted && cap.runsOutAt(clock.instant()).isPresent())
                    .findFirst();
            return runningOut.flatMap(cap -> chooser.takerFrom(
                            host, HandOffRequests.probe(host, directory), List.of(Access.READ), null)
                    .chosen()
                    .flatMap(other ->
                            Vendors.named(agents.askable(), other.target().agent()))
                    .map(other -> new PaceAdvice(cap, Objects.requireNonNull(cap.resetsAt()), other)));
        } catch (Refusal unreadableRules) {
            return Optional.empty();
        }
    }

    private Offer atLimit(UserConversation conversation, Rules.OnCap onCap, FailedTurn.@Nullable Agreement agreement) {
        String host = conversation.host().name();
        JobRequest work = HandOffRequests.probe(host, conversation.directory());
        // An agent may be refused a write and not a read, or the other way round, and either is worth offering.
        List<Access> accesses =
                conversation.collected().isPlanning() ? List.of(Access.READ) : List.of(Access.FULL, Access.READ);
        Choice choice = chooser.takerFrom(host, work, accesses, conversation.collected());
        Candidate.Able taker = choice.chosen().orElse(null);
        if (taker == null) {
            return new Offer.NobodyCan(choice.lastObstacle());
        }
        if (conversation.collected().rows() == 0) {
            throw new Refusal("This conversation is not saved to a file.");
        }
        Target to = taker.target();
        boolean agreed = agreement != null && agreement.agent().equals(to.agent());
        boolean asks = onCap == Rules.OnCap.ASK && !agreed;
        boolean wantsWrite = asks
                || onCap == Rules.OnCap.WRITE
                || (agreement != null && agreed && agreement.access().mayWrite());
        boolean mayWrite = wantsWrite && taker.admitted().brief().access().mayWrite();
        Optional<Refusal> againstReading =
                policy.admit(work.withAgent(to.agent()).withModel(to.model())).refusal();
        if (!mayWrite && againstReading.isPresent()) {
            throw againstReading.get();
        }
        List<Access> choices = Stream.of(Access.FULL, Access.READ)
                .filter(access -> access.mayWrite() ? mayWrite : againstReading.isEmpty())
                .toList();
        Descriptor agent = agents.named(to.agent()).descriptor();
        return asks
                ? new Offer.Ask(conversation.host(), agent, to, choices)
                : new Offer.CarryOn(agent, to, choices.get(0));
    }
}
