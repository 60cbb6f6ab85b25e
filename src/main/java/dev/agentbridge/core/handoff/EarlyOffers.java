package dev.agentbridge.core.handoff;

import dev.agentbridge.agents.Agents;
import dev.agentbridge.config.Rules;
import dev.agentbridge.core.plans.AgentChooser;
import dev.agentbridge.core.plans.Candidate;
import dev.agentbridge.core.plans.Choice;
import dev.agentbridge.core.plans.Quotas;
import dev.agentbridge.core.plans.Roster;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides who gets the two large pieces of work that we can move before the host is capped: the build of an approved
 * plan, and a subagent that only reads.
 */
public final class EarlyOffers {
    private final ConversationReader reader;
    private final Roster roster;
    private final AgentChooser chooser;
    private final Quotas quotas;
    private final Agents agents;

    public EarlyOffers(ConversationReader reader, Roster roster, AgentChooser chooser, Quotas quotas, Agents agents) {
        this.reader = reader;
        this.roster = roster;
        this.chooser = chooser;
        this.quotas = quotas;
        this.agents = agents;
    }

    /** {@code mayAsk} is false if the host has no window in which a person could answer. */
    public EarlyOffer forPlan(LiveConversation live, ApprovedPlan plan, boolean mayAsk)
            throws IOException, InterruptedException {
        Rules.OnPlan setting = agents.rulesFiles().user().onPlan();
        if (setting == Rules.OnPlan.OFF || (setting == Rules.OnPlan.ASK && !mayAsk)) {
            return new EarlyOffer.Stay();
        }
        List<Target> agreed = setting == Rules.OnPlan.BUILD ? roster.forBuild(live.host()) : null;
        return offer(live, Access.FULL, agreed, conversation -> plan.requireFit());
    }

    /**
     * Decides on a subagent that is known to only read.
     *
     * @param chosen the agent that the user has chosen for this conversation's subagents, if any
     * @param mayAsk true if a cap is running out, a person is there, and they haven't been asked in this conversation
     */
    EarlyOffer forSubagent(LiveConversation live, String task, @Nullable Target chosen, boolean mayAsk)
            throws IOException, InterruptedException {
        Rules.OnSubagent setting = agents.rulesFiles().user().subagents();
        if (setting == Rules.OnSubagent.OFF || (setting == Rules.OnSubagent.ASK && chosen == null && !mayAsk)) {
            return new EarlyOffer.Stay();
        }
        List<Target> agreed = setting == Rules.OnSubagent.ALWAYS
                ? roster.forEarlyWork(live.host())
                : chosen == null ? null : List.of(chosen);
        return offer(
                live,
                Access.READ,
                agreed,
                conversation -> conversation.collected().places().namedIn(task));
    }

    /** {@code agreed} is null if the user has to be asked. */
    private EarlyOffer offer(
            LiveConversation live, Access access, @Nullable List<Target> agreed, Consumer<UserConversation> prepare)
            throws IOException, InterruptedException {
        List<Target> candidates = agreed != null ? agreed : roster.forEarlyQuestion(live.host());
        if (candidates.isEmpty()) {
            return new EarlyOffer.Stay();
        }
        try {
            UserConversation conversation = reader.live(live);
            prepare.accept(conversation);
            HandOffRequests.checkMode(conversation, access);
            Takers takers = new Takers(conversation, roster, quotas, agents);
            AgentChooser.Work work = new AgentChooser.Work(
                    HandOffRequests.probe(live.host(), live.directory()), List.of(access), conversation.collected());
            if (agreed != null) {
                Choice choice = chooser.takerAmong(agreed, work);
                return choice.chosen()
                        .<EarlyOffer>map(able -> new EarlyOffer.Go(takers.of(able.target(), List.of(access), null)))
                        .orElseGet(() -> new EarlyOffer.NobodyCan(choice.passedOver()));
            }
            Map<String, Offer.Taker> byVendor = new LinkedHashMap<>();
            for (Candidate candidate : chooser.takersAmong(candidates, work)) {
                if (candidate instanceof Candidate.Able able) {
                    byVendor.computeIfAbsent(
                            able.target().agent(), vendor -> takers.of(able.target(), List.of(access), null));
                }
            }
            return byVendor.isEmpty()
                    ? new EarlyOffer.Stay()
                    : new EarlyOffer.Ask(conversation.host(), List.copyOf(byVendor.values()));
        } catch (Refusal refusal) {
            return agreed == null ? new EarlyOffer.Stay() : new EarlyOffer.Unfit(refusal);
        }
    }
}
