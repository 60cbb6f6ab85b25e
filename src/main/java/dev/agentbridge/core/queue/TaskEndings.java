package dev.agentbridge.core.queue;

import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.queue.TaskWork.Progress;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.store.QueueRecord;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.copy.Copies;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;

/**
 * Decides what becomes of a task when its job has ended. It goes only by what is stored, so it comes to the same whether
 * the worker saw the job end or finds it after a reboot.
 */
public final class TaskEndings {
    private static final int REASON_CHARS = 1000;

    /** If this many tasks fail on one plan within the time below, and none had got to work, the plan is to blame. */
    private static final int FALSE_STARTS_OF_A_FAULT = 3;

    private static final Duration FALSE_STARTS_WITHIN = Duration.ofHours(2);

    /** The waits before a task whose agent has failed is tried again. A laptop that wakes has no network at first. */
    private static final List<Duration> WAITS_AFTER_SETBACKS =
            List.of(Duration.ofMinutes(1), Duration.ofMinutes(5), Duration.ofMinutes(15));

    /**
     * How often in a row one task's failure may be blamed on its plan. There is a limit because each of the tasks may
     * have a fault of its own.
     */
    private static final int MOST_EXCUSES = 16;

    private final QueueStore store;
    private final TaskWork work;
    private final Clock clock;

    public TaskEndings(QueueStore store, Jobs jobs, Copies copies, Clock clock) {
        this.store = store;
        this.work = new TaskWork(jobs, copies);
        this.clock = clock;
    }

    /** Stores how the task stands after this job. It stays {@code RUNNING} if its result has yet to go to a branch. */
    void jobEnded(TaskRecord seen, Outcome job) throws IOException {
        Progress progress = work.progressOf(seen, job);
        TaskRecord task = progress.any() ? TaskWork.withWorkOf(job, progress, seen) : seen;
        Instant now = clock.instant();
        store.change(queue -> {
            if (queue.task(seen.id()).filter(seen::equals).isEmpty()) {
                return queue;
            }
            PlanPauses pauses = new PlanPauses(queue.pauses());
            return after(
                    job,
                    progress,
                    task.withChangedAt(now).withFalseStartOn(null).withRetryAt(null),
                    progress.any() ? queue.withPauses(pauses.afterAnswer(job).all()) : queue);
        });
        work.dropSpareResult(seen, job, progress);
    }

    /** Stores how the task stands after the try to commit its result. */
    void commitEnded(TaskRecord seen, Outcome apply) throws IOException {
        if (apply.status() == Status.INTERRUPTED) {
            return;
        }
        TaskRecord ended = seen.withChangedAt(clock.instant());
        String why = "The branch " + seen.branch() + " was not made. " + errorOf(apply);
        TaskRecord task = apply.status() == Status.OK
                ? withCheckOf(apply, ended).as(TaskState.DONE, null)
                : withCheckOf(apply, ended).as(TaskState.NEEDS_YOU, why).withStuckOnBranch(true);
        store.change(queue -> queue.task(seen.id()).filter(seen::equals).isPresent() ? queue.withTask(task) : queue);
    }

    /** The check runs again on the commit's files, and the report gives its latest verdict. */
    private static TaskRecord withCheckOf(Outcome apply, TaskRecord task) {
        Outcome.Verification check = apply.verification();
        TaskRecord.SummaryRecord was = task.summary();
        return check == null || was == null
                ? task
                : task.withSummary(new TaskRecord.SummaryRecord(
                        was.files(), was.added(), was.removed(), check.passed(), was.sources()));
    }

    private static QueueRecord after(Outcome job, Progress progress, TaskRecord task, QueueRecord queue) {
        PlanPauses pauses = new PlanPauses(queue.pauses());
        PlanPauses.Plan plan = PlanPauses.Plan.of(job);
        Instant now = task.changedAt();
        return switch (job.status()) {
            case OK, VERIFY_FAILED ->
                queue.withTask(
                        TaskWork.wasCutOffInItsCheck(job) ? afterSetback(task, job) : answered(task, job, progress));
            case USAGE_LIMIT -> {
                // If we refused the job ourselves, because it found no room after a wait in line, then its plan has
                // refused nothing and needs no pause.
                boolean wasRefused = job.ending().refusal() == null;
                yield queue.withTask(backInLine(task, job))
                        .withPauses((wasRefused ? pauses.afterLimit(job, now) : pauses).all());
            }
            case AUTH_REQUIRED, NOT_INSTALLED ->
                queue.withTask(backInLine(task, job))
                        .withPauses(pauses.afterFault(plan, /* ofLogin= */ true, errorOf(job), now)
                                .all());
            case INTERRUPTED -> queue.withTask(backInLine(task, job));
            case REFUSED ->
                queue.withTask(
                        job.ending().refusal() == Refusal.Reason.BUSY ? backInLine(task, job) : failed(task, job));
            case FAILED, TIMED_OUT -> {
                if (job.ending().sessionLost()
                        && task.reply() != null
                        && task.reply().sessionId() != null) {
                    yield queue.withTask(backInLine(task, job).withReply(new TaskRecord.ReplyRecord(null)));
                }
                yield progress.any() ? queue.withTask(afterSetback(task, job)) : afterFalseStart(task, job, queue);
            }
            case CANCELLED, CONFLICT, RUNNING, UNKNOWN -> queue.withTask(failed(task, job));
        };
    }

