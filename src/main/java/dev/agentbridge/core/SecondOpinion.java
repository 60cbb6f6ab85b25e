package dev.agentbridge.core;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.BriefBuilder;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Review;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.vendor.Agents;
import dev.agentbridge.vendor.Vendors;
import dev.agentbridge.workspace.Workspaces;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Puts one question to several reviewers, each as a job of its own, under one job that gathers their answers. */
final class SecondOpinion {
    private static final int MAX_REVIEWERS = 8;
    private static final int MAX_DIFF_BYTES = 1 << 20;

    private final Agents agents;
    private final Policy policy;
    private final Jobs jobs;
    private final Delegator delegator;
    private final Workspaces workspaces;

    SecondOpinion(Agents agents, Policy policy, Jobs jobs, Delegator delegator, Workspaces workspaces) {
        this.agents = agents;
        this.policy = policy;
        this.jobs = jobs;
        this.delegator = delegator;
        this.workspaces = workspaces;
    }

    Job submit(Review review, Observer door) {
        BriefBuilder common =
                Brief.builder(review.tool(), "", review.question()).directory(review.directory());
        try {
            policy.checkAsking("question", review.question());
            Path directory = policy.readingDirectory(review.directory());
            List<Target> reviewers = reviewers(review, policy.rulesFor(directory));
            String names = reviewers.stream().map(Target::toString).collect(Collectors.joining(", "));
            Brief brief = common.directory(directory).agent(names).build();
            RunningJob job = jobs.create(brief, review.question().length(), review.question(), door);
            return jobs.start(job, review, () -> run(job, brief, review.diff(), reviewers));
        } catch (Refusal refusal) {
            return delegator.refuse(common.build(), review.question().length(), refusal);
        }
    }

    private List<Target> reviewers(Review review, DataRules rules) {
        if (review.reviewers().size() > MAX_REVIEWERS) {
            throw new Refusal(
                    "reviewers has " + review.reviewers().size() + " entries, and the limit is " + MAX_REVIEWERS + ".");
        }
        if (!review.reviewers().isEmpty()) {
            for (Target reviewer : review.reviewers()) {
                if (!agents.names().contains(reviewer.agent())) {
                    throw new Refusal("reviewers: there is no agent \"" + Excerpts.oneLine(reviewer.agent(), 60)
                            + "\". Write "
                            + String.join(", ", Vendors.names(agents.vendors().askable())) + " or agent:model.");
                }
            }
            return review.reviewers().stream().distinct().toList();
        }
        List<String> usual = Vendors.names(agents.vendors().defaultReviewers());
        List<String> able = usual.stream()
                .filter(agent -> agents.named(agent).installed() && rules.allows(agent))
                .toList();
        // With nobody able, asking them all gets each one's own reason and fix.
        return (able.isEmpty() ? usual : able)
                .stream().map(agent -> new Target(agent, null)).toList();
    }

    private Outcome run(RunningJob job, Brief common, @Nullable String since, List<Target> reviewers) {
        Brief brief;
        try {
            brief = since == null ? common : withDiff(common, since);
        } catch (Refusal refusal) {
            // Nobody was asked, so the log row names no agent.
            return Outcome.begun(job.id(), common.withAgent(""), job.current().createdAt())
                    .withEnding(Ending.refused(refusal));
        }
        job.file().logNoRow();
        job.report("asking " + common.agent());
        job.checkpoint();
        List<Job> reviews = new ArrayList<>();
        for (Target reviewer : reviewers) {
            // No fallback: an answer must come from the reviewer whose name it bears.
            RunningJob review = delegator.submit(
                    brief.with().agent(reviewer.agent()).model(reviewer.model()).build(),
                    event -> passOn(job, reviewer, event),
                    Admitted::withoutFallback);
            job.alsoStop(review);
            reviews.add(review);
        }
        return job.current()
                .withEnding(Verdicts.gather(
                        reviewers,
                        reviews.stream().map(SecondOpinion::outcomeOf).toList(),
                        job.cancellation().isCancelled()));
    }

    private Brief withDiff(Brief brief, String since) {
        String patch = workspaces.pendingChanges(brief.workingDirectory(), since, MAX_DIFF_BYTES);
        String name = since.equals("uncommitted") ? "uncommitted changes (diff)" : "changes since " + since + " (diff)";
        return brief.withAttachments(
                List.of(new Attachment.Text(name, patch.isBlank() ? "(There are no changes.)" : patch)));
    }

    private static void passOn(RunningJob job, Target reviewer, AgentEvent event) {
        if (event instanceof AgentEvent.ToolStarted started) {
            ToolCall call = started.call();
            job.on(new AgentEvent.ToolStarted(new ToolCall(
                    reviewer + "/" + call.id(), call.kind(), reviewer + ": " + call.title(), call.path(), null)));
        } else if (event instanceof AgentEvent.Notice notice) {
            job.report(reviewer + ": " + notice.text(), notice.kind());
        }
    }

    private static Outcome outcomeOf(Job review) {
        try {
            return review.await();
        } catch (InterruptedException e) {
            review.cancel();
            return review.current();
        }
    }
}
