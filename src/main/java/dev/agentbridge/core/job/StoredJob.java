package dev.agentbridge.core.job;

import dev.agentbridge.model.Deadline;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.store.JobState;
import java.time.Duration;
import java.time.InstantSource;

/** A job read from disk: one that has finished, or one that another server runs. */
final class StoredJob implements Job {
    private static final Duration POLL = Duration.ofMillis(100);

    private final StoredJobs stored;
    private final InstantSource steadyClock;
    private JobState state;

    StoredJob(JobState state, StoredJobs stored, InstantSource steadyClock) {
        this.state = state;
        this.stored = stored;
        this.steadyClock = steadyClock;
    }

    @Override
    public synchronized String id() {
        return state.outcome().jobId();
    }

    @Override
    public synchronized Outcome current() {
        if (state.outcome().status() == Status.RUNNING) {
            state = stored.find(id()).orElseGet(() -> stored.asItStands(state));
        }
        return state.outcome();
    }

    @Override
    public synchronized String activity() {
        return state.activity();
    }

    @Override
    public Outcome await(Duration limit) throws InterruptedException {
        Deadline deadline = Deadline.after(limit, steadyClock);
        Outcome outcome = current();
        while (outcome.status() == Status.RUNNING && !deadline.hasPassed()) {
            Thread.sleep(POLL.toMillis());
            outcome = current();
        }
        return outcome;
    }

    @Override
    public void cancel() {
        if (current().status() == Status.RUNNING) {
            stored.requestCancel(id());
        }
    }
}
