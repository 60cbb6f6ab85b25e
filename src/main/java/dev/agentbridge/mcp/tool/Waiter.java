package dev.agentbridge.mcp.tool;

import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.mcp.tool.Tool.Call;
import dev.agentbridge.mcp.tool.Tool.Pending;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.process.Daemons;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Waits for jobs on behalf of calls. */
public final class Waiter {
    private static final long PROGRESS_POLL_MILLIS = 200;

    private final Bridge bridge;
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, Daemons.named("mcp-progress"));
    private volatile boolean closed;

    public Waiter(Bridge bridge) {
        this.bridge = bridge;
        timer.setRemoveOnCancelPolicy(true);
    }

    /** Starts a job for the request, or attaches to an equal one that an earlier call left running. */
    public Pending submit(JobRequest request, Call call, BiFunction<Job, Outcome, Reply> wording) {
        return own(bridge.unattended(request).orElseGet(() -> bridge.submit(request, Observer.NONE)), call, wording);
    }

    /** Waits for a job, and cancels the job if the call is cancelled. */
    public Pending own(Job job, Call call, BiFunction<Job, Outcome, Reply> wording) {
        call.cancellation().onCancel(job::cancel);
        return watch(job, call, wording);
    }

    /** Waits for a job, and leaves the job running if the call is cancelled. */
    public Pending watch(Job job, Call call, BiFunction<Job, Outcome, Reply> wording) {
        return progress -> wording.apply(job, await(job, call, progress));
    }

    /** Returns a signal that fires when the call is cancelled or its time is up, for waits on anything but a job. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public Cancellation deadline(Call call) {
        Cancellation deadline = new Cancellation();
        call.cancellation().onCancel(deadline::cancel);
        timer.schedule(deadline::cancel, call.patience().toMillis(), TimeUnit.MILLISECONDS);
        return deadline;
    }

    /** Ends every wait. Otherwise a wait for another server's job would keep this server alive. */
    public void close() {
        closed = true;
    }

    private Outcome await(Job job, Call call, Consumer<String> progress) {
        Wait wait = new Wait(job, progress);
        call.cancellation().onCancel(wait::abandon);
        Future<?> ticks = timer.scheduleWithFixedDelay(
                () -> {
                    if (closed) {
                        wait.abandon();
                    } else {
                        wait.report(System.nanoTime());
                    }
                },
                PROGRESS_POLL_MILLIS,
                PROGRESS_POLL_MILLIS,
                TimeUnit.MILLISECONDS);
        try {
            return wait.await(call.patience());
        } finally {
            ticks.cancel(false);
        }
    }
}
