package dev.agentbridge.process;

import dev.agentbridge.model.Cancellation;
import dev.agentbridge.process.Exit.Cause;
import dev.agentbridge.text.LineReader;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.io.function.IOConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running program, together with every process that it starts. A dedicated thread waits for the first reason to end
 * the run, and then ends all of those processes.
 */
public final class Supervised {
    private static final Logger LOG = LoggerFactory.getLogger(Supervised.class);

    private static final Duration LINGERING = Duration.ofSeconds(1);
    private static final Duration GRACE = Duration.ofMillis(700);
    private static final Duration LAST_LINES = Duration.ofSeconds(1);
    private static final Duration SURVEY = Duration.ofSeconds(2);

    private final ProcessStarter.Child child;
    private final Supervision options;
    private final Executor threads;
    private final StdinWriter input;
    private final Pumps pumps;
    private final LineDelivery lines;
    private final HeadAndTail stderr;
    private final BoundedPipe stdout = new BoundedPipe();

    private final CompletableFuture<Cause> cause = new CompletableFuture<>();
    private final CompletableFuture<Boolean> resultSeen = new CompletableFuture<>();
    private final CompletableFuture<Boolean> treeGone = new CompletableFuture<>();
    private final CompletableFuture<Boolean> drained = new CompletableFuture<>();
    private final CompletableFuture<Boolean> delivered = new CompletableFuture<>();
    private volatile Duration grace = GRACE;

    Supervised(ProcessStarter.Child child, LineReader.Handler handler, Supervision options, Executor threads) {
        this.child = child;
        this.options = options;
        this.threads = threads;
        input = new StdinWriter(child.process().getOutputStream(), threads);
        pumps = new Pumps(threads);
        lines = new LineDelivery(handler);
        stderr = new HeadAndTail(options.maxStderrBytes());
    }

    void begin(Runnable whenGone) throws IOException {
        try {
            pumps.copy(child.process().getInputStream(), stdout);
            pumps.copy(child.process().getErrorStream(), stderr);
            threads.execute(this::deliver);
            threads.execute(this::watchForExit);
            threads.execute(() -> supervise(whenGone));
        } catch (OutOfMemoryError noThread) {
            stop();
            supervise(whenGone);
            throw new IOException(
                    "Can't supervise the program, because the system can't start another thread.", noThread);
        }
    }

    /** Queues bytes for the program's stdin. Never blocks or throws. */
    public void send(byte[] bytes) {
        input.send(bytes);
    }

    /** Like {@link #send(byte[])}, but for input that is produced while the program reads it. */
    public void send(IOConsumer<OutputStream> writer) {
        input.send(writer);
    }

    /** Closes the program's stdin once the queued input has been written. */
    public void closeInput() {
        input.close();
    }

    /**
     * Reports that the program has printed its final output. It gets a short time to exit by itself, and is then
     * cleaned up as if it had.
     */
    public void finishSoon() {
        resultSeen.complete(true);
    }

    /** Ends the program and all its descendants. Doesn't block. */
    public void stop() {
        cause.complete(Cause.STOPPED);
    }

    /** Like {@link #stop}, but with a shorter grace period, for a server that is about to be killed itself. */
    void stopQuickly() {
        grace = ProcessTree.SHORT_GRACE;
        stop();
    }

    void awaitGone() {
        treeGone.join();
    }

    /**
     * Returns when all the processes are gone and the handler has received the last line. An interrupt counts as
     * cancellation.
     */
    public Exit await(Duration timeout, Cancellation cancellation) {
        CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
        cancellation.onCancel(() -> cancelled.complete(true));
        if (!happens(CompletableFuture.anyOf(delivered, cancelled), timeout) || cancelled.isDone()) {
            giveUp(cancelled.isDone() || Thread.currentThread().isInterrupted());
        }
        drained.join();
        // A handler that is stuck must not hold up a timeout or a cancellation.
        if (!happens(delivered, LAST_LINES)) {
            lines.abandon();
        }
        Cause first = cause.join();
        return new Exit(
                first,
                first == Cause.EXITED ? child.process().exitValue() : null,
                stderr.text(),
                child.tree().ended());
    }

    private void giveUp(boolean cancelled) {
        if (cancelled) {
            cause.complete(Cause.CANCELLED);
        } else {
            cause.complete(resultSeen.isDone() ? Cause.LINGERED : Cause.TIMED_OUT);
        }
    }

    private void supervise(Runnable whenGone) {
        try {
            endTree(awaitCause());
        } catch (RuntimeException | Error e) {
            LOG.warn(
                    "Could not end all the processes that process {} started",
                    child.process().pid(),
                    e);
            stop();
            child.process().toHandle().destroyForcibly();
        } finally {
            finish(whenGone);
        }
    }

    private Cause awaitCause() {
        CompletableFuture<?> ending = CompletableFuture.anyOf(cause, resultSeen);
        while (!happens(ending, SURVEY)) {
            child.tree().remember();
        }
        if (!cause.isDone()) {
            child.tree().remember();
            happens(cause, LINGERING);
            cause.complete(Cause.LINGERED);
        }
        return cause.join();
    }

    private void endTree(Cause why) {
        Set<Long> survivors = why == Cause.EXITED || why == Cause.LINGERED
                ? child.tree().endExcept(options.sparedOnNormalEnd(), () -> grace)
                : child.tree().end(() -> grace);
        if (!survivors.isEmpty()) {
            LOG.warn("Could not end the processes {}. They may belong to another user.", survivors);
        }
    }

    private void finish(Runnable whenGone) {
        try {
            child.release().run();
            whenGone.run();
            treeGone.complete(true);
            stdout.widen();
            pumps.drain();
        } finally {
            stdout.close();
            treeGone.complete(true);
            drained.complete(true);
        }
    }

    private void deliver() {
        try {
            lines.readAll(stdout.reader());
        } finally {
            stdout.close();
            delivered.complete(true);
        }
    }

    /** Avoids {@code Process.onExit}, which starts a new thread for each process on a machine with few cores. */
    private void watchForExit() {
        try {
            child.process().waitFor();
            cause.complete(Cause.EXITED);
        } catch (InterruptedException e) {
            stop();
        }
    }

    private static boolean happens(CompletableFuture<?> event, Duration limit) {
        try {
            event.get(TimeUnit.NANOSECONDS.convert(limit), TimeUnit.NANOSECONDS);
            return true;
        } catch (TimeoutException | ExecutionException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
