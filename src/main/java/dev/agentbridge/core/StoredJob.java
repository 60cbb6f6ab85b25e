package dev.agentbridge.core;

import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.store.JobState;
import dev.agentbridge.store.JobStore;
import java.time.Duration;
import java.time.Instant;

/** A job read from disk: one that has finished, or one that another server runs. */
final class StoredJob implements Job {
    private static final Duration POLL = Duration.ofMillis(100);

    private final JobStore store;
    private final Recovery recovery;
    private JobState record;

    StoredJob(JobState record, JobStore store, Recovery recovery) {
        this.record = record;
        this.store = store;
        this.recovery = recovery;
    }

    @Override
    public synchronized String id() {
        return record.outcome().jobId();
    }

    @Override
    public synchronized Outcome current() {
        if (record.outcome().status() == Status.RUNNING) {
            record = recovery.checked(store.find(id()).orElse(record));
        }
        Outcome outcome = record.outcome();
        return outcome.status() == Status.RUNNING
                ? outcome.withDuration(
                        Duration.between(outcome.createdAt(), Instant.now()).abs())
                : outcome;
    }

    @Override
    public synchronized String activity() {
        return record.activity();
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
