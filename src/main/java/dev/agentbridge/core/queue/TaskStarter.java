package dev.agentbridge.core.queue;

import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.plans.Candidate;
import dev.agentbridge.core.plans.Choice;
import dev.agentbridge.core.plans.Obstacle;
import dev.agentbridge.core.plans.ObstacleText;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.store.QueueRecord;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.text.LocalTimes;
import dev.agentbridge.workspace.copy.Copies;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Goes down the queue in order, starts each task for which there is a slot and a plan, and notes why the others wait. */
public final class TaskStarter {
    private static final Duration WHILE_MACHINE_IS_FULL = Duration.ofSeconds(2);

    private final QueueStore store;
    private final TaskRunners runners;
    private final RulesFiles rulesFiles;
    private final Jobs jobs;
    private final Copies copies;
    private final IntSupplier slots;
    private final Clock clock;
    private boolean machineWasFull;

    /**
     * What one pass found.
     *
     * @param expectsMore true if a task that didn't start may be able to later, in this same worker
     * @param wakeAt the first time at which that is known to be worth a look
     */
    record Look(boolean expectsMore, Optional<Instant> wakeAt) {}

    /** Why a task didn't start. If {@code mayPass} is false, it will never start in this worker. */
    private record Delay(
            TaskState state,
            @Nullable String reason,
            @Nullable Instant until,
            boolean mayPass) {
        static final Delay ITS_TURN = new Delay(TaskState.QUEUED, null, null, true);

        static Delay failure(String reason) {
            return new Delay(TaskState.FAILED, reason, null, false);
        }
    }

    public TaskStarter(
            QueueStore store,
            TaskRunners runners,
            RulesFiles rulesFiles,
            Jobs jobs,
            Copies copies,
            IntSupplier slots,
            Clock clock) {
        this.store = store;
        this.runners = runners;
        this.rulesFiles = rulesFiles;
        this.jobs = jobs;
        this.copies = copies;
        this.slots = slots;
        this.clock = clock;
    }

    /** Adds each job that it starts to {@code underWay}, under its task's id. */
    Look startWhatCan(QueueRecord queue, Map<String, Job> underWay, Cancellation stop) throws IOException {
        TaskOrder order = new TaskOrder(queue, copies);
        // Tasks whose failures were blamed on their plan go last, the most recent at the end. Such a task may itself be
        // the cause, so it must not be the one that tries the plan each time.
        List<TaskRecord> ready = order.tasks().stream()
                .filter(task -> order.isReady(task) && !underWay.containsKey(task.id()))
                .sorted(Comparator.comparing(task -> task.excuses() > 0 ? task.changedAt() : Instant.MIN))
                .toList();
        Optional<Delay> forAll = ready.isEmpty() ? Optional.empty() : faultInSettings();
        Map<String, Delay> byRoute = new HashMap<>();
        Map<TaskRecord, Delay> delayed = new HashMap<>();
        for (TaskRecord task : ready) {
            if (stop.isCancelled() || store.stopRequested()) {
                return new Look(true, Optional.empty());
            }
            if (task.retryAt() != null && task.retryAt().isAfter(clock.instant())) {
                delayed.put(task, new Delay(TaskState.QUEUED, task.reason(), task.retryAt(), true));
                continue;
            }
            String route = routeOf(task, order);
            Optional<Delay> known = forAll.or(() -> Optional.ofNullable(byRoute.get(route)));
            Optional<Delay> delay = known.isPresent() ? known : startOrDelay(task, order, underWay);
            delay.ifPresent(why -> delayed.put(task, why));
            delay.filter(Delay::mayPass).ifPresent(why -> byRoute.put(route, why));
        }
        note(delayed);
        Optional<Instant> wakeAt = machineWasFull && delayed.containsValue(Delay.ITS_TURN)
                ? Optional.of(clock.instant().plus(WHILE_MACHINE_IS_FULL))
                : delayed.values().stream()
                        .map(Delay::until)
                        .filter(Objects::nonNull)
                        .min(Comparator.naturalOrder());
        return new Look(delayed.values().stream().anyMatch(Delay::mayPass), wakeAt);
    }

    /** Notes that a job was refused because all of the user's servers together ran too many agents. */
    void machineWasFull() {
        machineWasFull = true;
    }

    /** Returns empty if the task has started. */
    private Optional<Delay> startOrDelay(TaskRecord task, TaskOrder order, Map<String, Job> underWay)
            throws IOException {
        try {
            Optional<String> obstacle = runners.obstacleTo(task);
            if (obstacle.isPresent()) {
                return Optional.of(new Delay(TaskState.QUEUED, obstacle.get(), null, false));
            }
            machineWasFull = machineWasFull && !runners.of(task).machineHasRoom();
            return machineWasFull || underWay.size() >= slots.getAsInt()
                    ? Optional.of(untilASlotIsFree(task))
                    : tryToStart(task, order, underWay);
        } catch (Refusal refusal) {
            return Optional.of(Delay.failure(refusal.getMessage()));
        }
    }

