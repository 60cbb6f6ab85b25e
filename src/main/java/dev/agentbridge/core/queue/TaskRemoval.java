package dev.agentbridge.core.queue;

import dev.agentbridge.model.TaskState;
import dev.agentbridge.store.QueueRecord;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.workspace.copy.Copies;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;

/** Takes tasks out of the queue. It discards no result: one that is still held then expires like any other. */
public final class TaskRemoval {
    private final QueueStore store;
    private final Copies copies;

    public TaskRemoval(QueueStore store, Copies copies) {
        this.store = store;
        this.copies = copies;
    }

    /** Forgets the writes that ended before this time, and whose results have landed, been discarded or gone to a branch. */
    public void prune(Instant olderThan) throws IOException {
        if (!store.read().tasks().isEmpty()) {
            remove((task, order) ->
                    task.changedAt().isBefore(olderThan) && order.isSettled(task) && !order.isStillNeeded(task));
        }
    }

    /** Removes the chosen tasks, and returns them as they stood. */
    List<QueueState.Entry> remove(BiPredicate<TaskRecord, TaskOrder> chosen) throws IOException {
        List<QueueState.Entry> entries = new ArrayList<>();
        store.change(queue -> {
            TaskOrder order = new TaskOrder(queue, copies);
            List<TaskRecord> removed = order.tasks().stream()
                    .filter(task -> chosen.test(task, order))
                    .toList();
            for (TaskRecord task : removed) {
                entries.add(new QueueState.Entry(task, order.fateOf(task).orElse(null)));
                if (task.workSoFar() != null
                        && order.fateOf(task).isPresent()
                        && copies.standingOf(task.workSoFar()).canApply()) {
                    copies.resultOf(task.workSoFar()).renew();
                }
            }
            return without(removed, queue, order);
        });
        store.removeUnusedFiles();
        return entries;
    }

    /** A task that comes after a finished one keeps hold of that one's job, so that it can still start from it. */
    private static QueueRecord without(List<TaskRecord> removed, QueueRecord queue, TaskOrder order) {
        Set<String> gone = removed.stream().map(TaskRecord::id).collect(Collectors.toSet());
        Set<String> usable = removed.stream()
                .filter(task -> task.state() == TaskState.DONE && !order.hasLostItsResult(task))
                .map(TaskRecord::id)
                .collect(Collectors.toSet());
        return queue.withTasks(queue.tasks().stream()
                .filter(task -> !gone.contains(task.id()))
                .map(task -> usable.contains(task.after()) ? task.withAfterJob(order.foundationOf(task)) : task)
                .toList());
    }
}
