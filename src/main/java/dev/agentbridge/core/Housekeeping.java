package dev.agentbridge.core;

import dev.agentbridge.agents.TempFiles;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.job.Recovery;
import dev.agentbridge.core.queue.TaskRemoval;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Hold;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.store.HandOffStore;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.Placeholders;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.workspace.Workspaces;
import dev.agentbridge.workspace.copy.Copies;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Clears up after dead servers and prunes old jobs, in the background so that no start or call waits for it. */
final class Housekeeping {
    private static final Duration RETENTION = Hold.KEPT;
    private static final Duration IDLE_COPY = Duration.ofDays(3);
    private static final Duration INTERVAL = Duration.ofHours(1);

    /**
     * These folders are too large to search for half-written files every hour. The code that owns each one prunes it.
     */
    private static final Set<String> UNSEARCHED = Set.of("jobs", "objects", "runs", "scratch", "copies");

    /**
     * Pruning waits this long, because looking through thousands of jobs would slow the server's start and its first
     * call.
     */
    private static final Duration PRUNING_DELAY = Duration.ofSeconds(1);

    private final Cancellation closing = new Cancellation();
    private final JobStore store;
    private final Recovery recovery;
    private final Workspaces workspaces;
    private final Copies copies;
    private final Environment environment;
    private Instant due = Instant.MIN;
    private @Nullable Thread thread;

    Housekeeping(Environment environment, JobStore store, Recovery recovery, Workspaces workspaces, Copies copies) {
        this.environment = environment;
        this.store = store;
        this.recovery = recovery;
        this.workspaces = workspaces;
        this.copies = copies;
    }

    synchronized void startIfDue() {
        Instant now = environment.clock().instant();
        if (now.isAfter(due)) {
            due = now.plus(INTERVAL);
            thread = Daemons.thread("housekeeping", () -> tidy(now));
            thread.start();
        }
    }

    /** Lets the clearing up finish before a short-lived command exits. */
    void await(Duration limit) throws InterruptedException {
        closing.cancel();
        Thread started;
        synchronized (this) {
            started = thread;
        }
        if (started != null) {
            started.join(limit.toMillis());
        }
    }

    private void tidy(Instant now) {
        try {
            TempFiles.sweep(environment);
            Placeholders.sweep(environment.stateDirectory());
            recovery.settleAll();
            closing.await(PRUNING_DELAY);
            if (store.takePruningTurn(now, INTERVAL)) {
                // Copies are pruned first. That finds a person's edits in an opened result, which put off the expiry of
                // the result and of its job.
                copies.prune(now.minus(IDLE_COPY));
                QueueStore queue = new QueueStore(environment.stateDirectory());
                new TaskRemoval(queue, copies).prune(now.minus(RETENTION));
                Set<String> queued = queue.keptJobs();
                store.prune(
                        now.minus(RETENTION),
                        id -> queued.contains(id) || workspaces.wasUsedSince(id, now.minus(RETENTION)));
                workspaces.prune(now.minus(RETENTION), queued);
                new HandOffStore(environment.stateDirectory()).prune(now.minus(RETENTION));
                PrivateFiles.removeDrafts(environment.stateDirectory(), now.minus(INTERVAL), UNSEARCHED);
            }
        } catch (IOException | RuntimeException e) {
            LoggerFactory.getLogger(Housekeeping.class).warn("Could not clear up old jobs: {}", e.toString());
        }
    }
}
