package dev.agentbridge.core.queue;

import dev.agentbridge.config.Environment;
import dev.agentbridge.core.job.Warnings;
import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Deadline;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Detached;
import dev.agentbridge.store.QueueRecord;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** Starts, stops and is the one process of a home that runs a {@link QueueWorker}. It exits when nothing is left to do. */
public final class WorkerProcess implements AutoCloseable {
    /** The hidden command with which the jar is started as the worker. That command calls {@link #work}. */
    public static final String COMMAND = "queue-worker";

    private static final String READY = "ready";

    /** The worker never sleeps for longer, since a timer stands still while the machine sleeps and the clock doesn't. */
    private static final Duration WHILE_WAITING = Duration.ofSeconds(1);

    private static final Duration WHILE_RUNNING = Duration.ofMillis(200);
    private static final Duration AFTER_AN_ERROR = Duration.ofSeconds(10);
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(10);
    private static final Duration STOPPING_PATIENCE = Duration.ofSeconds(60);

    private final QueueStore store;
    private final TaskShells shells;
    private final QueueWorker worker;
    private final Environment environment;
    private final Cancellation closing = new Cancellation();
    private final ReentrantLock working = new ReentrantLock();

    public WorkerProcess(QueueStore store, TaskShells shells, QueueWorker worker, Environment environment) {
        this.store = store;
        this.shells = shells;
        this.worker = worker;
        this.environment = environment;
    }

    /** Returns once a worker is running, and returns true if this call started it. */
    @SuppressWarnings("try")
    boolean start() throws IOException {
        try (FileMutex alone = store.lockStartingAndStopping()) {
            if (store.worker().isPresent()) {
                return false;
            }
            Detached.startToWait(List.of(COMMAND), READY::equals, environment);
            return true;
        }
    }

    /** Returns once the worker has ended its jobs, and returns false if there was none. */
    @SuppressWarnings("try")
    boolean stop() throws IOException, InterruptedException {
        try (FileMutex alone = store.lockStartingAndStopping()) {
            Optional<QueueStore.WorkerRecord> running = store.worker();
            if (running.isEmpty()) {
                return false;
            }
            store.requestStop();
            Deadline deadline = Deadline.after(STOPPING_PATIENCE, environment.steadyClock());
            while (store.worker().isPresent()) {
                if (deadline.hasPassed()) {
                    throw new Refusal("The worker has not stopped within a minute. It is process "
                            + running.get().pid() + ", and ending that loses no task.");
                }
                Thread.sleep(50);
            }
            return true;
        }
    }

    /** Does the worker's work. {@code announce} must print its text on a line of its own, which {@link #start} waits for. */
    void work(Consumer<String> announce) throws IOException {
        Optional<FileMutex> claim = store.claimWorker(new QueueStore.WorkerRecord(
                RecordFiles.FORMAT, ProcessHandle.current().pid(), shells.presentMarks()));
        announce.accept(READY);
        if (claim.isEmpty()) {
            return;
        }
        working.lock();
        try (FileMutex held = claim.get();
                worker) {
            runUntilStopped(held);
        } finally {
            working.unlock();
        }
    }

    /** Makes {@link #work} return, and gives its jobs a moment to store their work, since the JVM halts right after this. */
    @Override
    public void close() {
        closing.cancel();
        try {
            if (working.tryLock(CLOSING_PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                working.unlock();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    QueueWorker steps() {
        return worker;
    }

    private void runUntilStopped(FileMutex claim) {
        Instant collectedAfter = Instant.MIN;
        boolean mayShowFault = true;
        Duration pause = Duration.ZERO;
        while (!closing.await(pause) && !store.stopRequested()) {
            try {
                Optional<QueueRecord> finished = worker.step(closing);
                if (mayShowFault) {
                    store.noteWorkersFault(null);
                    mayShowFault = false;
                }
                if (finished.isPresent() && store.releaseWorkerIfStill(finished.get(), claim)) {
                    return;
                }
                boolean isBusy = finished.isPresent() || !worker.jobsUnderWay().isEmpty();
                if (!isBusy && !worker.lastLook().equals(collectedAfter)) {
                    // The wait may last for days, and the JVM gives memory back only when it collects.
                    System.gc();
                    collectedAfter = worker.lastLook();
                }
                pause = isBusy ? WHILE_RUNNING : WHILE_WAITING;
            } catch (IOException | RuntimeException e) {
                // The disk may be full for a moment. The jobs that are running must not be lost to that.
                String fault =
                        Excerpts.oneLine(e instanceof Refusal refusal ? refusal.getMessage() : e.toString(), 300);
                new Warnings().attempt("note the fault", () -> store.noteWorkersFault(fault));
                mayShowFault = true;
                pause = AFTER_AN_ERROR;
            }
        }
    }
}
