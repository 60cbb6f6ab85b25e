package dev.agentbridge.core.handoff;

import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.host.Gist;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.admit.Disclosure;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.core.admit.Recipient;
import dev.agentbridge.core.admit.TextSources;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Session;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.HandOffRecord;
import dev.agentbridge.store.HandOffStore;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.Workspaces;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a user's conversation into the request for a job, and remembers how much of it each session has been given. */
public final class HandOffRequests {
    /** A whole turn of a conversation may be long, and its user is there to cancel it. */
    private static final Duration TIMEOUT = Duration.ofHours(1);

    private static final int MAX_TASK_BYTES = 20_000;
    private static final int MAX_DIFF_BYTES = 2 << 20;

    private final Environment environment;
    private final Agents agents;
    private final Disclosures disclosures;
    private final TextSources sources;
    private final Workspaces workspaces;
    private final SessionStore sessions;
    private final HandOffStore store;

    public HandOffRequests(
            Environment environment,
            Agents agents,
            Disclosures disclosures,
            TextSources sources,
            Workspaces workspaces,
            SessionStore sessions,
            HandOffStore store) {
        this.environment = environment;
        this.agents = agents;
        this.disclosures = disclosures;
        this.sources = sources;
        this.workspaces = workspaces;
        this.sessions = sessions;
        this.store = store;
    }

    /** A request that holds none of the conversation. It serves to ask the policy, and to log a refusal. */
    private static JobRequest bare(Path directory, Target to, Access access, String task) {
        return JobRequest.builder(JobRequest.HAND_OFF_TOOL, to.isAuto() ? "" : to.agent(), task)
                .account(to.account())
                .model(to.model())
                .access(access)
                .directory(directory)
                .timeout(TIMEOUT)
                .options(AgentOptions.builder().streamText(true).build())
                // The task is written for one agent, so only an agent with a task of its own may take the job over.
                .mayFallBack(false)
                .build();
    }

    /** A request that stands for any read-only hand-off from this host, with which to ask who could take one. */
    static JobRequest probe(String host, Path directory) {
        return bare(directory, Target.parse(""), Access.READ, "Carry on.").withHost(host);
    }

    static JobRequest bare(HandOff handOff) {
        UserConversation conversation = handOff.conversation();
        JobRequest request = bare(conversation.directory(), handOff.to(), handOff.access(), handOff.task())
                .withUndoOptional(handOff.undoOptional());
        ApprovedPlan plan = handOff.plan();
        if (plan != null) {
            return request.withTool(JobRequest.BUILD_TOOL)
                    .withTitle(plan.title())
                    .withVerify(plan.check().orElse(null));
        }
        return request.withTitle(
                handOff.task().isBlank()
                        ? "Carry on a conversation from " + conversation.host().title()
                        : handOff.task());
    }

    /**
     * Returns the request with as much of the conversation as the agent may get, or throws a {@link Refusal}.
     *
     * @param mayContinue true to go on in the session that has had part of the conversation, which gets only the rest
     * @param list the agents that go on if this one runs out, in order
     */
    JobRequest of(HandOff handOff, boolean mayContinue, List<Target> list) {
        UserConversation conversation = handOff.conversation();
        checkMode(conversation, handOff.access());
        HandOffRecord sent = store.find(conversation.key());
        Optional<Session> session = mayContinue ? session(sent, conversation, handOff.to()) : Optional.empty();
        boolean knowsStart = session.isPresent()
                && sent.rowsSent() <= conversation.collected().rows();
        long rowsSent = knowsStart ? sent.rowsSent() : 0;
        Disclosure disclosure = disclosure(conversation, handOff.to());
        Gathered diff = uncommitted(conversation.directory());
        return titled(bare(handOff), handOff, disclosure)
                .withSessionId(session.map(Session::id).orElse(null))
                .withHost(conversation.host().name())
                .withTask(text(handOff, disclosure, diff, rowsSent))
                .withAlternatives(alternatives(handOff, list, diff))
                .withAutoReason(handOff.autoReason())
                .withSources(sources.of(conversation.collected().places().visits(), conversation.directory()))
                .withNotes(Stream.concat(disclosure.notes().stream(), unreadNote(conversation, rowsSent).stream())
                        .toList());
    }

    private static Optional<String> unreadNote(UserConversation conversation, long rowsSent) {
        return conversation
                .unreadAfter(rowsSent)
                .map(lines -> "The agent was not given " + lines
                        + ". If it has missed something that you wrote, tell it again.");
    }

    /** The whole conversation as that agent would get it. */
    String text(HandOff handOff) {
        UserConversation conversation = handOff.conversation();
        return text(handOff, disclosure(conversation, handOff.to()), uncommitted(conversation.directory()), 0);
    }

    /** The user's last message, cleaned for any reader, since an agent may have run the command that shows it. */
    Optional<String> lastWords(UserConversation conversation) {
        Disclosure disclosure = disclosures.toAnyone(conversation.directory());
        return conversation.collected().lastWords().map(disclosure::of);
    }

    /** Notes that the job's session now has the conversation up to here, so that the next hand-off sends only the rest. */
    void noteSent(UserConversation conversation, Outcome job) throws IOException {
        String session = job.ending().sessionId();
        // After a failure, the agent may never have read its brief.
        if (session != null && (job.status() == Status.OK || job.status() == Status.CANCELLED)) {
            String diff = diffDigest(conversation, job.target());
            boolean tookOver =
                    job.earlier().stream().anyMatch(attempt -> attempt.reason() == Outcome.NextAttemptReason.HAND_OVER);
            store.update(
                    conversation.key(),
                    record -> record.withTookOver(tookOver
                                    || (session.equals(record.session()) && Boolean.TRUE.equals(record.tookOver())))
                            .withSession(session)
                            .withDiffSeen(diff)
                            .withRowsSent(conversation.collected().rows()));
        }
    }

