package dev.agentbridge.core.job;

import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.CallLog;
import dev.agentbridge.store.JobState;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.Workspaces;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Starts this server's jobs, and finds any job by its id. */
public final class Jobs {
    private static final Duration TICK = Duration.ofMillis(250);
    private static final Duration STEERING_PATIENCE = Duration.ofSeconds(10);
    private static final int MAX_UNSTORED = 100;

    private record Live(Object request, RunningJob job, Thread thread) {}

    private final JobStore store;
    private final Recovery recovery;
    private final JobRedaction redaction;
    private final CallLog log;
    private final Clock clock;
    private final Workspaces workspaces;
    private final Map<String, Live> live = new ConcurrentHashMap<>();

    /** Finished jobs that the disk wouldn't take, so that their answers can still be fetched. */
    private final Deque<RunningJob> unstored = new ArrayDeque<>();

    private @Nullable ScheduledThreadPoolExecutor ticker;
    private boolean closing;

    public Jobs(
            JobStore store, Recovery recovery, Redaction redaction, CallLog log, Clock clock, Workspaces workspaces) {
        this.workspaces = workspaces;
        this.store = store;
        this.recovery = recovery;
        this.redaction = new JobRedaction(redaction);
        this.log = log;
        this.clock = clock;
    }

    /** {@code task} is the text kept for a later hand-over; null when there is nothing to continue. */
    public RunningJob create(Brief brief, int taskChars, @Nullable String task, Observer door) {
        Instant now = clock.instant();
        String title = Excerpts.firstLine(
                redaction.of(Excerpts.head(
                        Objects.requireNonNullElse(brief.title(), brief.task()).stripLeading(), Redaction.LONGEST_KEY)),
                200);
        String verify = brief.verify() == null ? null : redaction.of(brief.verify());
        Outcome initial = Outcome.begun(
                JobStore.newId(now),
                brief,
                new Outcome.Subject(
                        title,
                        brief.role(),
                        verify,
                        task == null ? null : brief.continueFrom(),
                        task == null ? Isolation.NONE : brief.isolation(),
                        brief.host(),
                        brief.sources()),
                now);

        JobJournal journal = new JobJournal(
                store, log, new JobState(brief.tool(), taskChars, brief.files(), initial, "", List.of(), log.mark()));
        journal.open(task == null ? null : redaction.of(task));
        return new RunningJob(initial, journal, redaction, door);
    }

    /** A refusal is a job that has already finished. */
    public RunningJob refuse(Brief asked, int taskChars, Refusal refusal) {
        // A model that was refused may be any text, and the log holds no such thing.
        String model = asked.model() == null ? null : Redaction.hideKeys(Excerpts.oneLine(asked.model(), 100));
        RunningJob job = create(asked.withModel(model).withFiles(List.of()), taskChars, null, Observer.NONE);
        finish(job, job.current().withEnding(Ending.refused(refusal)));
        return job;
    }

