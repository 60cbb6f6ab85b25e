package dev.agentbridge.core.job;

import dev.agentbridge.model.Outcome;
import java.time.Duration;

/** A request from its arrival to its outcome. It finishes exactly once. */
public interface Job {
    String id();

    /** The outcome, whose status is {@code RUNNING} until the job finishes. */
    Outcome current();

    /** One line that says what the job is doing or waiting for. */
    String activity();

    /** Waits for the job to finish and returns its outcome. If the time is up first, it returns {@link #current}. */
    Outcome await(Duration limit) throws InterruptedException;

    default Outcome await() throws InterruptedException {
        return await(Duration.ofDays(365));
    }

    /** Asks the job to stop, and returns at once. It does nothing if the job has finished. */
    void cancel();
}
