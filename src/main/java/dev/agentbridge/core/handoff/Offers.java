package dev.agentbridge.core.handoff;

import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.config.Rules;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.core.plans.AgentChooser;
import dev.agentbridge.core.plans.Quotas;
import dev.agentbridge.core.plans.Roster;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Decides what to offer the user of a host, and when: another agent at a usage limit, and advice before one. */
public final class Offers {
    /** A sleeping computer's timers stand still, so a long wait looks at the time of day this often. */
    private static final Duration LOOK_AT_THE_CLOCK = Duration.ofSeconds(1);

    private final HandOffs handOffs;
    private final MissedJobs missedJobs;
    private final Roster roster;
    private final AgentChooser chooser;
    private final Quotas quotas;
    private final RulesFiles rulesFiles;
    private final Agents agents;
    private final Clock clock;

    /** One of the host's caps will run out before it resets, and this other agent could take some of the work. */
    public record PaceAdvice(CapUse cap, Instant resetsAt, Descriptor other) {}

    public Offers(
            HandOffs handOffs,
            MissedJobs missedJobs,
            Roster roster,
            AgentChooser chooser,
            Quotas quotas,
            RulesFiles rulesFiles,
            Agents agents,
            Clock clock) {
        this.handOffs = handOffs;
        this.missedJobs = missedJobs;
        this.roster = roster;
        this.chooser = chooser;
        this.quotas = quotas;
        this.rulesFiles = rulesFiles;
        this.agents = agents;
        this.clock = clock;
    }

    /** If the cause was a usage limit, this also remembers the limit, and that the host can't hear of jobs from now on. */
    public Offer after(FailedTurn turn) throws IOException, InterruptedException {
        UserConversation conversation = handOffs.read(turn.conversation());
        if (turn.cause() == FailedTurn.Cause.UNKNOWN
                && !conversation.collected().isAtLimit()) {
            return new Offer.NotALimit();
        }
        // A stored limit says that the account refuses work. A full cap doesn't prove that, since the account may go on
        // as paid usage.
        boolean wasRefused = turn.cause() == FailedTurn.Cause.UNKNOWN || turn.cause() == FailedTurn.Cause.LIMIT;
        if (wasRefused && turn.resetsAt() != null) {
            quotas.rememberOfHost(conversation.host().name(), turn.resetsAt());
        }
        missedJobs.markAway(conversation, Objects.requireNonNullElseGet(turn.answeredAt(), clock::instant));
        try {
            Rules.OnCap onCap = rulesFiles.user().onCap();
            if (onCap == Rules.OnCap.OFF || !turn.prompted()) {
                return new Offer.Nothing();
            }
            Optional<String> holder = handOffs.successorSince(conversation, turn.answeredAt());
            // A limit on one model shows in no cap, so only the conversation's file has its reset. That limit isn't
            // stored, because the other models still work.
            FailedTurn withReset = conversation
                    .collected()
                    .limitResetsAt()
                    .map(turn::orResettingAt)
                    .orElse(turn);
            return new TakerSearch(conversation, withReset, roster, chooser, quotas, agents).offer(onCap, holder);
        } catch (Refusal refusal) {
            return new Offer.Broken(refusal);
        }
    }

    /** True if the user has set {@code on_cap}, and so wants no question at a limit. */
    public boolean isAnsweredBeforehand() {
        return rulesFiles.user().onCap() != Rules.OnCap.ASK;
    }

    /** Waits until this time of day, as for a plan's reset. Returns false if the wait is cancelled first. */
    public boolean awaitTime(Instant time, Cancellation cancellation) {
        while (clock.instant().isBefore(time)) {
            Duration left = Duration.between(clock.instant(), time);
            if (cancellation.await(left.compareTo(LOOK_AT_THE_CLOCK) < 0 ? left : LOOK_AT_THE_CLOCK)) {
                return false;
            }
        }
        return !cancellation.isCancelled();
    }

    /**
     * Returns empty if the host's caps will last, or if giving more work to another agent would not help. The advice goes
     * to a model, so it names only an agent that may get work without a question.
     */
    public Optional<PaceAdvice> paceOf(String host, Path directory) {
        try {
            boolean wanted = rulesFiles.user().pace();
            Optional<CapUse> runningOut = quotas.stateOf(agents.named(host)).caps().stream()
                    .filter(cap -> wanted && cap.runsOutAt(clock.instant()).isPresent())
                    .findFirst();
            AgentChooser.Work work =
                    new AgentChooser.Work(HandOffRequests.probe(host, directory), List.of(Access.READ), null);
            return runningOut.flatMap(cap -> chooser.takerAmong(roster.forStandingOrder(host), work)
                    .chosen()
                    .flatMap(other ->
                            Vendors.named(agents.askable(), other.target().agent()))
                    .map(other -> new PaceAdvice(cap, Objects.requireNonNull(cap.resetsAt()), other)));
        } catch (Refusal unreadableRules) {
            return Optional.empty();
        }
    }
}
