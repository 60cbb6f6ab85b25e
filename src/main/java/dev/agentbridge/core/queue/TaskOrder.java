package dev.agentbridge.core.queue;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.store.QueueRecord;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.workspace.copy.Copies;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The tasks as they stand at one moment, given the tasks that they come after and what a person has done with their
 * results. That a task is skipped is worked out here and never stored, so it is back in line as soon as the task before
 * it is tried again.
 */
final class TaskOrder {
    private final Copies copies;
    private final Map<String, TaskRecord> byId = new LinkedHashMap<>();
    /** For each task, all that are linked to it by {@code after}, and itself. */
    private final Map<String, List<TaskRecord>> chains = new HashMap<>();

    private final Map<String, Changes.Standing> fates = new HashMap<>();

    TaskOrder(QueueRecord queue, Copies copies) {
        this.copies = copies;
        // A task can only name an earlier one, so one pass settles every chain.
        for (TaskRecord stored : queue.tasks()) {
            TaskRecord task = asItStands(stored);
            byId.put(task.id(), task);
            List<TaskRecord> chain = chains.computeIfAbsent(
                    Objects.requireNonNullElse(task.after(), task.id()), first -> new ArrayList<>());
            chain.add(task);
            chains.put(task.id(), chain);
        }
    }

    List<TaskRecord> tasks() {
        return List.copyOf(byId.values());
    }

    Optional<TaskRecord> task(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    TaskRecord named(String id) {
        return task(id).orElseThrow(() -> QueueRecord.noSuchTask(id));
    }

    /** True if the worker can go on with this task, now or once a plan has room. */
    boolean isReady(TaskRecord task) {
        return task.state() == TaskState.RUNNING
                || (task.state().isInLine() && awaited(task).isEmpty());
    }

    /** Returns the task that has to be done before this one can begin. */
    private Optional<TaskRecord> awaited(TaskRecord task) {
        return before(task).filter(earlier -> task.workSoFar() == null && earlier.state() != TaskState.DONE);
    }

    /** Returns the job whose result this task starts from, if it has one by now. */
    @Nullable
    String foundationOf(TaskRecord task) {
        return before(task).map(TaskRecord::workSoFar).orElse(task.afterJob());
    }

    /** Returns where the task's changes are now, or empty if it has made none. */
    Optional<Changes.Standing> fateOf(TaskRecord task) {
        TaskRecord.SummaryRecord summary = task.summary();
        return task.workSoFar() == null || summary == null || summary.files() == 0 || !task.writes()
                ? Optional.empty()
                : Optional.of(fates.computeIfAbsent(task.workSoFar(), copies::fateOf));
    }

    /** True if the task has ended, and its changes have landed, been discarded or gone to a branch. */
    boolean isSettled(TaskRecord task) {
        return task.state().hasEnded()
                && fateOf(task).filter(fate -> !fate.canApply()).isPresent();
    }

    /** True if the task's changes were discarded or undone, or can't be read. */
    boolean hasLostItsResult(TaskRecord task) {
        return fateOf(task).flatMap(TaskOrder::whyItIsGone).isPresent();
    }

    /** True if a write of the same chain has yet to land. How that one merges depends on what became of the others. */
    boolean isStillNeeded(TaskRecord task) {
        return chains.getOrDefault(task.id(), List.of()).stream()
                .anyMatch(other -> other.writes() && !isSettled(other) && other.state() != TaskState.SKIPPED);
    }

    private Optional<TaskRecord> before(TaskRecord task) {
        return Optional.ofNullable(task.after()).map(byId::get);
    }

    private TaskRecord asItStands(TaskRecord task) {
        if (task.state() == TaskState.NEEDS_YOU && task.stuckOnBranch()) {
            // The work was done, and only its branch could not be made. A person may have seen to that since.
            return isSettled(task) ? task.as(TaskState.DONE, null) : task;
        }
        if (task.after() == null || task.workSoFar() != null || !task.state().isInLine()) {
            return task;
        }
        return whyItCantFollow(task)
                .map(why -> task.as(TaskState.SKIPPED, "It comes after " + task.after() + ", " + why + "."))
                .orElse(awaited(task).isPresent() ? task.as(TaskState.QUEUED, null) : task);
    }

    private Optional<String> whyItCantFollow(TaskRecord task) {
        TaskRecord earlier = before(task).orElse(null);
        if (earlier == null) {
            return task.afterJob() == null ? Optional.of("which was removed") : Optional.empty();
        }
        return switch (earlier.state()) {
            case FAILED -> Optional.of("which failed");
            case SKIPPED -> Optional.of("which was skipped");
            case DONE -> fateOf(earlier).flatMap(TaskOrder::whyItIsGone);
            default -> Optional.empty();
        };
    }

    static Optional<String> whyItIsGone(Changes.Standing fate) {
        return switch (fate) {
            case DISCARDED -> Optional.of("whose result was discarded");
            case UNDONE, PARTLY_UNDONE -> Optional.of("whose result was undone");
            case EXPIRED, UNKNOWN -> Optional.of("whose result can't be read");
            case MADE, HELD, PARTLY_LANDED, ON_BRANCH -> Optional.empty();
        };
    }
}
