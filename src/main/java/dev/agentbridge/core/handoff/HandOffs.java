package dev.agentbridge.core.handoff;

import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.Warnings;
import dev.agentbridge.core.plans.AgentChooser;
import dev.agentbridge.core.plans.Choice;
import dev.agentbridge.core.plans.Roster;
import dev.agentbridge.core.run.BackgroundJobs;
import dev.agentbridge.core.run.JobRunner;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Session;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Hands a user's conversation to another agent. It becomes an ordinary job, so the rules, the receipt, undo and the log
 * all apply. A door makes one call for each hand-off, and this class keeps the records that go with it.
 */
public final class HandOffs {
    private final ConversationFinder finder;
    private final ConversationReader reader;
    private final HandOffRequests requests;
    private final MissedJobs missedJobs;
    private final Policy policy;
    private final Roster roster;
    private final AgentChooser chooser;
    private final Jobs jobs;
    private final JobRunner runner;
    private final BackgroundJobs background;
    private final Clock clock;

    public HandOffs(
            ConversationFinder finder,
            ConversationReader reader,
            HandOffRequests requests,
            MissedJobs missedJobs,
            Policy policy,
            Roster roster,
            AgentChooser chooser,
            Jobs jobs,
            JobRunner runner,
            BackgroundJobs background,
            Clock clock) {
        this.finder = finder;
        this.reader = reader;
        this.requests = requests;
        this.missedJobs = missedJobs;
        this.policy = policy;
        this.roster = roster;
        this.chooser = chooser;
        this.jobs = jobs;
        this.runner = runner;
        this.background = background;
        this.clock = clock;
    }

    /** The hosts whose conversations can be read. */
    public List<String> hosts() {
        return reader.hosts();
    }

    /** Reads the conversation with that id, or else the latest one that was held in this directory, with this host or with any. */
    public UserConversation find(@Nullable String host, Path directory, @Nullable String id) throws IOException {
        return finder.find(host, directory, id);
    }

    /** Reads a conversation that is going on, as soon as the host has written it out. */
    public UserConversation read(LiveConversation conversation) throws IOException, InterruptedException {
        return reader.live(conversation);
    }

    /** The user's last message, by which they can tell which conversation was found. */
    public Optional<String> lastWords(UserConversation conversation) {
        return requests.lastWords(conversation);
    }

    /** Chooses an agent for a hand-off that names none. */
    public Choice takerOf(UserConversation conversation, Access access) {
        return chooser.takerAmong(
                roster.forAnother(conversation.host().name()), work(conversation, Target.parse(""), access));
    }

    /**
     * Returns the hand-off with the agent that {@code auto} means now, for a door that names the agent before the job
     * starts. If it means nobody, that is a {@link Refusal}.
     */
    public HandOff withAgentChosen(HandOff handOff) {
        if (!handOff.to().isAuto()) {
            return handOff;
        }
        AgentChooser.Pick pick = chooser.auto(work(handOff.conversation(), handOff.to(), handOff.access()), true);
        return new HandOff(
                handOff.conversation(),
                pick.agent().target(),
                handOff.access(),
                handOff.task(),
                handOff.undoOptional(),
                pick.reason(),
                handOff.plan());
    }

    /** Returns the agent that has had the conversation since the one before it ran out, if the host hasn't answered since. */
    Optional<String> successorSince(UserConversation conversation, @Nullable Instant hostAnswered) {
        return requests.sessionOfSuccessor(conversation)
                .filter(session -> hostAnswered == null || session.lastUsedAt().isAfter(hostAnswered))
                .map(Session::agent);
    }

    /** Returns the brief that the agent would get, and sends nothing. */
    public String preview(HandOff handOff) {
        return requests.text(withAgentChosen(handOff));
    }

    /** Starts a hand-off from outside the conversation. The host hears of it when its model next answers there. */
    public Job start(HandOff handOff, Observer observer) {
        return new HandOffJob(submit(handOff, false, observer), outcome -> noted(handOff, outcome, false));
    }

    /**
     * Starts a hand-off whose reply the door shows in the conversation itself. If the agent has had the earlier part of
     * the conversation, it goes on in that session.
     */
    public Job startInConversation(HandOff handOff, Observer observer) {
        return new HandOffJob(submit(handOff, true, observer), outcome -> noted(handOff, outcome, true));
    }

    /** A background job gets a session of its own, so that the conversation's next hand-off need not wait for it. */
    public Outcome startInBackground(HandOff handOff) {
        JobRequest request;
        try {
            request = prepare(handOff, false);
        } catch (Refusal refusal) {
            return refuse(handOff, refusal).current();
        }
        return background.start(request);
    }

    private static AgentChooser.Work work(UserConversation conversation, Target asked, Access access) {
        HandOffRequests.checkMode(conversation, access);
        JobRequest probe = HandOffRequests.probe(conversation.host().name(), conversation.directory())
                .to(asked)
                .withAccess(access);
        return new AgentChooser.Work(probe, List.of(access), conversation.collected());
    }

    private Job submit(HandOff handOff, boolean mayContinue, Observer observer) {
        try {
            return runner.submit(policy.admit(prepare(handOff, mayContinue)).completed(), observer);
        } catch (Refusal refusal) {
            return refuse(handOff, refusal);
        }
    }

    private JobRequest prepare(HandOff handOff, boolean mayContinue) {
        JobRequest request = requests.of(
                withAgentChosen(handOff),
                mayContinue,
                policy.ownAccounts()
                        .putOn(
                                roster.listedBesides(
                                        handOff.conversation().host().name()),
                                HandOffRequests.bare(handOff)));
        missedJobs.markAway(handOff.conversation(), clock.instant());
        return request;
    }

    private Job refuse(HandOff handOff, Refusal refusal) {
        return jobs.refuse(HandOffRequests.bare(handOff), handOff.task().length(), refusal);
    }

    private Outcome noted(HandOff handOff, Outcome outcome, boolean shownInConversation) {
        Warnings warnings = new Warnings();
        warnings.attempt(
                "note the hand-off, so the next one will send the whole conversation again",
                () -> requests.noteSent(handOff.conversation(), outcome));
        // When the user cancels, the host drops the reply, and when the host is closed there is nobody to show it to.
        if (shownInConversation && outcome.status() != Status.CANCELLED && outcome.status() != Status.INTERRUPTED) {
            warnings.attempt(
                    "note that the conversation has this reply",
                    () -> missedJobs.markTold(handOff.conversation(), outcome));
        }
        return outcome.plusNotes(warnings.lines());
    }
}
