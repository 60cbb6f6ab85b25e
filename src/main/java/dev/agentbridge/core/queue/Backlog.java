package dev.agentbridge.core.queue;

import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.plans.Quotas;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.store.PauseRecord;
import dev.agentbridge.store.QueueRecord;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.ShellRecord;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.copy.Copies;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a person can do with the queue. Each change is only stored here, and the caller then has the worker started with
 * {@link #ensureWorker}. An agent that we started may look at the queue, and may change nothing in it.
 */
public final class Backlog {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofHours(1);
    public static final Duration LONGEST_TIMEOUT = Duration.ofHours(8);

    private final QueueStore store;
    private final TaskIntake intake;
    private final TaskShells shells;
    private final WorkerProcess worker;
    private final Policy policy;
    private final Quotas quotas;
    private final Jobs jobs;
    private final Copies copies;
    private final Clock clock;

    public Backlog(
            QueueStore store,
            TaskIntake intake,
            TaskShells shells,
            WorkerProcess worker,
            Policy policy,
            Quotas quotas,
            Jobs jobs,
            Copies copies,
            Clock clock) {
        this.store = store;
        this.intake = intake;
        this.shells = shells;
        this.worker = worker;
        this.policy = policy;
        this.quotas = quotas;
        this.jobs = jobs;
        this.copies = copies;
        this.clock = clock;
    }

    /** Checks the tasks, and stores all of them or refuses. */
    public List<TaskRecord> add(NewTasks tasks) throws IOException {
        policy.permissions().checkNotDelegated();
        ShellRecord shell = shells.present(tasks.options().target());
        List<String> missing = store.worker()
                .map(running -> TaskShells.missingAmong(running.secretMarks(), shell))
                .orElse(List.of());
        if (!missing.isEmpty()) {
            throw new Refusal(
                    "The queue's worker was started without your value of " + Excerpts.listed(missing, "and")
                            + ", and secrets are never stored. Run `agent-bridge queue stop`, and add the task again from here.");
        }
        return intake.add(tasks, shell);
    }

    /** Puts a task back in line, to go on in its conversation with this text. */
    public void reply(String id, String text) throws IOException {
        policy.checkAsking("reply", text);
        boolean hasWorker = store.worker().isPresent();
        store.change(queue -> {
            TaskOrder order = new TaskOrder(queue, copies);
            TaskRecord task = order.named(id);
            if (!task.state().hasEnded()) {
                throw new Refusal(
                        task.state() == TaskState.RUNNING && hasWorker
                                ? "Task " + id + " is running. To tell its agent more, use `agent-bridge steer " + id
                                        + " TEXT`."
                                : "Task " + id + " is in line, and has no answer to reply to yet.");
            }
            Outcome answered = workOf(task)
                    .orElseThrow(() -> new Refusal("No agent has answered task " + id
                            + ", so there is nothing to reply to. `agent-bridge queue retry " + id
                            + "` tries it again."));
            if (order.fateOf(task).equals(Optional.of(Changes.Standing.ON_BRANCH))) {
                throw new Refusal("The result of task " + id
                        + " is on a branch. To build on it, use `agent-bridge queue add --write --after " + id
                        + " TASK`.");
            }
            Optional<TaskRecord> later = order.tasks().stream()
                    .filter(other -> id.equals(other.after())
                            && other.writes()
                            && other.jobToShow() != null
                            && !order.isSettled(other))
                    .findFirst();
            if (later.isPresent()
                    && order.fateOf(task).filter(Changes.Standing::canApply).isPresent()) {
                throw new Refusal("Task " + later.get().id() + " has started from the result of " + id
                        + " as it is, and would not get the change. Reply to "
                        + later.get().id() + " instead.");
            }
            if (task.after() != null && order.hasLostItsResult(task)) {
                throw new Refusal("The result of task " + id
                        + " is gone, with the work that it came after. Add a new task with --after " + task.after()
                        + ".");
            }
            store.saveReply(id, text);
            return queue.withTask(afresh(task)
                    .withReply(new TaskRecord.ReplyRecord(answered.ending().sessionId())));
        });
    }

    /**
     * Puts these tasks back in line with the work that they have kept, or all failed ones if none is named. For a task that
     * is waiting, it has the plans tried now. Returns the tasks.
     */
    public List<TaskRecord> retry(List<String> ids) throws IOException {
        policy.permissions().checkNotDelegated();
        boolean hasWorker = store.worker().isPresent();
        List<TaskRecord> chosen = new ArrayList<>();
        store.change(queue -> {
            TaskOrder order = new TaskOrder(queue, copies);
            chosen.addAll(
                    ids.isEmpty()
                            ? order.tasks().stream()
                                    .filter(task -> task.state() == TaskState.FAILED && !order.isSettled(task))
                                    .toList()
                            : ids.stream().distinct().map(order::named).toList());
            QueueRecord changed = queue;
            for (TaskRecord task : chosen) {
                if (task.state() == TaskState.RUNNING && hasWorker) {
                    throw new Refusal("Task " + task.id() + " is running, so there is nothing to retry.");
                }
                String shell = store.saveShell(shells.withPresentSecrets(store.shell(task.shell())));
                changed = changed.withTask(retried(task, order, ids).withShell(shell));
                if (task.state() == TaskState.QUEUED && task.retryAt() == null) {
                    changed = movedToPresentBranch(task, changed);
                }
            }
            return withoutPauses(changed);
        });
        if (chosen.stream().anyMatch(task -> task.state() == TaskState.WAITING)) {
            quotas.forgetLimits();
        }
        return chosen;
    }

    /** Removes these tasks, or all that are finished and no longer needed if none is named. Returns them as they stood. */
    public List<QueueState.Entry> remove(List<String> ids) throws IOException {
        policy.permissions().checkNotDelegated();
        TaskOrder before = new TaskOrder(store.read(), copies);
        ids.forEach(before::named);
        return new TaskRemoval(store, copies)
                .remove((task, order) -> ids.isEmpty()
                        ? ((task.state() == TaskState.DONE && !task.writes()) || order.isSettled(task))
                                && !order.isStillNeeded(task)
                        : ids.contains(task.id()));
    }

    /**
     * Has every paused plan tried now, for a person who says that the queue should go on. Returns the names of the secrets
     * that some task was added with, and that the worker will lack.
     */
    public List<String> resume() throws IOException {
        policy.permissions().checkNotDelegated();
        TaskOrder order = new TaskOrder(store.change(this::withoutPauses), copies);
        Optional<QueueStore.WorkerRecord> running = store.worker();
        return order.tasks().stream()
                .filter(order::isReady)
                .map(TaskRecord::shell)
                .distinct()
                .flatMap(name -> secretsMissing(name, running).stream())
                .distinct()
                .toList();
    }

    /** Makes sure that a worker looks at the queue as it is now. Returns false if no task could go on, so that none is needed. */
    public boolean ensureWorker() throws IOException {
        policy.permissions().checkNotDelegated();
        TaskOrder order = new TaskOrder(store.read(), copies);
        if (order.tasks().stream().noneMatch(order::isReady)) {
            return false;
        }
        if (!worker.start()) {
            store.nudgeWorker();
        }
        return true;
    }

    /** Ends the worker and its jobs, whose work is kept. Returns false if no worker was running. */
    public boolean stop() throws IOException, InterruptedException {
        policy.permissions().checkNotDelegated();
        return worker.stop();
    }

    /** Makes this process the worker, as {@link WorkerProcess#work} describes. */
    public void work(Consumer<String> announce) throws IOException {
        worker.work(announce);
    }

    /** Makes {@link #work} return, if this process is the worker. */
    public void endWork() {
        worker.close();
    }

    /** Lets a test take the worker's steps itself, on its own clock. */
    QueueWorker steps() {
        return worker.steps();
    }

    /** Reports the tasks that this host may see, or all of them for null. */
    public QueueState state(@Nullable String host) throws IOException {
        // The worker is looked for first. If it then finishes and exits, the tasks that are read next are finished too.
        Long pid = store.worker().map(QueueStore.WorkerRecord::pid).orElse(null);
        QueueRecord queue = store.read();
        TaskOrder order = new TaskOrder(queue, copies);
        Map<List<Path>, Boolean> allowed = new HashMap<>();
        List<QueueState.Entry> entries = order.tasks().stream()
                .filter(task -> host == null
                        || host.equals(task.host())
                        || allowed.computeIfAbsent(
                                originsOf(task), origins -> policy.permissions().mayShow(origins, host)))
                .map(task -> new QueueState.Entry(
                        pid == null && task.state() == TaskState.RUNNING ? task.as(TaskState.QUEUED, null) : task,
                        order.fateOf(task).orElse(null)))
                .toList();
        int ready = (int) order.tasks().stream().filter(order::isReady).count();
        List<PauseRecord> faults = queue.pauses().stream()
                .filter(pause -> pause.fault() != null && ready > 0)
                .toList();
        return new QueueState(
                entries, pid, pid == null ? ready : 0, store.workersFault().orElse(null), faults);
    }

    /** Says in one line how the queue stands, for a report on other things. It is empty if the queue is. */
    public Optional<String> inShort(@Nullable String host) {
        try {
            return state(host).inShort();
        } catch (IOException | Refusal e) {
            return Optional.of(e instanceof Refusal refusal ? refusal.getMessage() : "The queue can't be read: " + e);
        }
    }

    private List<String> secretsMissing(String shellName, Optional<QueueStore.WorkerRecord> running) {
        try {
            ShellRecord shell = store.shell(shellName);
            return running.isPresent()
                    ? TaskShells.missingAmong(running.get().secretMarks(), shell)
                    : shells.missingFor(shell);
        } catch (Refusal unreadable) {
            // The worker fails those tasks and says why, and the others must still start.
            return List.of();
        }
    }

    private TaskRecord retried(TaskRecord task, TaskOrder order, List<String> alongWith) {
        return switch (task.state()) {
            case WAITING -> task;
            case QUEUED -> task.withRetryAt(null);
            // A task that was stuck on its branch goes back to RUNNING with the job that it has. The worker then only
            // makes the branch, and no agent runs again.
            case NEEDS_YOU, FAILED ->
                task.stuckOnBranch()
                        ? task.as(TaskState.RUNNING, null).withStuckOnBranch(false)
                        : workOf(task).isPresent() && !order.hasLostItsResult(task)
                                ? afresh(task)
                                : afresh(task)
                                        .withWorkSoFar(null)
                                        .withSummary(null)
                                        .withReply(null);
            case SKIPPED -> {
                if (!alongWith.contains(task.after())) {
                    throw new Refusal("Task " + task.id() + " is skipped. " + task.reason()
                            + (order.task(String.valueOf(task.after()))
                                            .filter(earlier -> earlier.state() != TaskState.DONE)
                                            .isPresent()
                                    ? " Retry that task, and this one goes on by itself, or add this one"
                                    : " Add it")
                            + " again without --after.");
                }
                yield afresh(task);
            }
            // Its worker may have died, and the caller starts a new one.
            case RUNNING -> task;
            case DONE, UNKNOWN ->
                throw new Refusal("Task " + task.id()
                        + " is done, so there is nothing to retry. To ask for more, use `agent-bridge queue reply`.");
        };
    }

    /** Lets the task, and those that come after it, run on the git branch that is checked out now. */
    private QueueRecord movedToPresentBranch(TaskRecord first, QueueRecord queue) throws IOException {
        String branch = copies.branchCheckedOutAround(first.directory()).orElse(null);
        Set<String> moved = new HashSet<>(List.of(first.id()));
        for (TaskRecord task : queue.tasks()) {
            if (moved.contains(task.after())) {
                moved.add(task.id());
            }
        }
        return queue.mapTasks(task -> moved.contains(task.id()) ? task.withCheckedOut(branch) : task);
    }

    private TaskRecord afresh(TaskRecord task) {
        return task.as(TaskState.QUEUED, null)
                .with()
                .changedAt(clock.instant())
                .stuckOnBranch(false)
                .falseStartOn(null)
                .excuses(0)
                .setbacks(0)
                .retryAt(null)
                .spentUsd(0)
                .build();
    }

    private Optional<Outcome> workOf(TaskRecord task) {
        return Optional.ofNullable(task.workSoFar()).flatMap(jobs::ifKept);
    }

    private QueueRecord withoutPauses(QueueRecord queue) {
        return queue.withPauses(
                new PlanPauses(queue.pauses()).endedAt(clock.instant()).all());
    }

    private static List<Path> originsOf(TaskRecord task) {
        TaskRecord.SummaryRecord summary = task.summary();
        return Stream.concat(Stream.of(task.directory()), summary == null ? Stream.empty() : summary.sources().stream())
                .toList();
    }
}
