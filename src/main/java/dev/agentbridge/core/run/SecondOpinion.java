package dev.agentbridge.core.run;

import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.core.admit.DataRules;
import dev.agentbridge.core.admit.Directories;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.core.plans.AgentChooser;
import dev.agentbridge.core.plans.Choice;
import dev.agentbridge.core.plans.Roster;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.EndingBuilder;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Review;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.model.Usage;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.process.Shell;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.PendingDiff;
import dev.agentbridge.workspace.Workspaces;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Puts one question to several reviewers, each as a job of its own, under one job that gathers their answers. */
public final class SecondOpinion {
    private static final int MAX_REVIEWERS = 8;
    private static final int MAX_DIFF_BYTES = 1 << 20;

    private final Jobs jobs;
    private final Policy policy;
    private final Directories directories;
    private final Agents agents;
    private final Roster roster;
    private final AgentChooser chooser;
    private final JobRunner runner;
    private final Workspaces workspaces;

    public SecondOpinion(
            Jobs jobs,
            Policy policy,
            Directories directories,
            Agents agents,
            Roster roster,
            AgentChooser chooser,
            JobRunner runner,
            Workspaces workspaces) {
        this.jobs = jobs;
        this.policy = policy;
        this.directories = directories;
        this.agents = agents;
        this.roster = roster;
        this.chooser = chooser;
        this.runner = runner;
        this.workspaces = workspaces;
    }

    public Job submit(Review review, Observer door) {
        JobRequest asked = JobRequest.builder(review.tool(), "", review.question())
                .directory(review.directory())
                .role(JobRequest.Role.REVIEW)
                .host(review.host())
                .timeout(policy.defaultTimeout())
                // Each answer must come from the reviewer under whose name it stands.
                .mayFallBack(false)
                .build();
        try {
            policy.checkAsking("question", review.question());
            Path directory = directories.forReading(review.directory());
            DataRules rules = policy.rulesFor(directory);
            JobRequest placed = asked.withDirectory(directory);
            List<Target> reviewers = review.reviewers().isEmpty()
                    ? policy.ownAccounts().putOn(roster.reviewers(review.host(), rules), placed)
                    : checked(review.reviewers().stream()
                            .map(reviewer -> meant(reviewer, placed))
                            .toList());
            String names = reviewers.stream().map(Target::toString).collect(Collectors.joining(", "));
            JobRequest request = placed.withAgent(names);
            RunningJob job = jobs.create(request, review.question(), door);
            return jobs.start(job, review, () -> run(job, request, review, reviewers));
        } catch (Refusal refusal) {
            return jobs.refuse(asked, review.question().length(), refusal);
        }
    }

    /** Replaces {@code auto} and {@link Review#ANOTHER} with the agent that each means now. */
    private Target meant(Target reviewer, JobRequest request) {
        AgentChooser.Work work = new AgentChooser.Work(request.to(reviewer), List.of(Access.READ), null);
        if (reviewer.equals(Review.ANOTHER)) {
            Choice choice = chooser.takerAmong(roster.forAnother(request.host()), work);
            return choice.chosen().orElseThrow(() -> choice.refusal("")).target();
        }
        return reviewer.isAuto() ? chooser.auto(work, true).agent().target() : reviewer;
    }

    private List<Target> checked(List<Target> named) {
        if (named.size() > MAX_REVIEWERS) {
            throw new Refusal(
                    Refusal.Reason.MISUSE,
                    named.size() + " reviewers are named, and the limit is " + MAX_REVIEWERS + ".");
        }
        for (Target reviewer : named) {
            if (!agents.names().contains(reviewer.agent())) {
                String askable = String.join(", ", Vendors.names(agents.listed()));
                throw new Refusal("reviewers: there is no agent \"" + Excerpts.oneLine(reviewer.agent(), 60)
                        + "\". Write " + askable + " or agent:model.");
            }
        }
        return named.stream().distinct().toList();
    }

    private Outcome run(RunningJob job, JobRequest common, Review asked, List<Target> reviewers) {
        String since = asked.diff();
        JobRequest request;
        try {
            request = since == null ? common : withDiff(common, since, reviewers);
        } catch (Refusal refusal) {
            // Nobody was asked, so the log row names no agent.
            return job.current().withAgent("").withEnding(Ending.refused(refusal));
        }
        job.logNoRow();
        job.report("asking " + common.agent());
        job.checkpoint();
        Map<Target, Job> reviews = new LinkedHashMap<>();
        for (Target reviewer : reviewers) {
            JobRequest part = request.to(reviewer).withRole(JobRequest.Role.REVIEWER);
            RunningJob review = runner.submit(policy.admit(part), event -> passOn(job, reviewer, event));
            job.alsoStop(review);
            reviews.put(reviewer, review);
        }
        Ending gathered = gather(reviews, job.cancellation(), asked.vocabulary());
        return job.current().withEnding(gathered);
    }

