package dev.agentbridge.process;

import dev.agentbridge.model.Cancellation;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The threads that read one program's pipes. A process that we leave running may keep a pipe open, and a thread that is
 * blocked on a pipe can't be interrupted, so every wait for these threads has a time limit.
 */
final class Pumps {
    /**
     * We use many short waits instead of one deadline, so that a pause of this JVM can't use up the time before the
     * threads have run.
     */
    private static final int DRAINING_WAITS = 50;

    private static final Duration DRAINING_WAIT = Duration.ofMillis(15);

    private final Executor threads;

    /** One signal for each thread, which is given when its pipe has ended. */
    private final List<Cancellation> ends = new ArrayList<>();

    private final AtomicInteger begun = new AtomicInteger();

    Pumps(Executor threads) {
        this.threads = threads;
    }

    /** Copies until the pipe ends or the sink throws. */
    void copy(InputStream pipe, OutputStream sink) {
        Cancellation end = new Cancellation();

        threads.execute(() -> {
            begun.incrementAndGet();
            try (pipe) {
                pipe.transferTo(sink);
            } catch (IOException e) {
                // The sink wants no more, and closing the pipe tells the writer so.
            } finally {
                end.cancel();
            }
        });
        ends.add(end);
    }

    /** Waits for what is still in the pipes. Returns at once unless some process holds one open. */
    void drain() {
        int waits = 0;
        for (Cancellation end : ends) {
            while (waits < DRAINING_WAITS && !end.await(DRAINING_WAIT)) {
                waits += begun.get() == ends.size() ? 1 : 0;
            }
        }
    }
}
