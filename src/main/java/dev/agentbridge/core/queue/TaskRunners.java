package dev.agentbridge.core.queue;

import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Settings;
import dev.agentbridge.store.QueueRecord;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.text.Excerpts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Keeps a {@link TaskRunner} for each shell whose tasks the worker is dealing with. */
public final class TaskRunners implements AutoCloseable {

    private final QueueStore store;
    private final TaskShells shells;
    private final Function<Environment, TaskRunner> maker;
    private final Map<RestoredShell, TaskRunner> byShell = new HashMap<>();

    /** One stored shell can have other variables later, as when its temporary folder has been deleted. */
    private record RestoredShell(String name, Map<String, String> variables) {}

    public TaskRunners(QueueStore store, TaskShells shells, Function<Environment, TaskRunner> maker) {
        this.store = store;
        this.shells = shells;
        this.maker = maker;
    }

    /** Returns why this worker can't run the task as it was added, if it can't. */
    Optional<String> obstacleTo(TaskRecord task) {
        if (task.writes() && shells.isReadOnly()) {
            return Optional.of("The worker was started with " + Settings.READ_ONLY
                    + " set. Run `agent-bridge queue stop`, and then `agent-bridge queue start` where it is not.");
        }
        List<String> missing = shells.missingFor(store.shell(task.shell()));
        return missing.isEmpty()
                ? Optional.empty()
                : Optional.of("It was added with " + Excerpts.listed(missing, "and")
                        + " set, and the worker was started without that value. Run `agent-bridge queue stop`, and then"
                        + " `agent-bridge queue start` where it is set. If it has changed, run `agent-bridge queue retry "
                        + task.id() + "` there too.");
    }

    TaskRunner of(TaskRecord task) {
        Environment restored = shells.restore(store.shell(task.shell()));
        return byShell.computeIfAbsent(
                new RestoredShell(task.shell(), restored.variables()), shell -> maker.apply(restored));
    }

    /**
     * Closes the runners that have no job, since each holds memory and a watchdog process. {@code busyTasks} are those with
     * a job under way, which may have been removed from the queue since.
     */
    void closeUnused(QueueRecord queue, Set<String> busyTasks) {
        if (busyTasks.stream().allMatch(id -> queue.task(id).isPresent())) {
            Set<String> busy = queue.tasks().stream()
                    .filter(task -> busyTasks.contains(task.id()))
                    .map(TaskRecord::shell)
                    .collect(Collectors.toSet());
            List.copyOf(byShell.keySet()).stream()
                    .filter(shell -> !busy.contains(shell.name()))
                    .map(byShell::remove)
                    .forEach(TaskRunner::close);
        }
    }

    @Override
    public void close() {
        byShell.values().forEach(TaskRunner::close);
        byShell.clear();
    }
}
