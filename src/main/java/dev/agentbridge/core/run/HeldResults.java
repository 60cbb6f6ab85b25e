package dev.agentbridge.core.run;

import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.admit.Recipient;
import dev.agentbridge.core.job.DecisionLog;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.ReportText;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Hold;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.OpenFolder;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.model.WorkspaceReport.Operation;
import dev.agentbridge.workspace.copy.Copies;
import dev.agentbridge.workspace.copy.IsolatedResult;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a person can do with the result of an isolated job that has ended: list, open, apply or discard it. */
public final class HeldResults {
    private final Jobs jobs;
    private final Copies copies;
    private final Lander lander;
    private final Policy policy;
    private final Disclosures disclosures;
    private final DecisionLog log;
    private final Clock clock;

    /** Identifies an apply, so that a caller who repeats one joins the apply that is already under way. */
    private record Asked(String jobId, ApplyRequest request) {}

    public HeldResults(
            Jobs jobs,
            Copies copies,
            Lander lander,
            Policy policy,
            Disclosures disclosures,
            DecisionLog log,
            Clock clock) {
        this.jobs = jobs;
        this.copies = copies;
        this.lander = lander;
        this.policy = policy;
        this.disclosures = disclosures;
        this.log = log;
        this.clock = clock;
    }

    /** Lists the jobs whose results wait to land, those that expire first at the top. */
    public List<Outcome> waiting() {
        return copies.jobsWithResults().stream()
                .flatMap(id -> jobs.ifKept(id).stream())
                .filter(job -> job.hold().isPresent())
                .sorted(Comparator.comparing(
                        job -> job.hold().map(Hold::expiresAt).orElse(Instant.MAX)))
                .toList();
    }

    /**
     * Starts landing a held result, as a job of its own whose answer or error is the report. Cancelling it ends a wait
     * or a check, but never the writing itself.
     *
     * @param host the vendor whose program asks, if that is known
     */
    public Job apply(Outcome held, ApplyRequest request, @Nullable String host, Observer door) {
        Asked asked = new Asked(held.jobId(), request);
        return jobs.adopt(asked).orElseGet(() -> {
            JobRequest applying = JobRequest.builder(Operation.APPLY.verb(), held.agent(), "Apply job " + held.jobId())
                    .role(JobRequest.Role.APPLY)
                    .access(Access.FULL)
                    .directory(held.directory())
                    .continueFrom(held.jobId())
                    .sources(held.subject().sources())
                    .host(host == null ? held.subject().host() : host)
                    .build();
            RunningJob job = jobs.create(applying, null, door);
            // An apply is logged under the job whose result it lands, so it needs no row of its own.
            job.logNoRow();
            return jobs.start(job, asked, () -> run(job, held, request));
        });
    }

    /** Returns the apply that is landing this job's result just now, or else the job itself. */
    public Job orItsApply(Job job) {
        return job.current().hold().isEmpty()
                ? job
                : jobs.running().stream()
                        .filter(other -> other.current().appliedJob().equals(Optional.of(job.id())))
                        .findFirst()
                        .map(apply -> jobs.find(apply.id()))
                        .orElse(job);
    }

    public WorkspaceReport discard(Outcome job) {
        Instant began = clock.instant();
        WorkspaceReport report;
        try {
            policy.permissions().checkNotDelegated();
            IsolatedResult result = resultOf(job, Operation.DISCARD.verb());
            report = result.discard().plusNotes(notesOnOpenFolder(job));
        } catch (Refusal refusal) {
            report = WorkspaceReport.refused(Operation.DISCARD, refusal.getMessage());
        }
        log.record(job, report, began);
        return report.withJobId(job.jobId());
    }

    /** Gives the result a folder in which it can be run and edited, or returns the one that it has. */
    public OpenFolder open(Outcome job, Cancellation cancellation) {
        policy.permissions().checkNotDelegated();
        IsolatedResult result = resultOf(job, "open");
        Path directory = Objects.requireNonNull(job.directory());
        return copies.openFolders().open(result, directory, disclosures.withheldFromAnyAgent(directory), cancellation);
    }

    private Outcome run(RunningJob job, Outcome held, ApplyRequest request) {
        Instant began = clock.instant();
        Lander.Landed landed;
        try {
            IsolatedResult result = resultOf(held, Operation.APPLY.verb());
            if (held.status() == Status.VERIFY_FAILED && held.hold().isPresent()) {
                result.adoptJobsFailedCheck();
            }
            Path directory = Objects.requireNonNull(held.directory());
            landed = lander.byHand(
                    new Lander.Delivery(
                            result, request, directory, held.subject().title(), job),
                    checkOf(held, job.current().subject().host()));
        } catch (Refusal refusal) {
            landed = new Lander.Landed(WorkspaceReport.refused(Operation.APPLY, refusal.getMessage()), null);
        }
        CheckResult check = landed.recheck();
        WorkspaceReport report = landed.report().plusNotes(check == null ? List.of() : check.notes());
        if (jobs.ifKept(held.jobId()).flatMap(Outcome::hold).isEmpty()) {
            report = report.plusNotes(notesOnOpenFolder(held));
        }
        log.record(held, report, began);

        String text = ReportText.of(report, ReportText.MOST_ITEMS_IN_A_JOB);
        Status status = report.status() == Status.REFUSED && job.cancellation().isCancelled()
                ? Status.CANCELLED
                : report.status();
        Ending ending = status.isError()
                ? Ending.error(status, text)
                : Ending.builder(status).answer(text).build();
        return job.current()
                .withEnding(ending.withEndedProcesses(check == null ? List.of() : check.endedProcesses()))
                .withVerification(check == null ? null : check.verification());
    }

    private @Nullable Check checkOf(Outcome job, @Nullable String host) {
        String command = job.subject().verify();
        if (command == null) {
            return null;
        }
        Recipient agent = new Recipient(job.target(), job.account(), host, Objects.requireNonNull(job.directory()));
        return new Check(
                command,
                Objects.requireNonNullElseGet(job.subject().timeout(), policy::defaultTimeout),
                agent,
                null,
                null,
                job.confined());
    }

    private IsolatedResult resultOf(Outcome job, String verb) {
        if (job.status() == Status.RUNNING) {
            throw new Refusal("Job " + job.jobId() + " is still running. Wait for it or cancel it first.");
        }
        job.requireKnown();
        if (!job.subject().isolation().usesCopy()) {
            throw new Refusal("Job " + job.jobId()
                    + (job.access().mayWrite()
                            ? " wrote in place, so it holds nothing to " + verb + ". Undo and redo work on its changes."
                            : " ran in plan mode, so it holds nothing to " + verb + "."));
        }
        return copies.resultOf(job.jobId());
    }

    private static List<String> notesOnOpenFolder(Outcome job) {
        return job.hold().map(Hold::openAt).stream()
                .map(folder ->
                        "What you edit in " + folder + " no longer lands. That folder is removed after three days.")
                .toList();
    }
}
