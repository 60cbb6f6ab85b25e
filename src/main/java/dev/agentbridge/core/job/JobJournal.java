package dev.agentbridge.core.job;

import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.RunMeasures;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.CallLog;
import dev.agentbridge.store.ClaimedJob;
import dev.agentbridge.store.JobState;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.LogRow;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the record and the log rows of one job that this server runs. A write that fails becomes a warning. */
final class JobJournal {
    private static final String STORE = "store the job, so it won't outlive this server";

    private final JobStore store;
    private final CallLog log;
    private final Warnings warnings = new Warnings();
    private JobState state;
    private @Nullable ClaimedJob claim;
    private @Nullable RunMeasures measures;
    private boolean hasRow = true;
    private boolean closed;
    private boolean stored;

    JobJournal(JobStore store, CallLog log, JobState state) {
        this.store = store;
        this.log = log;
        this.state = state;
    }

    /**
     * Stores the new job. It takes the claim first, because other servers would take a running job without a claim for
     * one whose server has died.
     */
    synchronized void open(@Nullable String task) {
        warnings.attempt(STORE, () -> {
            ClaimedJob claimed = store.claim(id()).orElseThrow(() -> new IOException("another server has claimed it"));
            claim = claimed;
            claimed.save(state);
            if (task != null) {
                claimed.saveTask(task);
            }
        });
    }

    /** Adds a steering message to the stored task, so that an agent that continues the job later gets it too. */
    synchronized void addToTask(String text) {
        ClaimedJob claimed = claim;
        if (claimed != null) {
            warnings.attempt(STORE, () -> claimed.saveTask(store.task(id()).orElse("") + text));
        }
    }

    Warnings warnings() {
        return warnings;
    }

    synchronized void checkpoint(Outcome now, String activity, List<String> steps) {
        if (!closed && claim != null) {
            try {
                claim.save(state.with()
                        .outcome(now)
                        .activity(activity)
                        .steps(steps)
                        .build());
            } catch (IOException e) {
                // If writing still fails when the job ends, it is reported then.
            }
        }
    }

    synchronized void logWithAttempt(RunMeasures ofItsRun) {
        measures = ofItsRun;
    }

    synchronized void logAttempt(Outcome attempt, Target next, Outcome.NextAttemptReason reason) {
        append(LogRow.of(state.tool(), state.taskChars(), attempt).followedBy(next, reason));
    }

    /** Leaves this job out of the log, because its parts are logged as jobs of their own. */
    synchronized void logNoRow() {
        hasRow = false;
        state = state.withLogMark(null);
    }

    /**
     * Stores and logs the outcome, and returns it with any warnings. Storing comes first, so that a crash in between
     * loses no answer.
     */
    synchronized Outcome close(Outcome outcome, List<String> steps, Duration queued) {
        closed = true;
        try (ClaimedJob claimed = claim != null ? claim : store.withoutClaim(id())) {
            JobState last = state.with()
                    .outcome(withWarnings(outcome))
                    .activity("finished")
                    .steps(steps)
                    .build();
            stored = warnings.attempt(STORE, () -> claimed.save(last));
            if (hasRow) {
                append(LogRow.of(state.tool(), state.taskChars(), outcome.lastAttempt())
                        .withLanding(outcome)
                        .queuedFor(queued));
            }
            if (stored) {
                warnings.attempt(STORE, claimed::settle);
            }
            return withWarnings(outcome);
        }
    }

    synchronized boolean isStored() {
        return stored;
    }

    private void append(LogRow row) {
        if (measures != null) {
            row.add(measures);
            measures = null;
        }
        warnings.attempt("write the log", () -> log.append(row));
    }

    private Outcome withWarnings(Outcome outcome) {
        return outcome.plusNotes(warnings.lines());
    }

    private String id() {
        return state.outcome().jobId();
    }
}
