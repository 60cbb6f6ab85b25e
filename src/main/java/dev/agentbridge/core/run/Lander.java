package dev.agentbridge.core.run;

import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.workspace.Workspaces;
import dev.agentbridge.workspace.WriteLock;
import dev.agentbridge.workspace.copy.Copies;
import dev.agentbridge.workspace.copy.Copy;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Brings an isolated job's result into its workspace, whole or not at all, at the job's end or on a later apply. */
public record Lander(Workspaces workspaces, Verifier verifier, JobQueue queue) {
    private static final String MOVED =
            "The workspace had changed since the copy was made, so verify ran again on the merged result.";

    /** {@code outcome} has any new check. */
    record Landed(WorkspaceReport report, Outcome outcome) {}

    /** Lands what a job that has ended holds. Only a check that had passed runs again, and only until it fails once. */
    public WorkspaceReport apply(Outcome job, Duration timeout, Consumer<String> progress, Cancellation cancellation) {
        Copies copies = workspaces.copies();
        String verify = job.subject().verify();
        copies.refreshResult(job.jobId());
        boolean checks = !copies.hasFailedCheck(job.jobId())
                && job.standing() == Changes.Standing.HELD
                && job.verification() != null
                && job.verification().passed()
                && verify != null;
        Brief brief = Brief.builder("apply", job.agent(), "")
                .directory(job.directory())
                .model(job.model())
                .host(job.subject().host())
                .timeout(timeout)
                .verify(checks ? verify : null)
                .build();
        Outcome finished = job.withEnding(Ending.builder(Status.OK).build());
        try (Copy copy = checks
                ? copies.lend(brief, queue.slots(), cancellation, () -> progress.accept(JobLocks.NO_COPY))
                        .orElse(null)
                : null) {
            Landed landed = land(brief, finished, copy, progress, () -> {}, cancellation);
            WorkspaceReport report =
                    landed.report().withNotes(landed.outcome().ending().notes());
            if (report.result() != WorkspaceReport.Result.CHECK_FAILED) {
                return report;
            }
            copies.noteFailedCheck(job.jobId());
            return report.withMessage(
                    report.message() + " Continue from the job to mend that, or apply again to land it all the same.\n"
                            + Receipt.of(Objects.requireNonNull(landed.outcome().verification())));
        }
    }

    /** @param copy where the brief's check can run again; null if it has none */
    @SuppressWarnings("try")
    Landed land(
            Brief brief,
            Outcome outcome,
            @Nullable Copy copy,
            Consumer<String> progress,
            Runnable beforeWaiting,
            Cancellation cancellation) {
        String id = outcome.jobId();
        Copies copies = workspaces.copies();
        Consumer<String> waiting = holder -> {
            beforeWaiting.run();
            progress.accept("waiting to land, for " + holder + ", which is writing in this workspace");
        };
        try (WriteLock lock = workspaces
                .lock(brief.origin(), "the landing of job " + id, cancellation, waiting)
                .orElse(null)) {
            Outcome last = outcome;
            if (!cancellation.isCancelled() && copy != null && brief.verify() != null && copies.hasMoved(id)) {
                progress.accept("merging with the workspace as it is now");
                Optional<WorkspaceReport> conflict = copy.fillForCheck(id, cancellation);
                if (conflict.isPresent()) {
                    return new Landed(conflict.get(), outcome);
                }

                last = verifier.checkIn(copy.places(), outcome, brief, progress, cancellation);
                last = last.plusNotes(
                        List.of(MOVED + (copy.isBehind() ? " It did not see what changed there while it ran." : "")));
            }
            if (lock == null || cancellation.isCancelled()) {
                return new Landed(
                        WorkspaceReport.refused("The landing was cancelled, or ran out of time. Nothing has landed."),
                        last);
            }
            if (last.status() != Status.OK) {
                return new Landed(
                        WorkspaceReport.of(
                                WorkspaceReport.Result.CHECK_FAILED,
                                "The result did not land, because verify fails on it once it is merged with the workspace."),
                        last);
            }
            progress.accept("landing");
            return new Landed(copies.land(id), last);
        }
    }
}
