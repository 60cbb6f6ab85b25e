package dev.agentbridge.mcp.tool;

import dev.agentbridge.core.job.Job;
import dev.agentbridge.model.Outcome;
import java.time.Duration;
import java.util.function.Consumer;

/** One call's wait for one job. Once it is over, nothing reports to the call or interrupts its thread. */
final class Wait {
    private static final Duration HEARTBEAT = Duration.ofSeconds(5);

    private final Job job;
    private final Consumer<String> progress;
    private final Thread waiting = Thread.currentThread();
    private boolean over;
    private String reported = "";
    private long reportedAt;

    Wait(Job job, Consumer<String> progress) {
        this.job = job;
        this.progress = progress;
    }

    /**
     * Waits for the job. Only the thread that created this object may call it. It waits in one piece and does not poll,
     * because an equal request could attach to the job at a moment when nobody was waiting for it.
     */
    Outcome await(Duration patience) {
        try {
            Outcome outcome = job.await(patience);
            end();
            return outcome;
        } catch (InterruptedException abandoned) {
            end();
            return job.current();
        }
    }

    synchronized void abandon() {
        if (!over) {
            over = true;
            waiting.interrupt();
        }
    }

    /** Reports what the job is doing, if that has changed or the client has heard nothing for a while. */
    synchronized void report(long nanoTime) {
        String activity = job.activity();
        if (!over && (!activity.equals(reported) || nanoTime - reportedAt >= HEARTBEAT.toNanos())) {
            progress.accept(activity);
            reported = activity;
            reportedAt = nanoTime;
        }
    }

    private synchronized void end() {
        over = true;
        // We clear an interrupt that came too late to end the wait, or it would close the next file that this thread
        // reads.
        boolean unused = Thread.interrupted();
    }
}