    private Optional<Delay> tryToStart(TaskRecord task, TaskOrder order, Map<String, Job> underWay) throws IOException {
        TaskRunner runner = runners.of(task);
        if (task.awaitsItsBranch()) {
            Outcome held = jobs.find(Objects.requireNonNull(task.workSoFar())).current();
            underWay.put(task.id(), runner.commit(held, Objects.requireNonNull(task.branch())));
            return Optional.empty();
        }
        Optional<String> elsewhere = copies.branchCheckedOutAround(task.directory())
                .filter(now -> task.checkedOut() != null && !now.equals(task.checkedOut()));
        if (elsewhere.isPresent()) {
            return Optional.of(new Delay(
                    TaskState.QUEUED,
                    "It was added on " + task.checkedOut() + ", and git now has " + elsewhere.get()
                            + " checked out. It starts when you switch back. `agent-bridge queue retry` with its id runs it here.",
                    null,
                    true));
        }
        PlanPauses pauses = new PlanPauses(store.read().pauses());
        List<Outcome> running = underWay.values().stream().map(Job::current).toList();
        Choice choice = runner.choose(
                task,
                order.foundationOf(task),
                brief -> pauses.obstacleTo(PlanPauses.Plan.of(brief), running, clock.instant()));
        pauseLoggedOutPlans(choice);
        if (choice.chosen().isEmpty()) {
            return Optional.of(delayOf(choice));
        }
        Admitted admitted = choice.chosen().get().admitted();
        Job job = runner.start(admitted, stored -> assign(task, admitted, stored));
        underWay.put(task.id(), job);
        if (store.read()
                .task(task.id())
                .filter(now -> !job.id().equals(now.jobId()))
                .isPresent()) {
            throw new IOException("the job of task " + task.id() + " could not be noted");
        }
        return Optional.empty();
    }

    /** Stores the task's new job before any of it runs, or else cancels it, as for a task that has just been removed. */
    private void assign(TaskRecord seen, Admitted admitted, Job job) {
        try {
            QueueRecord stored = store.change(queue -> queue.mapTasks(
                    task -> task.id().equals(seen.id()) && task.state().isInLine()
                            ? task.as(TaskState.RUNNING, null)
                                    .with()
                                    .jobId(job.id())
                                    .plan(admitted.brief().target().plan())
                                    .changedAt(clock.instant())
                                    .build()
                            : task));
            if (stored.task(seen.id())
                    .filter(task -> job.id().equals(task.jobId()))
                    .isEmpty()) {
                job.cancel();
            }
        } catch (IOException | Refusal e) {
            job.cancel();
        }
    }

    /** Asking a CLI about its login starts a process, so the answer has to last for a while. */
    private void pauseLoggedOutPlans(Choice choice) throws IOException {
        for (Candidate.PassedOver plan : choice.passedOver()) {
            if (plan.obstacle() instanceof Obstacle.LoggedOut out) {
                store.change(queue -> queue.withPauses(new PlanPauses(queue.pauses())
                        .afterFault(
                                new PlanPauses.Plan(out.account(), null),
                                /* ofLogin= */ true,
                                "It is not logged in. " + out.advice(),
                                clock.instant())
                        .all()));
            }
        }
    }

    private static Delay delayOf(Choice choice) {
        List<Candidate.PassedOver> forNow = new ArrayList<>(choice.passedOver());
        forNow.removeIf(plan -> !plan.obstacle().mayPass());
        if (forNow.isEmpty()) {
            return Delay.failure(choice.refusal("").getMessage());
        }
        return new Delay(
                forNow.stream().anyMatch(plan -> plan.obstacle().isLackOfRoom()) ? TaskState.WAITING : TaskState.QUEUED,
                ObstacleText.ofEach(forNow, LocalTimes::withDay),
                forNow.stream()
                        .flatMap(plan -> plan.obstacle().endsAt().stream())
                        .min(Comparator.naturalOrder())
                        .orElse(null),
                true);
    }

    /**
     * Returns the delay of a task that has no free slot. If it was waiting for a plan until a time that is still to
     * come, it keeps that reason.
     */
    private Delay untilASlotIsFree(TaskRecord task) {
        Instant until = task.resumesAt();
        return until != null && until.isAfter(clock.instant())
                ? new Delay(task.state(), task.reason(), until, true)
                : Delay.ITS_TURN;
    }

    /** A slip in the user's settings would fail every task in a second, so the tasks wait until it is mended. */
    private Optional<Delay> faultInSettings() {
        try {
            rulesFiles.user();
            int unused = slots.getAsInt();
            return Optional.empty();
        } catch (Refusal broken) {
            return Optional.of(new Delay(TaskState.QUEUED, broken.getMessage(), null, true));
        }
    }

    /**
     * Returns a key that is the same for tasks that would get the same answer from the chooser, so that it is asked
     * only once for them.
     */
    private static String routeOf(TaskRecord task, TaskOrder order) {
        return task.workSoFar() != null
                ? task.id()
                : task.route() + task.shell() + task.checkedOut() + order.foundationOf(task);
    }

    private void note(Map<TaskRecord, Delay> delayed) throws IOException {
        store.change(queue -> queue.mapTasks(task -> {
            Delay delay = delayed.get(task);
            if (delay == null) {
                return task;
            }
            if (delay.state() == TaskState.FAILED) {
                return task.as(TaskState.FAILED, delay.reason()).withChangedAt(clock.instant());
            }
            // A task whose branch is still to make stays as it is, or its agent would run again.
            return task.awaitsItsBranch()
                    ? task.withReason(delay.reason())
                    : task.as(delay.state(), delay.reason()).withResumesAt(delay.until());
        }));
    }
}