    private JobRequest withDiff(JobRequest request, String since, List<Target> reviewers) {
        Path directory = Objects.requireNonNull(request.directory());
        PendingDiff pending = workspaces.pendingChanges(directory, since, MAX_DIFF_BYTES);
        String changes =
                since.matches("uncommitted|staged|.*\\.\\.\\..*") ? since + " changes" : "changes since " + since;
        String large = Excerpts.oneLine(String.join(", ", pending.tooLarge()), 1000);
        if (pending.diff().isEmpty()) {
            throw new Refusal("Nothing was reviewed, because there are no " + Excerpts.oneLine(changes, 200) + " in "
                    + directory + "." + otherChanges(directory, since));
        }
        List<String> withheld = reviewers.stream()
                .flatMap(reviewer ->
                        policy.ofWhollyWithheld(pending.others(), reviewer, request.host(), directory).stream())
                .toList();
        if (withheld.size() == reviewers.size()) {
            String why = pending.others().isEmpty()
                    ? "too large for a diff"
                    : large.isEmpty() ? "withheld" : "withheld or too large for a diff";
            throw new Refusal("Nothing was reviewed, because every changed file is " + why + "."
                    + (" " + String.join(" ", withheld)).stripTrailing()
                    + (large.isEmpty() ? "" : " To have an agent read these, name them in a task: " + large + "."));
        }
        return request.withAttachments(List.of(new Attachment.Diff(changes + " (diff)", pending.diff())))
                .withNotes(
                        large.isEmpty()
                                ? List.of()
                                : List.of("These files are too large for the diff, so they were not reviewed: " + large
                                        + "."));
    }

    private String otherChanges(Path directory, String since) {
        return workspaces
                .rangeOfBranch(directory)
                .filter(range -> !range.equals(since))
                .map(range -> " To review this branch's commits, run `agent-bridge review " + Shell.quoteForUser(range)
                        + "`" + Advice.GIVE_RANGE_AS_DIFF + ".")
                .orElse("");
    }

    private static void passOn(RunningJob job, Target reviewer, AgentEvent event) {
        if (event instanceof AgentEvent.ToolStarted started) {
            ToolCall call = started.call();
            job.on(new AgentEvent.ToolStarted(new ToolCall(
                    reviewer + "/" + call.id(), call.kind(), reviewer + ": " + call.title(), call.path(), null)));
        } else if (event instanceof AgentEvent.Notice notice) {
            boolean isStart = notice.text().equals("starting " + reviewer.agent());
            job.report(isStart ? "starting " + reviewer : reviewer + ": " + notice.text(), notice.kind());
        }
    }

    /** Waits for every reviewer. The second opinion succeeds if at least one of them answered. */
    private static Ending gather(Map<Target, Job> reviews, Cancellation cancellation, Vocabulary vocabulary) {
        List<String> sections = new ArrayList<>();
        Set<String> notes = new LinkedHashSet<>();
        List<String> denied = new ArrayList<>();
        List<String> limitMessages = new ArrayList<>();
        Set<Status> statuses = new HashSet<>();
        Usage usage = Usage.UNKNOWN;
        for (Map.Entry<Target, Job> review : reviews.entrySet()) {
            Outcome outcome = outcomeOf(review.getValue());
            Target asked = review.getKey();
            // The folder may have chosen an account, and the reader must see which one got the code.
            Target reviewer = asked.account() != null
                    ? asked
                    : new Target(asked.agent(), outcome.target().account(), asked.model());
            Ending ending = outcome.ending();
            sections.add(section(reviewer, ending, vocabulary));
            notes.add(reviewer + ": " + ending.status().wireName() + " in " + Excerpts.duration(outcome.duration())
                    + ", job " + outcome.jobId() + (ending.sessionId() == null ? "" : ", session " + ending.sessionId())
                    + ".");
            notes.addAll(ending.notes());
            if (outcome.changes() != null) {
                notes.add(reviewer + " may have changed files. See `agent-bridge jobs " + outcome.jobId() + "`.");
            }
            ending.denied().forEach(call -> denied.add(reviewer + ": " + call));
            limitMessages.addAll(ending.limitMessages());
            statuses.add(ending.status());
            usage = usage.plus(outcome.usage());
        }
        String text = String.join("\n\n", sections);
        EndingBuilder joined = Ending.builder(Status.OK)
                .usage(usage)
                .denied(denied)
                .limitMessages(limitMessages)
                .notes(List.copyOf(notes));
        if (cancellation.isCancelled() || statuses.equals(Set.of(Status.CANCELLED))) {
            return joined.status(Status.CANCELLED)
                    .answer(text)
                    .error("The job was cancelled.")
                    .build();
        }
        if (statuses.contains(Status.OK)) {
            return joined.answer(text).build();
        }
        Status shared = statuses.size() == 1 ? statuses.iterator().next() : Status.FAILED;
        return joined.status(shared).error("No reviewer answered.\n\n" + text).build();
    }

    private static String section(Target reviewer, Ending ending, Vocabulary vocabulary) {
        if (ending.status() == Status.OK) {
            return "## " + reviewer + "\n\n" + ending.answer();
        }
        String partial =
                ending.answer().isBlank() ? "" : "\n\nIts answer so far:\n" + Excerpts.head(ending.answer(), 4000);
        return "## " + reviewer + " (" + ending.status().wireName() + ")\n\n"
                + vocabulary.of(String.valueOf(ending.error())) + partial;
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