    /** Returns the session that has the conversation, but only if its agent took over from another that ran out. */
    Optional<Session> sessionOfSuccessor(UserConversation conversation) {
        HandOffRecord sent = store.find(conversation.key());
        return Optional.ofNullable(sent.session())
                .filter(id -> Boolean.TRUE.equals(sent.tookOver()))
                .flatMap(sessions::find);
    }

    static void checkMode(UserConversation conversation, Access access) {
        if (access.mayWrite() && conversation.collected().isPlanning()) {
            throw new Refusal("That conversation is in plan mode or read-only, so it gets no write. Change its mode in "
                    + conversation.host().title() + ", or hand it off read-only.");
        }
    }

    /**
     * Writes the whole conversation once more for each agent that may have to go on, with what is withheld from that one. The
     * first agent needs no second text, unless {@code auto} chose it and may choose again.
     */
    private List<JobRequest.Alternative> alternatives(HandOff handOff, List<Target> list, Gathered diff) {
        List<JobRequest.Alternative> alternatives = new ArrayList<>();
        for (Target other : list) {
            if (agents.named(other.agent()).installed()
                    && (handOff.autoReason() != null || !other.equals(handOff.to()))) {
                try {
                    Disclosure disclosure = disclosure(handOff.conversation(), other);
                    alternatives.add(
                            new JobRequest.Alternative(other, text(handOff, disclosure, diff, 0), disclosure.notes()));
                } catch (Refusal forbidden) {
                    // This agent may not be given the conversation, so the job never moves to it.
                }
            }
        }
        return alternatives;
    }

    private Disclosure disclosure(UserConversation conversation, Target to) {
        return disclosures.toAgent(new Recipient(to, conversation.host().name(), conversation.directory()));
    }

    /** A hand-off that just carries on is named after the user's last message, so that they can tell their jobs apart. */
    private static JobRequest titled(JobRequest request, HandOff handOff, Disclosure disclosure) {
        return handOff.conversation()
                .collected()
                .lastWords()
                .filter(words -> handOff.plan() == null && handOff.task().isBlank())
                .map(words -> request.withTitle("Carry on: " + Excerpts.oneLine(disclosure.of(words), 200)))
                .orElse(request);
    }

    private String text(HandOff handOff, Disclosure disclosure, Gathered uncommitted, long rowsSent) {
        UserConversation conversation = handOff.conversation();
        String task = handOff.task();
        if (HandOffBrief.bytes(task) > MAX_TASK_BYTES) {
            throw new Refusal(
                    "The task is over a hand-off's limit of 20 KB. Put the material in a file and name its path.");
        }
        Gist gist = disclosure.of(conversation.collected(), rowsSent);
        if (rowsSent == 0 && conversation.collected().isEmpty() && task.isBlank()) {
            throw new Refusal("The conversation's file holds nothing to hand off: " + conversation.file());
        }
        String diff = disclosure.of(uncommitted);
        if (rowsSent > 0) {
            // An undo, or the user's own edit, is news to the session too.
            boolean known =
                    SafeNames.of(diff).equals(store.find(conversation.key()).diffSeen());
            diff = known ? "" : diff.isEmpty() ? "(There are none now.)" : diff;
        }
        ApprovedPlan plan = handOff.plan();
        String words = plan == null
                ? disclosure.of(new Gathered.Wording(task))
                : disclosure.ofWordsFrom(conversation.collected(), plan.asTask());
        Optional<String> unread = conversation
                .unreadAfter(rowsSent)
                .map(lines -> "(This brief lacks " + lines
                        + ". If a message of the user's seems to be missing, say so and don't guess.)");
        String notice =
                Stream.concat(disclosure.notice().stream(), unread.stream()).collect(Collectors.joining("\n"));
        return new HandOffBrief(conversation.host().title(), gist, rowsSent > 0, diff, words, notice).text();
    }

    private Gathered uncommitted(Path directory) {
        if (Repositories.projectRoot(directory, environment.userHome()).isEmpty()) {
            return new Gathered.Wording("");
        }
        try {
            return workspaces
                    .pendingChanges(directory, "uncommitted", MAX_DIFF_BYTES)
                    .diff();
        } catch (Refusal none) {
            return new Gathered.Wording("(The diff is left out, because it is too large or can't be read.)");
        }
    }

    /**
     * Returns a digest of the diff as the session would get it now. It is empty if the rules have become unreadable,
     * since the user must still get the answer.
     */
    private String diffDigest(UserConversation conversation, Target to) {
        try {
            return SafeNames.of(disclosure(conversation, to).of(uncommitted(conversation.directory())));
        } catch (Refusal unreadableRules) {
            return "";
        }
    }

    /** Another account's CLI can't resume the session, so the conversation is then sent whole. */
    private Optional<Session> session(HandOffRecord sent, UserConversation conversation, Target to) {
        return Optional.ofNullable(sent.session())
                .flatMap(sessions::find)
                .filter(session ->
                        session.accountOr(agents.named(session.agent()).account())
                                        .isSameLogin(agents.of(to, null, conversation.directory())
                                                .account())
                                && session.directory().equals(conversation.directory()));
    }
}
