package dev.agentbridge.core.handoff;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.host.Gist;
import dev.agentbridge.config.Rules;
import dev.agentbridge.core.admit.Admission;
import dev.agentbridge.core.admit.Disclosure;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.admit.TextSources;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Warnings;
import dev.agentbridge.core.run.JobRunner;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Session;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.HandOffStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Hands a conversation to another agent as an ordinary job, so that the rules, the receipt, undo and the log apply. */
public record HandOffs(ConversationFinder finder, JobRunner runner, HandOffStore store, MissedJobs catchUp) {
    /** A whole turn of a conversation may be long, and its user is there to cancel it. */
    private static final Duration TIMEOUT = Duration.ofHours(1);

    private static final int MAX_TASK_BYTES = 20_000;
    private static final int MAX_DIFF_BYTES = 2 << 20;

    /** The first usable {@code fallback} entry of another vendor, else the usual agent. Throws the reason for none. */
    public Target taker(String host, Function<Target, Optional<Refusal>> objection) {
        Stream<Target> usual = finder.vendors().with(Descriptor.Trait.CHOSEN_BY_DEFAULT).stream()
                .map(agent -> new Target(agent.name(), null));
        Refusal last = new Refusal("There is no other agent. Add one to fallback in config.json.");
        for (Target target :
                Stream.concat(settings().fallback().stream(), usual).toList()) {
            if (!target.agent().equals(host)) {
                Optional<Refusal> refusal = objection
                        .apply(target)
                        .or(() -> runner.quotas().spentCap(target.agent()).map(Refusal::new));
                if (refusal.isEmpty()) {
                    return target;
                }
                last = refusal.get();
            }
        }
        throw last;
    }

    /** Why that agent can't take work in that directory now. Nothing is started or logged. */
    public Optional<Refusal> objection(Path directory, Target to, Access access) {
        Admission admission = policy().admitWithoutFallback(brief(directory, to, access, "Carry on."));
        if (admission.refusal().isPresent()) {
            return admission.refusal();
        }
        Agent agent = policy().agents().named(to.agent());
        return agent.installed()
                ? runner.quotas()
                        .known(admission.await().brief())
                        .map(limit -> new Refusal(String.valueOf(limit.error())))
                : Optional.of(new Refusal(agent.cli().advice()));
    }

    /** The same, with what follows from the conversation itself. */
    public Optional<Refusal> objection(UserConversation conversation, Target to, Access access) {
        try {
            checkMode(conversation, access);
            disclosure(conversation, to).requireAllowed(conversation.collected());
            return objection(conversation.directory(), to, access);
        } catch (Refusal refusal) {
            return Optional.of(refusal);
        }
    }

    /** For a line that says which conversation was taken. An agent may have run the command, and reads that line too. */
    public Optional<String> lastWords(UserConversation conversation) {
        Disclosure disclosure = policy().disclosures().toAnyone(conversation.directory());
        return conversation.collected().lastWords().map(disclosure::of);
    }

    /** The whole conversation as a brief. */
    public String text(UserConversation conversation, Target to, String task) {
        return text(conversation, disclosure(conversation, to), 0, task);
    }

    /** With {@code mayContinue}, a session that has had part of the conversation gets only the rest. */
    public Job submit(
            UserConversation conversation,
            Target to,
            Access access,
            String task,
            boolean mayContinue,
            Observer observer) {
        Optional<Session> session = mayContinue ? session(conversation, to) : Optional.empty();
        Brief brief = brief(conversation.directory(), to, access, task)
                .withTitle(
                        task.isBlank()
                                ? "Carry on a conversation from "
                                        + conversation.host().title()
                                : task)
                .withSessionId(session.map(Session::id).orElse(null));
        List<String> withheld;
        try {
            checkMode(conversation, access);
            Disclosure disclosure = disclosure(conversation, to);
            brief = brief.withHost(conversation.host().name())
                    .withTask(text(conversation, disclosure, rowsKnownTo(session, conversation), task))
                    .withSources(new TextSources(policy().rulesFiles())
                            .of(conversation.collected().places().visits(), conversation.directory()));
            withheld = disclosure.notes();
        } catch (Refusal refusal) {
            return runner.jobs().refuse(brief, task.length(), refusal);
        }
        catchUp.markAway(conversation, finder.environment().clock().instant());
        // The user agreed to one vendor, so no other may take the job over.
        Admission admission = policy().admitWithoutFallback(brief, withheld);
        return runner.submit(admission.completed(), observer);
    }

