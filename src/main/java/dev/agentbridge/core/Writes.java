package dev.agentbridge.core;

import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.Warnings;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.DiffRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Page;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Undo;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.CallLog;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.LogRow;
import dev.agentbridge.workspace.Workspaces;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A write's diff, undo and redo. */
record Writes(Jobs jobs, JobStore store, Workspaces workspaces, Policy policy, CallLog log, Clock clock) {

    Optional<Page> diff(Outcome job, DiffRequest request, Redaction redaction) {
        requireEndedWrite(job);
        return workspaces.diff(job.jobId(), request, redaction);
    }

    void writeDiff(Outcome job, boolean applicable, OutputStream out) throws IOException {
        requireWrite(job);
        // A job that has yet to take its first snapshot has changed nothing.
        if (job.status() != Status.RUNNING || workspaces.lastUsed(job.jobId()).isAfter(Instant.MIN)) {
            workspaces.writeDiff(job.jobId(), applicable, out);
        }
    }

    Undo undo(UndoRequest request, Supplier<Path> here, Cancellation cancellation) {
        Instant began = clock.instant();
        Outcome job = null;
        Undo undo;
        try {
            String name = request.jobId();
            job = name == null
                    ? likeliest(request, here.get())
                    : jobs.named(name, here).current();
            if (!request.dryRun()) {
                policy.checkUndo();
            }
            requireEndedWrite(job);
            undo = workspaces.undo(job.jobId(), request, cancellation);
        } catch (Refusal refusal) {
            undo = Undo.refused(refusal.getMessage());
        }
        if (!request.dryRun()) {
            record(request, job, undo, began);
        }
        return job == null ? undo : undo.withJobId(job.jobId());
    }

    /** For an undo, the newest write here; for a redo, the one undone last. */
    private Outcome likeliest(UndoRequest request, Path here) {
        Stream<Outcome> writes = jobs.in(here).filter(job -> job.access().mayWrite() && job.status() != Status.REFUSED);
        Optional<Outcome> job = request.redo()
                ? writes.filter(write -> write.standing() != Changes.Standing.MADE)
                        .max(Comparator.comparing(write -> workspaces.lastUsed(write.jobId())))
                : writes.findFirst();
        return job.orElseThrow(() -> new Refusal("No job in " + workspaces.root(here) + " has "
                + (request.redo() ? "been undone" : "been a write") + ". Name one from `agent-bridge jobs`."));
    }

    private void record(UndoRequest request, @Nullable Outcome job, Undo undo, Instant began) {
        Warnings warnings = new Warnings();
        int undoneJobs = 0;
        if (job != null) {
            undoneJobs = Boolean.compare(
                    workspaces.standing(job.jobId()) != Changes.Standing.MADE, job.standing() != Changes.Standing.MADE);
            if (undo.wrote()) {
                warnings.attempt("keep the job for its way back", () -> store.renew(job.jobId()));
            }
        }
        LogRow row =
                LogRow.ofUndo(request.verb(), job, began, Duration.between(began, clock.instant()), undo, undoneJobs);
        warnings.attempt("write the log", () -> log.append(row));
    }

    private static void requireWrite(Outcome job) {
        if (!job.access().mayWrite()) {
            throw new Refusal("Job " + job.jobId() + " ran in plan mode, so it has no diff or undo.");
        }
    }

    private static void requireEndedWrite(Outcome job) {
        requireWrite(job);
        if (job.status() == Status.RUNNING) {
            throw new Refusal("Job " + job.jobId() + " is still running. Wait for it or cancel it first.");
        }
    }
}
