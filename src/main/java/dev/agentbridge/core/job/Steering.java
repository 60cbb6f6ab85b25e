package dev.agentbridge.core.job;

import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Deadline;
import dev.agentbridge.store.SteeringAnswer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The messages with which a user changes a running job's course. Each stops the job's present attempt, but not the job.
 */
public final class Steering {
    private final Cancellation job;
    private final List<String> waiting = new ArrayList<>();
    private Cancellation attempt = new Cancellation();
    private boolean closed;
    private @Nullable Deadline lastChance;

    Steering(Cancellation job) {
        this.job = job;
        job.onCancel(attempt::cancel);
    }

    /** Returns the text with which a message is added to the job's task. */
    public static String addition(String message) {
        return "\n\nThe user then added this, which overrides anything above:\n" + message;
    }

    /**
     * Refuses messages after this deadline. No attempt could act on a later one, and taking it would only stop the
     * check that is running.
     */
    public synchronized void takeOnlyUntil(Deadline deadline) {
        lastChance = deadline;
    }

    synchronized SteeringAnswer offer(String message) {
        if (closed || job.isCancelled()) {
            return SteeringAnswer.NOT_YET;
        }
        if (lastChance != null && lastChance.hasPassed()) {
            return SteeringAnswer.TIME_IS_UP;
        }
        waiting.add(message);
        attempt.cancel();
        return SteeringAnswer.TAKEN;
    }

    /** Returns the signal that stops the run that starts now, be it the agent's or the check's. */
    public synchronized Cancellation attemptCancellation() {
        return attempt;
    }

    public synchronized List<String> take() {
        List<String> messages = List.copyOf(waiting);
        if (!messages.isEmpty()) {
            waiting.clear();
            attempt = new Cancellation();
            job.onCancel(attempt::cancel);
        }
        return messages;
    }

    /** Takes messages again, for an attempt that follows a failed landing. */
    public synchronized void reopen() {
        closed = false;
    }

    /** Stops taking messages and returns true, unless one is waiting. */
    public synchronized boolean closeIfNoneWaiting() {
        closed = waiting.isEmpty();
        return closed;
    }
}
