package dev.agentbridge.core.queue;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.store.PauseRecord;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.text.Excerpts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How the queue stands, for a report.
 *
 * @param workerPid null if no worker is running
 * @param stalled how many tasks would go on if a worker were running, and so is 0 if one is
 * @param workersFault what went wrong in the worker's last step, if anything did
 * @param faults the plans that are paused for a fault, while some task is still to run
 */
public record QueueState(
        List<Entry> tasks,
        @Nullable Long workerPid,
        int stalled,
        @Nullable String workersFault,
        List<PauseRecord> faults) {

    /**
     * One task as it stands.
     *
     * @param fate where its changes are; null if it has made none
     */
    public record Entry(TaskRecord task, Changes.@Nullable Standing fate) {}

    public boolean isPaused() {
        return stalled > 0;
    }

    /** Counts the tasks in each state, unless the queue is paused or empty. */
    Optional<String> inShort() {
        Map<TaskState, Long> counts = tasks.stream()
                .collect(Collectors.groupingBy(entry -> entry.task().state(), TreeMap::new, Collectors.counting()));
        String states = counts.entrySet().stream()
                .map(count -> count.getValue() + " " + count.getKey().wireName().replace('_', ' '))
                .collect(Collectors.joining(", "));
        String stuck = faults.stream()
                .map(pause -> " " + pause.plan() + " is paused.")
                .distinct()
                .collect(Collectors.joining());
        return pausedNotice("agent-bridge")
                .or(() -> Optional.of("The queue has " + states + "." + stuck + " To see it: agent-bridge queue")
                        .filter(line -> !tasks.isEmpty()));
    }

    /** Says that the queue is paused, if it is. {@code program} is what the reader's commands start with. */
    public Optional<String> pausedNotice(String program) {
        return isPaused()
                ? Optional.of("The queue is paused with " + Excerpts.count(stalled, "task") + " to run. To go on: "
                        + program + " queue start")
                : Optional.empty();
    }
}
