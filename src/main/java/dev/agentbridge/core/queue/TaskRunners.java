package dev.agentbridge.core.queue;

import dev.agentbridge.config.Environment;
import dev.agentbridge.store.QueueRecord;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.ShellRecord;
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
    /** A runner remembers what it has learned of the CLIs, so a few are worth keeping between jobs. */
    private static final int MOST_IDLE = 4;

    private final QueueStore store;
    private final TaskShells shells;
    private final Function<Environment, TaskRunner> maker;
    private final Map<String, TaskRunner> byShell = new HashMap<>();

    public TaskRunners(QueueStore store, TaskShells shells, Function<Environment, TaskRunner> maker) {
        this.store = store;
        this.shells = shells;
        this.maker = maker;
    }

    /** Returns why this worker can't run the task as it was added, if it can't. */
    Optional<String> obstacleTo(TaskRecord task) {
        List<String> missing =
                byShell.containsKey(task.shell()) ? List.of() : shells.missingFor(store.shell(task.shell()));
        return missing.isEmpty()
                ? Optional.empty()
                : Optional.of("It was added with " + Excerpts.listed(missing, "and")
                        + " set, and the worker was started without that value. Run `agent-bridge queue stop`, and then"
                        + " `agent-bridge queue start` where it is set. If it has changed, run `agent-bridge queue retry "
                        + task.id() + "` there too.");
    }

    TaskRunner of(TaskRecord task) {
        TaskRunner runner = byShell.get(task.shell());
        if (runner == null) {
            ShellRecord shell = store.shell(task.shell());
            runner = maker.apply(shells.restore(shell));
            byShell.put(task.shell(), runner);
        }
        return runner;
    }

    /** {@code busyTasks} are those with a job under way, which may have been removed from the queue since. */
    void closeUnused(QueueRecord queue, Set<String> busyTasks) {
        if (byShell.size() > MOST_IDLE
                && busyTasks.stream().allMatch(id -> queue.task(id).isPresent())) {
            Set<String> busy = queue.tasks().stream()
                    .filter(task -> busyTasks.contains(task.id()))
                    .map(TaskRecord::shell)
                    .collect(Collectors.toSet());
            List.copyOf(byShell.keySet()).stream()
                    .filter(shell -> !busy.contains(shell))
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
