package dev.agentbridge.core.job;

import dev.agentbridge.model.Account;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.store.CallLog;
import dev.agentbridge.store.ClaimedJob;
import dev.agentbridge.store.JobState;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.LogRow;
import java.io.IOException;
import java.util.Optional;

/** Closes the jobs whose server died, so that each reads {@code interrupted} and has exactly one last row in the log. */
public final class Recovery {
    static final String RUNNER_STOPPED =
            "agent-bridge stopped before the job finished, and the agent was ended with it.";

    private final JobStore store;

    public Recovery(JobStore store) {
        this.store = store;
    }

    public void settleAll() {
        // Only the release that stored an unknown status can tell whether that job is over.
        store.unsettled().stream()
                .flatMap(id -> store.summary(id).stream())
                .filter(job -> job.outcome().status() != Status.UNKNOWN)
                .forEach(this::settle);
    }

    /** Returns the record as it is, unless it says "running" and the job's server has died. */
    JobState checked(JobState state) {
        return state.outcome().status() == Status.RUNNING ? settle(state) : state;
    }

    /**
     * Closes the job if its claim is free. This is synchronized, because a claim that another of our threads holds for
     * the same purpose would look like a live server's.
     */
    private synchronized JobState settle(JobState seen) {
        String id = seen.outcome().jobId();
        try {
            Optional<ClaimedJob> claim = store.claim(id);
            if (claim.isEmpty()) {
                return seen;
            }
            try (ClaimedJob held = claim.get()) {
                // The record is read again, since the job may have finished just before its claim came free.
                JobState latest = store.find(id).orElse(seen);
                JobState last = interrupted(latest);
                new Warnings()
                        .attempt(
                                "close job " + id,
                                () -> close(held, last, latest.outcome().status() == Status.RUNNING));
                return last;
            }
        } catch (IOException e) {
            // No server can hold a claim that can't even be opened.
            return interrupted(seen);
        }
    }

    private static void close(ClaimedJob job, JobState state, boolean changed) throws IOException {
        if (changed) {
            job.save(state);
        }
        CallLog.Mark mark = state.logMark();
        if (mark != null) {
            logWhatIsMissing(state, new CallLog(mark::file), mark.offset());
        }
        job.removeDrafts();
        job.settle();
    }

    /**
     * Writes the log rows that the dead server didn't. An attempt is stored before it is logged, so the newest may lack
     * its row too.
     */
    private static void logWhatIsMissing(JobState state, CallLog log, long offset) throws IOException {
        Outcome job = state.outcome();
        CallLog.Logged logged = log.logged(job.jobId(), offset);
        if (logged.closed()) {
            return;
        }
        if (logged.earlierAttempts() < job.earlier().size()) {
            Outcome.Attempt last = job.earlier().get(job.earlier().size() - 1);
            Outcome attempt = job.with()
                    .agent(last.target().agent())
                    .account(new Account(
                            last.target().agent(), null, last.target().account()))
                    .model(last.target().model())
                    .duration(last.duration())
                    .ending(Ending.builder(last.status()).usage(last.usage()).build())
                    .build();
            log.append(LogRow.of(state.tool(), state.taskChars(), attempt).followedBy(job.target(), last.reason()));
        }
        log.append(LogRow.of(state.tool(), state.taskChars(), job.lastAttempt()).countingIfHeld(job));
    }

    private static JobState interrupted(JobState state) {
        Outcome outcome = state.outcome();
        if (outcome.status() != Status.RUNNING) {
            return state;
        }
        return state.withOutcome(
                outcome.endedAs(Status.INTERRUPTED, RUNNER_STOPPED).withActivity(null));
    }
}
