package dev.agentbridge.core;

import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Page;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Undo;
import dev.agentbridge.store.LogRow;
import dev.agentbridge.workspace.Workspaces;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;

/** The diff and the undo of a write that has ended. */
record Writes(Jobs jobs, Policy policy, Workspaces workspaces, JobRedaction redactions, Logbook log) {

    Page diff(String jobId, long offset, int maxBytes) {
        requireEndedWrite(jobs.find(jobId).current());
        Page page = workspaces.diff(jobId, offset, maxBytes);
        return new Page(redactions.of(page.text()), page.offset(), page.next(), page.total());
    }

    void writeDiff(String jobId, OutputStream out) throws IOException {
        requireEndedWrite(jobs.find(jobId).current());
        workspaces.writeDiff(jobId, out);
    }

    Undo undo(String jobId, Cancellation cancellation) {
        Instant began = Instant.now();
        Outcome job = null;
        Undo undo;
        try {
            job = jobs.find(jobId).current();
            policy.checkUndo();
            requireEndedWrite(job);
            undo = workspaces.undo(jobId, cancellation);
        } catch (Refusal refusal) {
            undo = Undo.refused(refusal.getMessage());
        }
        log.append(LogRow.ofUndo(job, began, Duration.between(began, Instant.now()), undo), new Warnings());
        return undo;
    }

    private static void requireEndedWrite(Outcome job) {
        if (!job.access().mayWrite()) {
            throw new Refusal("Job " + job.jobId() + " ran in plan mode, so it has no diff or undo.");
        }
        if (job.status() == Status.RUNNING) {
            throw new Refusal("Job " + job.jobId() + " is still running. Wait for it or cancel it first.");
        }
    }
}
