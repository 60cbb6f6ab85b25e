package dev.agentbridge.core.job;

import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.store.JobState;
import dev.agentbridge.store.JobStore;
import java.time.Clock;
import java.time.Duration;

/** A job read from disk: one that has finished, or one that another server runs. */
final class StoredJob implements Job {
    private static final Duration POLL = Duration.ofMillis(100);

    private final JobStore store;
    private final Recovery recovery;
    private final Clock clock;
    private JobState state;

    StoredJob(JobState state, JobStore store, Recovery recovery, Clock clock) {
        this.clock = clock;
        this.state = state;
        this.store = store;
        this.recovery = recovery;
    }

    @Override
    public synchronized String id() {
        return state.outcome().jobId();
    }

    @Override
    public synchronized Outcome current() {
        if (state.outcome().status() == Status.RUNNING) {
            state = recovery.checked(store.find(id()).orElse(state));
        }
        return upToNow(state.outcome(), clock);
    }

    /** A running job's record has its time only as of its last event. */
    static Outcome upToNow(Outcome outcome, Clock clock) {
        return outcome.status() == Status.RUNNING
                ? outcome.withDuration(
                        Duration.between(outcome.createdAt(), clock.instant()).abs())
                : outcome;
    }

    @Override
    public synchronized String activity() {
        return state.activity();
    }

    @Override
    public Outcome await(Duration limit) throws InterruptedException {
        long began = System.nanoTime();
        Outcome outcome = current();
        while (outcome.status() == Status.RUNNING
                && Duration.ofNanos(System.nanoTime() - began).compareTo(limit) < 0) {
            Thread.sleep(POLL.toMillis());
            outcome = current();
        }
        return outcome;
    }

    @Override
    public void cancel() {
        if (current().status() == Status.RUNNING) {
            new Warnings().attempt("ask the server of job " + id() + " to cancel it", () -> store.requestCancel(id()));
        }
    }
}
