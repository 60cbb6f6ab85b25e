package dev.agentbridge.core.handoff;

import dev.agentbridge.agents.Agents;
import dev.agentbridge.config.Rules;
import dev.agentbridge.core.plans.AgentChooser;
import dev.agentbridge.core.plans.Candidate;
import dev.agentbridge.core.plans.Choice;
import dev.agentbridge.core.plans.Quotas;
import dev.agentbridge.core.plans.Roster;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Target;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Looks for who can carry on one conversation whose host is out of room. An agent that the user has agreed to comes
 * first, then a question about any agent that has room, and then the wait for whichever plan is back first.
 */
final class TakerSearch {
    private final UserConversation conversation;
    private final FailedTurn turn;
    private final String host;
    private final Roster roster;
    private final AgentChooser chooser;
    private final Takers takers;

    TakerSearch(
            UserConversation conversation,
            FailedTurn turn,
            Roster roster,
            AgentChooser chooser,
            Quotas quotas,
            Agents agents) {
        this.conversation = conversation;
        this.turn = turn;
        this.host = conversation.host().name();
        this.roster = roster;
        this.chooser = chooser;
        this.takers = new Takers(conversation, roster, quotas, agents);
    }

    /** {@code holder} is the agent that has had the conversation since the one before it ran out, if any. */
    Offer offer(Rules.OnCap onCap, Optional<String> holder) {
        FailedTurn.ChosenTaker agreement = turn.agreed();
        AgentChooser.Work agreedWork =
                work(agreement != null ? agreement.access().mayWrite() : onCap == Rules.OnCap.WRITE);
        List<Target> agreedAgents = agreedAgents(onCap, holder);
        Choice agreed = chooser.takerAmong(agreedAgents, agreedWork);
        if (agreed.chosen().isPresent()) {
            Candidate.Able able = agreed.chosen().get();
            return carryOn(
                    takers.of(able.target(), List.of(able.admitted().brief().access()), null));
        }
        Optional<Offer> agreedWait = backFirst(agreed.passedOver(), agreedWork).map(TakerSearch::carryOn);
        // A user with a list has said which plans they want. So we wait for one of those, rather than ask about another
        // plan when nobody may be there to answer.
        if (agreedWait.isPresent() && !roster.listedBesides(host).isEmpty()) {
            return agreedWait.get();
        }
        // An agent may be refused a write and not a read, or the other way round, and either is worth offering.
        AgentChooser.Work anyWork = work(true);
        Map<String, Offer.Taker> byVendor = new LinkedHashMap<>();
        List<Candidate.PassedOver> others = new ArrayList<>();
        for (Candidate candidate : chooser.takersAmong(roster.forQuestion(host), anyWork)) {
            if (candidate instanceof Candidate.PassedOver out) {
                others.add(out);
            } else {
                Target to = candidate.target();
                byVendor.computeIfAbsent(to.agent(), vendor -> takers.of(to, chooser.accessesOf(to, anyWork), null));
            }
        }
        if (!byVendor.isEmpty()) {
            return ask(List.copyOf(byVendor.values()));
        }
        // A host on paid usage can still answer. So its user waits for another plan only if they have agreed to move
        // there.
        if (turn.cause() == FailedTurn.Cause.PAID && agreedAgents.isEmpty()) {
            return new Offer.NobodyCan(others);
        }
        return agreedWait
                .or(() -> backFirst(others, anyWork).map(taker -> ask(List.of(taker))))
                .orElseGet(() -> nobody(others));
    }

    /** The holder goes first, because it has the conversation in its session, even if the agent before it may be back. */
    private List<Target> agreedAgents(Rules.OnCap onCap, Optional<String> holder) {
        List<Target> agreed = new ArrayList<>();
        if (turn.agreed() != null && !turn.agreed().to().agent().equals(host)) {
            agreed.add(turn.agreed().to());
            agreed.addAll(roster.listedBesides(host));
        }
        if (onCap != Rules.OnCap.ASK) {
            agreed.addAll(roster.forStandingOrder(host));
        }
        return agreed.stream()
                .distinct()
                .sorted(Comparator.comparing(target -> !holder.equals(Optional.of(target.agent()))))
                .toList();
    }

    /** Returns the capped agent that is back first, unless the host is back before it. */
    private Optional<Offer.Taker> backFirst(List<Candidate.PassedOver> passedOver, AgentChooser.Work work) {
        Instant hostIsBack = Objects.requireNonNullElse(turn.resetsAt(), Instant.MAX);
        return passedOver.stream()
                .filter(entry ->
                        entry.obstacle().endsAt().filter(hostIsBack::isAfter).isPresent())
                .sorted(Comparator.comparing(entry -> entry.obstacle().endsAt().orElseThrow()))
                .map(entry -> takers.of(
                        entry.target(),
                        chooser.accessesOf(entry.target(), work),
                        entry.obstacle().endsAt().orElseThrow()))
                .filter(taker -> !taker.accesses().isEmpty())
                .findFirst();
    }

    private Offer nobody(List<Candidate.PassedOver> others) {
        boolean allAreCapped =
                others.stream().anyMatch(entry -> entry.obstacle().isLackOfRoom());
        return allAreCapped && turn.resetsAt() != null
                ? new Offer.HostIsBackFirst(conversation.host(), turn.resetsAt(), others)
                : new Offer.NobodyCan(others);
    }

    private Offer ask(List<Offer.Taker> choices) {
        return new Offer.Ask(conversation.host(), turn.cause(), turn.resetsAt(), choices);
    }

    private static Offer carryOn(Offer.Taker taker) {
        return new Offer.CarryOn(taker, taker.accesses().get(0));
    }

    private AgentChooser.Work work(boolean wantsWrite) {
        boolean mayWrite = wantsWrite && !conversation.collected().isPlanning();
        return new AgentChooser.Work(
                HandOffRequests.probe(host, conversation.directory()),
                mayWrite ? List.of(Access.FULL, Access.READ) : List.of(Access.READ),
                conversation.collected());
    }
}
