package dev.agentbridge.core.job;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.store.CallLog;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.LogRow;
import dev.agentbridge.workspace.Workspaces;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Logs each undo, redo, apply and discard, and notes with the job where its changes now are. */
public final class DecisionLog {
    private final JobStore store;
    private final Workspaces workspaces;
    private final CallLog log;
    private final Clock clock;

    public DecisionLog(JobStore store, Workspaces workspaces, CallLog log, Clock clock) {
        this.store = store;
        this.workspaces = workspaces;
        this.log = log;
        this.clock = clock;
    }

    /**
     * Logs one undo, redo, apply or discard.
     *
     * @param job the job as it stood beforehand; null if none has the requested id
     */
    public void record(@Nullable Outcome job, WorkspaceReport report, Instant began) {
        Warnings warnings = new Warnings();
        int undoneCountChange = 0;
        if (job != null) {
            Changes.Standing now = workspaces.standing(job.jobId()).orElse(job.standing());
            undoneCountChange = Boolean.compare(!isKept(now), !isKept(job.standing()));
            if (report.wrote() || now != job.standing()) {
                warnings.attempt("note what became of the job's changes", () -> store.noteStanding(job.jobId(), now));
            }
        }
        LogRow row = LogRow.ofReport(job, began, Duration.between(began, clock.instant()), report, undoneCountChange);
        warnings.attempt("write the log", () -> log.append(row));
    }

    private static boolean isKept(Changes.Standing standing) {
        return standing == Changes.Standing.MADE || standing == Changes.Standing.ON_BRANCH;
    }
}
