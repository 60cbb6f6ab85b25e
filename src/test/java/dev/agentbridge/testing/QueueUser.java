package dev.agentbridge.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.TaskRecord;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.Stream;

/** Uses the queue through the jar. It waits by reading what is stored, since starting the jar for each look is slow. */
public record QueueUser(Sandbox sandbox) implements AutoCloseable {

    /** Runs a command of the queue that must succeed, and returns what it printed. */
    public String run(String... arguments) {
        Sandbox.Finished command = sandbox.runJar(
                Stream.concat(Stream.of("queue"), Stream.of(arguments)).toArray(String[]::new));
        assertThat(command.exitCode()).as("%s", command).isZero();
        return command.stdout();
    }

    public JsonNode report() {
        return Jsons.parse(run("--json"));
    }

    public TaskRecord await(String id, TaskState state) {
        try {
            Waits.until(id + " is " + state, () -> task(id).state() == state);
        } catch (RuntimeException e) {
            throw new AssertionError(run(), e);
        }
        return task(id);
    }

    public TaskRecord task(String id) {
        return store().read().task(id).orElseThrow();
    }

    public Optional<Long> worker() throws IOException {
        return store().worker().map(QueueStore.WorkerRecord::pid);
    }

    public void awaitNoWorker() {
        Waits.until("the worker has gone", () -> worker().isEmpty());
    }

    /** The worker is no child of the test's, so the sandbox would not end it. */
    @Override
    public void close() throws IOException {
        worker().ifPresent(pid -> {
            ProcessHandle.of(pid).ifPresent(ProcessHandle::destroy);
            Waits.untilGone(pid);
        });
    }

    private QueueStore store() {
        return new QueueStore(sandbox.state());
    }
}
