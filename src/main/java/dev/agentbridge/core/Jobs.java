package dev.agentbridge.core;

import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.store.JobState;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.text.Excerpts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Starts this server's jobs, and finds any job by its id. */
final class Jobs {
    private static final Duration TICK = Duration.ofMillis(250);
    private static final int MAX_UNSTORED = 100;

    private record Live(Object request, RunningJob job, Thread thread) {}

    private final JobStore store;
    private final Recovery recovery;
    private final JobRedaction redactions;
    private final Logbook log;
    private final Map<String, Live> live = new ConcurrentHashMap<>();

    /** Finished jobs that the disk wouldn't take, so that their answers can still be fetched. */
    private final Deque<RunningJob> unstored = new ArrayDeque<>();

    private @Nullable ScheduledThreadPoolExecutor ticker;
    private boolean closing;

    Jobs(JobStore store, Recovery recovery, JobRedaction redactions, Logbook log) {
        this.redactions = redactions;
        this.store = store;
        this.recovery = recovery;
        this.log = log;
    }

    /** {@code task} is the text kept for a later hand-over; null when there is nothing to continue. */
    RunningJob create(Brief brief, int taskChars, @Nullable String task, Observer door) {
        Instant now = Instant.now();
        Outcome initial = Outcome.begun(JobStore.newId(now), brief, now);

        JobJournal file = new JobJournal(
                store, log, new JobState(brief.tool(), taskChars, brief.files(), initial, "", List.of(), log.mark()));
        file.open(task == null ? null : redactions.of(task));
        return new RunningJob(initial, file, redactions, door);
    }

    /** Finishes a job without doing anything for it. */
    RunningJob end(RunningJob job, Ending ending) {
        finish(job, job.current().withEnding(ending));
        return job;
    }

    /** Runs the work on a thread of its own. An equal {@code request} may later adopt the job. */
    synchronized RunningJob start(RunningJob job, Object request, Supplier<Outcome> work) {
        if (closing) {
            job.stop(Status.INTERRUPTED);
        }
        Future<?> ticks = ticker().scheduleWithFixedDelay(
                        () -> tick(job), TICK.toMillis(), TICK.toMillis(), TimeUnit.MILLISECONDS);
        Thread thread = Daemons.thread("job-" + job.id(), () -> {
            try {
                finish(job, outcomeOf(job, work));
            } finally {
                ticks.cancel(false);
                live.remove(job.id());
            }
        });
        live.put(job.id(), new Live(request, job, thread));
        thread.start();
        return job;
    }

    Optional<Job> adopt(Object request) {
        for (Live entry : live.values()) {
            if (entry.request().equals(request) && entry.job().adopt()) {
                return Optional.of(entry.job());
            }
        }
        return Optional.empty();
    }

    Job find(String id) {
        Optional<RunningJob> local = local(id);
        return local.isPresent() ? local.get() : new StoredJob(record(id), store, recovery);
    }

    JobState record(String id) {
        return store.find(id)
                .orElseThrow(() -> new Refusal("There is no job \"" + Excerpts.oneLine(id, 60)
                        + "\". Use the job id from a receipt; jobs are kept for seven days."));
    }

    List<String> steps(String id) {
        return local(id).map(RunningJob::steps).orElseGet(() -> record(id).steps());
    }

    /** Newest first. Stored answers are left out, since they can be large. */
    List<Outcome> recent(int most) {
        return store.newestIds().stream()
                .flatMap(id -> local(id)
                        .map(RunningJob::current)
                        .or(() -> store.summary(id)
                                .map(record -> recovery.checked(record).outcome()))
                        .stream())
                .limit(most)
                .toList();
    }

    synchronized void interruptAll() {
        closing = true;
        live.values().forEach(entry -> entry.job().stop(Status.INTERRUPTED));
    }

    /** Waits for the jobs to write their records. Any that is late is left to {@link Recovery}. */
    void awaitAll(Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        for (Live entry : live.values()) {
            TimeUnit.NANOSECONDS.timedJoin(entry.thread(), deadline - System.nanoTime());
        }
    }

    private static Outcome outcomeOf(RunningJob job, Supplier<Outcome> work) {
        try {
            return work.get();
        } catch (Refusal refusal) {
            return job.current().withChanges(job.kept()).withEnding(Ending.refused(refusal));
        } catch (RuntimeException | Error e) {
            LoggerFactory.getLogger(Jobs.class).error("Job {} hit a fault in agent-bridge", job.id(), e);
            Outcome soFar = job.current().withChanges(job.kept());
            return soFar.endedAs(Status.FAILED, "agent-bridge itself failed: " + e);
        }
    }

    private void finish(RunningJob job, Outcome outcome) {
        job.finish(outcome);
        if (!job.file().isStored()) {
            synchronized (unstored) {
                if (unstored.size() == MAX_UNSTORED) {
                    unstored.removeFirst();
                }
                unstored.addLast(job);
            }
        }
    }

    private Optional<RunningJob> local(String id) {
        Live entry = live.get(id);
        if (entry != null) {
            return Optional.of(entry.job());
        }
        synchronized (unstored) {
            return unstored.stream().filter(job -> job.id().equals(id)).findFirst();
        }
    }

    private void tick(RunningJob job) {
        if (store.cancelRequested(job.id())) {
            job.cancel();
        }
        job.checkpoint();
    }

    private ScheduledThreadPoolExecutor ticker() {
        if (ticker == null) {
            ticker = new ScheduledThreadPoolExecutor(1, Daemons.named("job-ticker"));
            ticker.setRemoveOnCancelPolicy(true);
        }
        return ticker;
    }
}
