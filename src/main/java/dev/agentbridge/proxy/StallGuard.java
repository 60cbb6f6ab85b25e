package dev.agentbridge.proxy;

import dev.agentbridge.process.Daemons;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IORunnable;

/** Puts a deadline on a socket operation, because the JDK's server has none. */
final class StallGuard {
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, Daemons.named("proxy-stall"));
    private final Duration limit;

    StallGuard(Duration limit) {
        this.limit = limit;
        timer.setRemoveOnCancelPolicy(true);
        // The timer is never shut down, because a response may still be written while the server closes. Its thread
        // ends by itself when idle.
        timer.setKeepAliveTime(1, TimeUnit.MINUTES);
        timer.allowCoreThreadTimeOut(true);
    }

    /** Runs the operation. At the deadline an interrupt closes the channel, so it throws as if the client had left. */
    void run(IORunnable operation) throws IOException {
        Future<?> alarm = timer.schedule(Thread.currentThread()::interrupt, limit.toMillis(), TimeUnit.MILLISECONDS);
        try {
            operation.run();
        } finally {
            if (!alarm.cancel(false)) {
                Thread.interrupted();
            }
        }
    }
}
