package dev.agentbridge.core.run;

import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.job.ReportText;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.copy.Copy;
import dev.agentbridge.workspace.copy.WorkInCopy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A private copy of the workspace. The agent is given the copy's paths, and those in its output are changed back to the
 * workspace's.
 */
final class CopyArea implements WorkArea {
    /** What the job's record says while the copy is changing, in case the server dies. */
    static final Changes UNDER_WAY =
            Changes.unknown("The job's diff shows what it changed in its copy.").withStanding(Changes.Standing.HELD);

    private static final int MOST_NAMED = 5;
    private static final String NOT_LANDED = "The agent finished, but nothing has landed. ";

    private final Admitted admitted;
    private final RunningJob job;
    private final ChangeReporter reporter;
    private final JobLocks.Acquired locks;
    private final Copy copy;
    private final WorkInCopy work;
    private final Verifier verifier;
    private final Lander lander;

    private boolean waitsForTheUser;

    CopyArea(
            Admitted admitted,
            RunningJob job,
            ChangeReporter reporter,
            JobLocks.Acquired locks,
            Copy copy,
            WorkInCopy work,
            Verifier verifier,
            Lander lander) {
        this.admitted = admitted;
        this.job = job;
        this.reporter = reporter;
        this.locks = locks;
        this.copy = copy;
        this.work = work;
        this.verifier = verifier;
        this.lander = lander;
    }

    @Override
    public Ending runAgent(Brief brief, Observer observer, AgentStart agent) {
        waitsForTheUser = false;
        locks.regainSlot(job);
        Relocation places = copy.places();
        Brief guided;
        try {
            guided = CopyGuidance.addedTo(brief, places, work.beforeAttempt(job.cancellation()));
        } catch (Refusal refusal) {
            return Ending.error(
                    job.cancellation().isCancelled() ? Status.CANCELLED : Status.FAILED, refusal.getMessage());
        }
        reporter.report(UNDER_WAY);
        Set<String> outside = Collections.synchronizedSet(new LinkedHashSet<>());
        Observer translating = Observer.of(
                event -> {
                    if (event instanceof AgentEvent.ToolFinished step
                            && step.result() != ToolCall.Result.DENIED
                            && outside.size() < MOST_NAMED
                            && places.namesOriginal(step.call().title() + " "
                                    + Objects.toString(step.call().path(), ""))) {
                        outside.add(Excerpts.oneLine(step.call().title(), 120));
                    }
                    observer.on(event.withText(places::inOriginal));
                },
                observer.approver());
        Ending ending =
                agent.run(guided, places.inCopy(brief.origin()), translating).withText(places::inOriginal);
        List<String> notes = new ArrayList<>();
        if (Repositories.isPartialClone(places.original())) {
            notes.add(
                    "This repository is a partial clone, so a copy has only the older versions of files that you have fetched."
                            + " `git backfill` fetches the rest, as does `git fetch --refetch --no-filter` before git 2.49.");
        }
        if (!outside.isEmpty()) {
            notes.add(
                    "These steps named the workspace itself instead of the copy, and what they did there is outside the diff and undo: "
                            + String.join("; ", outside) + ".");
        }
        // Earlier changes that didn't merge are usually dropped, with a note in the receipt. Nobody reads a queued
        // job's receipt at night, so there they stay in the result, and the task fails.
        if (ending.status() == Status.OK && admitted.request().role() != JobRequest.Role.QUEUED) {
            job.warnings().attempt("store the result", () -> {
                List<String> dropped = work.dropUnmerged();
                if (!dropped.isEmpty()) {
                    notes.add("The earlier changes to these did not merge, and the agent has not made them again: "
                            + CopyGuidance.listed(dropped) + ".");
                }
            });
        }
        return ending.plusNotes(notes);
    }

    @Override
    public Outcome runCheck(Check check, Outcome attempt, Cancellation cancellation) {
        work.beforeCheck();
        reporter.report(UNDER_WAY);
        CheckResult checked = verifier.inCopy(check, copy, job::report, cancellation);
        if (checked.status() == Status.OK || checked.status() == Status.VERIFY_FAILED) {
            job.warnings().attempt("store the check's result", () -> work.afterCheck(checked.status() == Status.OK));
        } else if (checked.status() == Status.FAILED) {
            job.warnings().attempt("store the check's result", work::afterCheckThatDidNotRun);
        }
        return checked.addedTo(attempt, false);
    }

    /** If a steering message is waiting, nothing lands yet, because the attempt that follows may change the result. */
    @Override
    public Outcome deliver(Outcome attempt, @Nullable Check check) {
        if (admitted.request().isolation() == Isolation.HOLD || !job.steering().closeIfNoneWaiting()) {
            return attempt;
        }
        Changes changes = work.changes();
        if (!changes.recorded()) {
            return attempt.endedAs(Status.FAILED, NOT_LANDED + String.join(" ", changes.notes()));
        }
        if (changes.files().isEmpty()) {
            return attempt;
        }
        reporter.report(changes);
        try {
            Lander.Landed landed = lander.atJobsEnd(
                    new Lander.Delivery(
                            work.forLanding(),
                            ApplyRequest.AT_JOBS_END,
                            admitted.brief().origin(),
                            "",
                            job),
                    check == null ? null : new Lander.Recheck(check, copy),
                    locks::giveUpSlot);
            Outcome last = landed.recheck() == null ? attempt : landed.recheck().addedTo(attempt, false);
            WorkspaceReport report = landed.report();
            waitsForTheUser = report.status() != Status.OK && !report.anotherRoundCouldHelp();
            return report.status() == Status.OK
                    ? last
                    : notLanded(last, report.status(), ReportText.of(report, ReportText.MOST_ITEMS_IN_A_JOB));
        } catch (Refusal refusal) {
            return notLanded(attempt, Status.FAILED, NOT_LANDED + refusal.getMessage());
        }
    }

    @Override
    public boolean waitsForTheUser() {
        return waitsForTheUser;
    }

    @Override
    public Changes changesSoFar() {
        return work.changes();
    }

    @Override
    public String digest() {
        return work.digest();
    }

    @Override
    public void close() {
        job.warnings().attempt("close the result", work::finish);
        reporter.report(work.changes());
    }

    private Outcome notLanded(Outcome attempt, Status status, String why) {
        return attempt.endedAs(job.cancellation().isCancelled() ? Status.CANCELLED : status, why);
    }
}