    /** Notes which session now has the conversation. */
    public Outcome finish(UserConversation conversation, Outcome outcome) {
        String session = outcome.ending().sessionId();
        // After a failure, the agent may never have read its brief.
        if (session == null || !Set.of(Status.OK, Status.CANCELLED).contains(outcome.status())) {
            return outcome;
        }

        String diff = diffDigest(conversation, new Target(outcome.agent(), outcome.model()));
        Warnings warnings = new Warnings();
        warnings.attempt(
                "note the hand-off, so the next one starts afresh",
                () -> store.update(
                        conversation.key(),
                        record -> record.withSession(session)
                                .withDiffSeen(diff)
                                .withRowsSent(conversation.collected().rows())));
        return outcome.plusNotes(warnings.lines());
    }

    public String title(String agent) {
        return policy().agents().named(agent).descriptor().title();
    }

    public Rules settings() {
        return policy().rulesFiles().user();
    }

    private static void checkMode(UserConversation conversation, Access access) {
        if (access.mayWrite() && conversation.collected().isPlanning()) {
            throw new Refusal("That conversation is in plan mode, so it gets no write. Leave plan mode in "
                    + conversation.host().title() + ", or hand it off read-only.");
        }
    }

    private Disclosure disclosure(UserConversation conversation, Target to) {
        return policy().disclosures()
                .toAgent(brief(conversation.directory(), to, Access.READ, "")
                        .withHost(conversation.host().name()));
    }

    private String text(UserConversation conversation, Disclosure disclosure, long rowsSent, String task) {
        if (HandOffBrief.bytes(task) > MAX_TASK_BYTES) {
            throw new Refusal(
                    "The task is over a hand-off's limit of 20 KB. Put the material in a file and name its path.");
        }
        Gist gist = disclosure.of(conversation.collected(), rowsSent);
        if (rowsSent == 0 && conversation.collected().isEmpty() && task.isBlank()) {
            throw new Refusal("The conversation's file holds nothing to hand off: " + conversation.file());
        }
        String diff = disclosure.of(uncommitted(conversation.directory()));
        if (rowsSent > 0) {
            // An undo, or the user's own edit, is news to the session too.
            boolean known =
                    SafeNames.of(diff).equals(store.find(conversation.key()).diffSeen());
            diff = known ? "" : diff.isEmpty() ? "(There are none now.)" : diff;
        }
        String words = disclosure.of(new Gathered.Wording(task));
        return new HandOffBrief(
                        conversation.host().title(),
                        gist,
                        rowsSent > 0,
                        diff,
                        words,
                        disclosure.notice().orElse(""))
                .text();
    }

    private Gathered uncommitted(Path directory) {
        if (Repositories.projectRoot(directory, finder.environment().userHome()).isEmpty()) {
            return new Gathered.Wording("");
        }
        try {
            return runner.lander().workspaces().pendingChanges(directory, "uncommitted", MAX_DIFF_BYTES);
        } catch (Refusal none) {
            return new Gathered.Wording("(The diff is left out, because it is too large or can't be read.)");
        }
    }

    /** Stands for the diff as the session would get it now. Rules that have become unreadable must not cost the answer. */
    private String diffDigest(UserConversation conversation, Target to) {
        try {
            return SafeNames.of(disclosure(conversation, to).of(uncommitted(conversation.directory())));
        } catch (Refusal unreadableRules) {
            return "";
        }
    }

    private Optional<Session> session(UserConversation conversation, Target to) {
        return Optional.ofNullable(store.find(conversation.key()).session())
                .flatMap(policy().sessions()::find)
                .filter(session -> session.agent().equals(to.agent())
                        && session.directory().equals(conversation.directory()));
    }

    private long rowsKnownTo(Optional<Session> session, UserConversation conversation) {
        long sent = store.find(conversation.key()).rowsSent();
        return session.isPresent() && sent <= conversation.collected().rows() ? sent : 0;
    }

    private static Brief brief(Path directory, Target to, Access access, String task) {
        return Brief.builder("handoff", to.agent(), task)
                .model(to.model())
                .access(access)
                .directory(directory)
                .timeout(TIMEOUT)
                .options(AgentOptions.builder().streamText(true).build())
                .build();
    }

    private Policy policy() {
        return runner.policy();
    }
}
