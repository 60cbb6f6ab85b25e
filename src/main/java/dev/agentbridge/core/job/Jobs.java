package dev.agentbridge.core.job;

import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.Deadline;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.CallLog;
import dev.agentbridge.store.JobState;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.SteeringAnswer;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.Workspaces;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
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
    private final StoredJobs stored;
    private final JobRedaction redaction;
    private final Subjects subjects;
    private final CallLog log;
    private final Clock clock;
    private final InstantSource steadyClock;
    private final Workspaces workspaces;
    private final Function<JobRequest, Optional<Account>> intendedAccount;
    private final Map<String, Live> live = new ConcurrentHashMap<>();

    /** Finished jobs that could not be stored. They are kept in memory so that their answers can still be fetched. */
    private final Deque<RunningJob> unstored = new ArrayDeque<>();

    private @Nullable ScheduledThreadPoolExecutor ticker;
    private boolean closing;

    public Jobs(
            JobStore store,
            StoredJobs stored,
            Redaction redaction,
            CallLog log,
            Workspaces workspaces,
            Function<JobRequest, Optional<Account>> intendedAccount,
            Environment environment) {
        this.store = store;
        this.stored = stored;
        this.redaction = new JobRedaction(redaction);
        this.subjects = new Subjects(store, this.redaction);
        this.log = log;
        this.workspaces = workspaces;
        this.intendedAccount = intendedAccount;
        this.clock = environment.clock();
        this.steadyClock = environment.steadyClock();
    }

    /**
     * Stores a new job, which has yet to be started.
     *
     * @param task the text to keep for an agent that may continue the job later; null if none can
     */
    public RunningJob create(JobRequest request, @Nullable String task, Observer door) {
        return open(request, request.task().length(), task, door);
    }

    /** Stores and logs a refusal, as a job that has already finished. */
    public RunningJob refuse(JobRequest asked, int taskChars, Refusal refusal) {
        // The name of a refused model may be any text at all, even a pasted key, so it is cut and cleaned for the log.
        String model = asked.model() == null ? null : Redaction.hideKeys(Excerpts.oneLine(asked.model(), 100));
        JobRequest unstarted = asked.with()
                .model(model)
                .files(List.of())
                .continueFrom(null)
                .isolation(Isolation.NONE)
                .build();
        RunningJob job = open(unstarted, taskChars, null, Observer.NONE);
        Account account =
                intendedAccount.apply(asked).filter(login -> !login.isPlain()).orElse(null);
        finish(job, job.current().withAccount(account).withEnding(Ending.refused(refusal)));
        return job;
    }

    private RunningJob open(JobRequest request, int taskChars, @Nullable String task, Observer door) {
        Instant now = clock.instant();
        Outcome initial = Outcome.begun(store.nextId(now), request, subjects.of(request), now);
        JobJournal journal = new JobJournal(
                store,
                log,
                new JobState(request.tool(), taskChars, request.files(), initial, "", List.of(), log.mark()));
        journal.open(task == null ? null : redaction.of(task));
        return new RunningJob(initial, journal, redaction, door);
    }

    /** Returns what a job of this request would be called. */
    public String titleOf(JobRequest request) {
        return subjects.of(request).title();
    }

    /**
     * Requests are compared without their titles. A model that repeats a call may word the title anew, and the user
     * must still not pay twice.
     */
    private static Object withoutTitle(Object request) {
        return request instanceof JobRequest asked ? asked.withTitle(null) : request;
    }

    /** Runs the work on a thread of its own. A later call with an equal {@code request} may {@link #adopt} the job. */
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

    /** Finds a running job with an equal request that nobody is waiting for, and gives it to this one caller. */
    public Optional<Job> adopt(Object request) {
        for (Live entry : live.values()) {
            if (withoutTitle(entry.request()).equals(withoutTitle(request))
                    && entry.job().adopt()) {
                return Optional.of(entry.job());
            }
        }
        return Optional.empty();
    }

    boolean isOfQueue(Outcome job) {
        return job.appliedJob().flatMap(this::ifKept).orElse(job).subject().role() == JobRequest.Role.QUEUED;
    }

    /** Refuses if the queue is still going to finish this job's work, which would then be done twice. */
    public void requireNoUnfinishedTask(Outcome job) {
        Optional<TaskRecord> task = isOfQueue(job) ? stored.queuedTask(job.jobId()) : Optional.empty();
        if (task.isPresent() && !task.get().state().hasEnded()) {
            throw new Refusal("Job " + job.jobId()
                    + " belongs to a task that the queue is still going to finish. To stop that, or to take the work over, first run `agent-bridge queue remove "
                    + task.get().id() + "`.");
        }
    }

    public JobNames names() {
        return new JobNames(this, store, stored, workspaces);
    }

    public Job find(String id) {
        Optional<RunningJob> local = local(id);
        return local.isPresent() ? local.get() : new StoredJob(state(id), stored, steadyClock);
    }

    /** Returns empty for a job that has been pruned, or whose record can't be read. */
    public Optional<Outcome> ifKept(String id) {
        return JobStore.isId(id) ? store.summary(id).map(any -> find(id).current()) : Optional.empty();
    }

    /** Returns once the job has taken the message, whichever server runs it, and refuses if the job doesn't take it. */
    public void steer(Job job, String message) throws IOException, InterruptedException {
        String name = store.requestSteer(job.id(), message, clock.instant());
        Deadline deadline = Deadline.after(STEERING_PATIENCE, steadyClock);
        while (store.isSteeringWaiting(job.id(), name)
                && job.current().status() == Status.RUNNING
                && !deadline.hasPassed()) {
            Thread.sleep(50);
        }
        SteeringAnswer answer = store.closeSteering(job.id(), name);
        if (answer != SteeringAnswer.TAKEN) {
            boolean running = job.current().status() == Status.RUNNING;
            String why = running ? "it is already finishing" : "it has ended";
            throw new Refusal("Job " + job.id() + " did not take the message, because "
                    + (answer == SteeringAnswer.TIME_IS_UP ? "its time is up" : why)
                    + (running ? ". When it has ended, continue" : ". Continue")
                    + " from it with the message as the task.");
        }
    }

    /** Returns empty for a job that was refused. */
    public Optional<String> task(String id) {
        return store.task(id);
    }

    /** The paths that were attached to the job's task. */
    public List<String> attachedFiles(String id) {
        return state(id).files();
    }

    public List<String> steps(String id) {
        return local(id).map(RunningJob::steps).orElseGet(() -> state(id).steps());
    }

    /**
     * Lists jobs newest first, and reads only as many as are used. Stored answers are left out, since they can be large.
     * A second opinion is listed as one job, without those of its reviewers. An apply is listed only while it runs.
     */
    public Stream<Outcome> recent() {
        return store.newestIds().stream()
                .flatMap(id ->
                        local(id)
                                .map(RunningJob::current)
                                .or(() -> stored.summary(id).map(JobState::outcome))
                                .stream())
                .filter(job -> job.subject().role() != JobRequest.Role.REVIEWER
                        && (job.appliedJob().isEmpty() || job.status() == Status.RUNNING));
    }

    /** Like {@link #recent}, but only the jobs in the workspace around this directory. */
    public Stream<Outcome> in(Path directory) {
        Path root = workspaces.root(directory);
        return recent().filter(job -> job.directory() != null && job.directory().startsWith(root));
    }

    /** Every server's running jobs, oldest first. */
    public List<Job> running() {
        return store.unsettled().stream()
                .sorted()
                .flatMap(id -> stored.summary(id).stream())
                .<Job>map(state -> new StoredJob(state, stored, steadyClock))
                .filter(job -> {
                    Outcome now = job.current();
                    return now.status() == Status.RUNNING && now.subject().role() != JobRequest.Role.REVIEWER;
                })
                .toList();
    }

    public synchronized void interruptAll() {
        closing = true;
        live.values().forEach(entry -> entry.job().stop(Status.INTERRUPTED));
    }

    /** Waits for the jobs to write their records. Any that takes too long is closed later by {@link Recovery}. */
    public void awaitAll(Duration limit) throws InterruptedException {
        Deadline deadline = Deadline.after(limit, steadyClock);
        for (Live entry : live.values()) {
            TimeUnit.NANOSECONDS.timedJoin(entry.thread(), deadline.left().toNanos());
        }
    }

    private static Outcome outcomeOf(RunningJob job, Supplier<Outcome> work) {
        try {
            return work.get();
        } catch (Refusal refusal) {
            return job.current().withChanges(job.storedChanges()).withEnding(Ending.refused(refusal));
        } catch (RuntimeException | Error e) {
            LoggerFactory.getLogger(Jobs.class).error("Job {} hit a fault in agent-bridge", job.id(), e);
            Outcome soFar = job.current().withChanges(job.storedChanges());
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

    private JobState state(String id) {
        return stored.find(id)
                .orElseThrow(() -> new Refusal("There is no job \"" + Excerpts.oneLine(id, 60)
                        + "\". Use the job id from a receipt; jobs are kept for seven days."));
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
