package dev.agentbridge.core.job;

import dev.agentbridge.model.Cancellation;
import dev.agentbridge.store.JobStore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * The messages with which a user changes a running job's course. Each stops the job's present attempt, but not the job.
 */
public final class Steering {
    private final Cancellation job;
    private final List<String> waiting = new ArrayList<>();
    private Cancellation run = new Cancellation();
    private boolean closed;
    private BooleanSupplier hasTime = () -> true;

    Steering(Cancellation job) {
        this.job = job;
        job.onCancel(run::cancel);
    }

    /** Returns the text with which a message is added to the job's task. */
    public static String addition(String message) {
        return "\n\nThe user then added this, which comes before anything above:\n" + message;
    }

    /**
     * Turns messages away once the time is up. One that no attempt could act on must not stop a check that is running.
     */
    public synchronized void takeOnlyWhile(BooleanSupplier timeIsLeft) {
        hasTime = timeIsLeft;
    }

    synchronized JobStore.Delivery offer(String message) {
        if (closed || job.isCancelled()) {
            return JobStore.Delivery.NOT_YET;
        }
        if (!hasTime.getAsBoolean()) {
            return JobStore.Delivery.TIME_IS_UP;
        }
        waiting.add(message);
        run.cancel();
        return JobStore.Delivery.TAKEN;
    }

    /** Returns the signal that stops the run that starts now, be it the agent's or the check's. */
    public synchronized Cancellation run() {
        return run;
    }

    public synchronized List<String> take() {
        List<String> messages = List.copyOf(waiting);
        if (!messages.isEmpty()) {
            waiting.clear();
            run = new Cancellation();
            job.onCancel(run::cancel);
        }
        return messages;
    }

    /** Takes messages again, for an attempt that follows a failed landing. */
    public synchronized void reopen() {
        closed = false;
    }

    /** Stops taking messages and returns true, unless one is waiting. */
    public synchronized boolean close() {
        closed = waiting.isEmpty();
        return closed;
    }
}