    /** Runs the work on a thread of its own. An equal {@code request} may later adopt the job. */
    public synchronized RunningJob start(RunningJob job, Object request, Supplier<Outcome> work) {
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

    public Optional<Job> adopt(Object request) {
        for (Live entry : live.values()) {
            if (entry.request().equals(request) && entry.job().adopt()) {
                return Optional.of(entry.job());
            }
        }
        return Optional.empty();
    }

    /** By its id, a unique prefix, or {@code last} for the newest job here. */
    public Job named(String name, Supplier<Path> here) {
        return find(resolve(name, here));
    }

    private String resolve(String name, Supplier<Path> here) {
        if (name.equals("last")) {
            return in(here.get())
                    .findFirst()
                    .orElseThrow(() -> new Refusal("There is no job in this workspace yet."))
                    .jobId();
        }
        if (JobStore.isId(name) || name.isEmpty()) {
            return name;
        }
        List<String> ids = store.newestIds().stream()
                .filter(id -> id.startsWith(name))
                .limit(3)
                .toList();
        if (ids.size() > 1) {
            throw new Refusal("\"" + name + "\" begins several job ids, such as " + Excerpts.listed(ids, "and")
                    + ". Give more of it.");
        }
        return ids.isEmpty() ? name : ids.get(0);
    }

    public Job find(String id) {
        Optional<RunningJob> local = local(id);
        return local.isPresent() ? local.get() : new StoredJob(asItStands(stored(id)), store, recovery, clock);
    }

    public JobState stored(String id) {
        return store.find(id)
                .orElseThrow(() -> new Refusal("There is no job \"" + Excerpts.oneLine(id, 60)
                        + "\". Use the job id from a receipt; jobs are kept for seven days."));
    }

    /** Returns once the job has taken the message, whichever server runs it. */
    public void steer(Job job, String message) throws IOException, InterruptedException {
        Path file = store.requestSteer(job.id(), message, clock.instant());
        long deadline = System.nanoTime() + STEERING_PATIENCE.toNanos();
        while (Files.exists(file) && job.current().status() == Status.RUNNING && System.nanoTime() < deadline) {
            Thread.sleep(50);
        }
        if (Files.deleteIfExists(file)) {
            throw new Refusal(
                    "Job " + job.id()
                            + " did not take the message: it is ending, its time is up, or an older agent-bridge runs it. When it has ended, continue from it with the message as the task.");
        }
    }

    public Optional<String> task(String id) {
        return store.task(id);
    }

    public List<String> steps(String id) {
        return local(id).map(RunningJob::steps).orElseGet(() -> stored(id).steps());
    }

    /** Newest first, and read only as far as is needed. Stored answers are left out, since they can be large, and a second opinion is one job. */
    public Stream<Outcome> recent() {
        return store.newestIds().stream()
                .flatMap(id -> local(id)
                        .map(RunningJob::current)
                        .or(() -> store.summary(id)
                                .map(record -> StoredJob.upToNow(
                                        asItStands(recovery.checked(record)).outcome(), clock)))
                        .stream())
                .filter(job -> job.subject().role() != Brief.Role.REVIEWER);
    }

    /** The same, for the workspace around a directory. */
    public Stream<Outcome> in(Path directory) {
        Path root = workspaces.root(directory);
        return recent().filter(job -> job.directory() != null && job.directory().startsWith(root));
    }

    /** Every server's running jobs, oldest first. */
    public List<Job> running() {
        return store.unsettled().stream()
                .sorted()
                .flatMap(id -> store.summary(id).stream())
                .<Job>map(state -> new StoredJob(state, store, recovery, clock))
                .filter(job -> {
                    Outcome now = job.current();
                    return now.status() == Status.RUNNING && now.subject().role() != Brief.Role.REVIEWER;
                })
                .toList();
    }

    public synchronized void interruptAll() {
        closing = true;
        live.values().forEach(entry -> entry.job().stop(Status.INTERRUPTED));
    }

    /** Waits for the jobs to write their records. Any that is late is left to {@link Recovery}. */
    public void awaitAll(Duration limit) throws InterruptedException {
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
        if (!job.isStored()) {
            synchronized (unstored) {
                if (unstored.size() == MAX_UNSTORED) {
                    unstored.removeFirst();
                }
                unstored.addLast(job);
            }
        }
    }

    /** Whether a job was undone, or has landed, is stored with its snapshots. Without them, it stands as it ended. */
    private JobState asItStands(JobState job) {
        Outcome outcome = job.outcome();
        Changes changes = outcome.changes();
        if (changes == null) {
            return job;
        }
        Isolation isolation = outcome.subject().isolation();
        boolean wasHeld = isolation.usesCopy() && (isolation == Isolation.HOLD || outcome.status() != Status.OK);
        Changes.Standing standing = workspaces
                .standing(outcome.jobId())
                .orElse(wasHeld ? Changes.Standing.DISCARDED : Changes.Standing.MADE);
        return job.withOutcome(outcome.withChanges(changes.withStanding(standing)));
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
        job.warnings().attempt("take a steering message", () -> store.deliverSteering(job.id(), job::steer));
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
