package dev.agentbridge.core.job;

import dev.agentbridge.model.Outcome;
import java.time.Duration;

/** A call from its arrival to its outcome. It finishes exactly once. */
public interface Job {
    String id();

    /** The outcome, whose status is {@code RUNNING} until the job finishes. */
    Outcome current();

    /** One line that says what the job is doing or waiting for. */
    String activity();

    /** The outcome, or {@link #current} when the time is up. */
    Outcome await(Duration limit) throws InterruptedException;

    default Outcome await() throws InterruptedException {
        return await(Duration.ofDays(365));
    }

    /** Asks the job to stop and returns at once. Harmless when it has finished. */
    void cancel();
}
