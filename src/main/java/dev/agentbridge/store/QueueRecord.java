package dev.agentbridge.store;

import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The whole queue. It is one file, so that a list of tasks is added whole or not at all.
 *
 * @param lastNumber the number in the newest task's id. No number is ever used twice
 * @param tasks in the order in which they were added
 */
@RecordBuilder
public record QueueRecord(Integer format, int lastNumber, List<TaskRecord> tasks, List<PauseRecord> pauses)
        implements QueueRecordBuilder.With {

    static final QueueRecord EMPTY = new QueueRecord(RecordFiles.FORMAT, 0, List.of(), List.of());

    public Optional<TaskRecord> task(String id) {
        return tasks.stream().filter(task -> task.id().equals(id)).findFirst();
    }

    public static Refusal noSuchTask(String id) {
        return new Refusal("There is no task \"" + Excerpts.oneLine(id, 60)
                + "\" in the queue. `agent-bridge queue` lists the tasks, with ids such as q1.");
    }

    public QueueRecord mapTasks(UnaryOperator<TaskRecord> change) {
        return withTasks(tasks.stream().map(change).toList());
    }

    /** Replaces the task that has this one's id, if that is still in the queue. */
    public QueueRecord withTask(TaskRecord changed) {
        return mapTasks(task -> task.id().equals(changed.id()) ? changed : task);
    }
}
