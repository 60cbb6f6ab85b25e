package dev.agentbridge.core.handoff;

import dev.agentbridge.config.Environment;
import dev.agentbridge.core.admit.Disclosure;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.admit.Recipient;
import dev.agentbridge.core.admit.TextSources;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Has another agent answer, read-only, for a host's subagent that only reads. Like the subagent, it gets the task and
 * none of the conversation. The task was written from the conversation though, so the same rules apply to it.
 */
public final class Subagents {
    /** A host's subagent may have tools that the other agent lacks, and a guess would look like a finding. */
    private static final String GIVES_UP = "CANNOT_REACH";

    private final EarlyOffers offers;
    private final ConversationReader reader;
    private final Disclosures disclosures;
    private final TextSources sources;
    private final Policy policy;
    private final Jobs jobs;
    private final Environment environment;

    public Subagents(
            EarlyOffers offers,
            ConversationReader reader,
            Disclosures disclosures,
            TextSources sources,
            Policy policy,
            Jobs jobs,
            Environment environment) {
        this.offers = offers;
        this.reader = reader;
        this.disclosures = disclosures;
        this.sources = sources;
        this.policy = policy;
        this.jobs = jobs;
        this.environment = environment;
    }

    /** A subagent that may write always stays with the host. {@link EarlyOffers#forSubagent} explains the parameters. */
    public EarlyOffer offer(LiveConversation live, Subagent subagent, @Nullable Target chosen, boolean mayAsk)
            throws IOException, InterruptedException {
        if (instructionsOfReader(live, subagent).isEmpty()) {
            return new EarlyOffer.Stay();
        }
        EarlyOffer offer = offers.forSubagent(live, subagent.task(), chosen, mayAsk);
        if (!(offer instanceof EarlyOffer.Go || offer instanceof EarlyOffer.Ask)) {
            return offer;
        }
        // The host's own subagent can't search a denied file. Another agent can, and may retell it in other words.
        Optional<String> denied =
                disclosures.toHost(live.host(), live.directory()).anyDeniedFile();
        if (denied.isEmpty()) {
            return offer;
        }
        return offer instanceof EarlyOffer.Ask
                ? new EarlyOffer.Stay()
                : new EarlyOffer.Unfit(new Refusal("Another agent's search could give away " + denied.get() + "."));
    }

    /** Returns the request for the job, or throws a {@link Refusal} if this agent may not get the task. */
    public JobRequest request(LiveConversation live, Subagent subagent, Target to)
            throws IOException, InterruptedException {
        Gathered instructions = instructionsOfReader(live, subagent)
                .orElseThrow(() -> new Refusal("The subagent " + subagent.type() + " may do more than read."));
        UserConversation conversation = reader.live(live);
        conversation.collected().places().namedIn(subagent.task());
        Disclosure disclosure = disclosures.toAgent(new Recipient(to, live.host(), live.directory()));
        String task = disclosure.ofWordsFrom(conversation.collected(), subagent.task());
        String opening = subagent.session() != null ? "" : opening(conversation, disclosure.of(instructions));
        return JobRequest.builder(
                        JobRequest.SUBAGENT_TOOL,
                        to.agent(),
                        opening
                                + task
                                + disclosure
                                        .notice()
                                        .map(notice -> "\n\n" + notice)
                                        .orElse(""))
                .account(to.account())
                .model(to.model())
                .directory(live.directory())
                .host(live.host())
                .title(subagent.title())
                .sessionId(subagent.session())
                .timeout(policy.defaultTimeout())
                .sources(sources.of(conversation.collected().places().visits(), live.directory()))
                .notes(disclosure.notes())
                // The task was cleaned for this agent alone. If it runs out, the host's own subagent does the work.
                .mayFallBack(false)
                .build();
    }

    /** Returns why the host's own subagent has to do the work after all, or empty if the job's answer will do. */
    public Optional<String> objectionTo(Outcome job, LiveConversation live) {
        String answer = job.ending().answer();
        if (job.status() != Status.OK || answer.isBlank()) {
            return Optional.of(Objects.requireNonNullElse(job.ending().error(), "Its answer is empty."));
        }
        if (answer.lines().anyMatch(line -> line.matches("\\W*" + GIVES_UP + "\\b.*"))) {
            return Optional.of("It lacks a tool that the task needs.");
        }
        // The host's own subagent would have been kept from such a file. Hiding the quoted lines would leave what the
        // answer says about them.
        List<String> steps = jobs.steps(job.jobId()).stream()
                .filter(step -> !step.startsWith("said:"))
                .toList();
        return disclosures.toHost(live.host(), live.directory()).drawsOnWithheld(new Gathered.Quotation(answer, steps))
                ? Optional.of("Its answer draws on a file that is withheld from the model that asked.")
                : Optional.empty();
    }

    private Optional<Gathered> instructionsOfReader(LiveConversation live, Subagent subagent) {
        return reader.host(live.host())
                .instructionsOfReader(subagent.type(), subagent.source(), live.directory(), environment);
    }

    private static String opening(UserConversation conversation, String instructions) {
        return conversation.host().title() + " needs the answer to a task that only takes reading. It sees nothing of"
                + " your work but your last message, so put all your findings there, with paths and line numbers. If"
                + " the task needs something that you can't reach, such as the web, a connector or a folder that you"
                + " may not read, don't guess. Answer with " + GIVES_UP + " and the reason.\n\n" + instructions.strip()
                + "\n\n## Your task\n\n";
    }
}