    /** A write that changed nothing has most likely asked a question, and its check has then failed for that reason. */
    private static TaskRecord answered(TaskRecord task, Outcome job, Progress progress) {
        if (task.writes() && job.changedFiles().isEmpty()) {
            List<String> notes =
                    job.changes() == null ? List.of() : job.changes().notes();
            return task.as(TaskState.FAILED, ("Its changes were not recorded. " + String.join(" ", notes)).strip());
        }
        if (!progress.unmerged().isEmpty()) {
            return task.as(
                    TaskState.FAILED,
                    "Your own edits collide with earlier work on "
                            + Excerpts.oneLine(String.join(", ", progress.unmerged()), 200)
                            + ", and no agent has made that again. A retry asks for it. To merge it yourself, use `agent-bridge apply "
                            + task.id() + " --markers`.");
        }
        if (task.writes() && !progress.changed()) {
            return task.as(
                    TaskState.NEEDS_YOU, Excerpts.tail(job.ending().answer().strip(), REASON_CHARS));
        }
        if (job.status() != Status.OK) {
            return failed(task, job);
        }
        return task.branch() != null && job.standing().canApply() ? task : task.as(TaskState.DONE, null);
    }

    /** The cause may pass, as a lost connection does, so the task is tried a few more times from the work that it has kept. A timeout is final. */
    private static TaskRecord afterSetback(TaskRecord task, Outcome job) {
        TaskRecord counted = task.withSetbacks(task.setbacks() + 1);
        TaskRecord next = task.setbacks() < WAITS_AFTER_SETBACKS.size() && job.status() != Status.TIMED_OUT
                ? backInLine(counted, job)
                : failed(counted, job);
        return next.state() == TaskState.FAILED
                ? next
                : next.withReason(errorOf(job))
                        .withRetryAt(task.changedAt().plus(WAITS_AFTER_SETBACKS.get(task.setbacks())));
    }

    private static QueueRecord afterFalseStart(TaskRecord task, Outcome job, QueueRecord queue) {
        PlanPauses pauses = new PlanPauses(queue.pauses());
        PlanPauses.Plan plan = PlanPauses.Plan.of(job);
        // If the plan works for other tasks again, the fault is this one's own.
        if (task.excuses() > 0 && (!pauses.hasFault(plan) || task.excuses() >= MOST_EXCUSES)) {
            return queue.withTask(failed(task, job));
        }
        QueueRecord withSetback = queue.withTask(afterSetback(task, job).withFalseStartOn(plan.modelKey()));
        Instant since = task.changedAt().minus(FALSE_STARTS_WITHIN);
        List<TaskRecord> alike = withSetback.tasks().stream()
                .filter(other -> other.state() != TaskState.RUNNING
                        && plan.modelKey().equals(other.falseStartOn())
                        && other.changedAt().isAfter(since))
                .toList();
        if (alike.size() < FALSE_STARTS_OF_A_FAULT && !pauses.hasFault(plan)) {
            return withSetback;
        }
        return withSetback
                .mapTasks(other -> alike.contains(other) ? excused(other) : other)
                .withPauses(pauses.afterFault(plan, /* ofLogin= */ false, errorOf(job), task.changedAt())
                        .all());
    }

    /** Takes back the task's last setback, which has turned out to be the plan's fault. */
    private static TaskRecord excused(TaskRecord task) {
        return task.as(TaskState.QUEUED, null)
                .with()
                .excuses(task.excuses() + 1)
                .setbacks(task.setbacks() - 1)
                .falseStartOn(null)
                .retryAt(null)
                .build();
    }

    /** A budget is for the whole task. A job that used tokens and reported no cost counts as half of what was left. */
    private static TaskRecord backInLine(TaskRecord task, Outcome job) {
        Double budget = task.budgetUsd();
        if (budget == null) {
            return task.as(TaskState.QUEUED, null);
        }
        double left = budget - task.spentUsd();
        boolean mayHaveSpent =
                job.jobId().equals(task.workSoFar()) || job.usage().inputTokens() != null;
        double cost = Objects.requireNonNullElse(job.usage().costUsd(), mayHaveSpent ? left / 2 : 0);
        return cost >= left
                ? task.as(TaskState.FAILED, "It was cut off, and its budget is spent.")
                : task.as(TaskState.QUEUED, null).withSpentUsd(task.spentUsd() + cost);
    }

    private static TaskRecord failed(TaskRecord task, Outcome job) {
        return task.as(TaskState.FAILED, errorOf(job));
    }

    private static String errorOf(Outcome job) {
        return Excerpts.head(
                Objects.requireNonNullElse(
                        job.ending().error(), "Its job ended as " + job.status().wireName() + "."),
                REASON_CHARS);
    }
}
