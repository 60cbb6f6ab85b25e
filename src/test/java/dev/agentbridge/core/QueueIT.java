package dev.agentbridge.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class QueueIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void callsRunInTheOrderTheyCameAndTheirTimeStartsAtSpawn() {
        Path gate = sandbox.root().resolve("gate");
        StandIn cursor = sandbox.cursor(
                "[ $N -gt 8 ] && " + StandIn.waitFor(sandbox.root().resolve("never")) + StandIn.waitFor(gate)
                        + CursorStream.answers("done"));
        McpClient client = McpClient.start(sandbox.set("AGENT_BRIDGE_MAX_CONCURRENT", 1));
        List<String> tasks = IntStream.range(0, 8).mapToObj(i -> "task " + i).toList();

        List<Integer> calls = tasks.stream()
                .map(task ->
                        client.send("ask_cursor", "task", task, "mode", task.matches(".*[036]") ? "write" : "plan"))
                .toList();
        client.progress("waiting for a free slot");
        sandbox.write(gate, "");

        assertThat(calls)
                .allSatisfy(call -> assertThat(client.result(call).status()).isEqualTo("ok"));
        assertThat(cursor.calls())
                .extracting(call -> call.stdin().lines().findFirst().orElseThrow())
                .containsExactlyElementsOf(tasks);

        client.send("ask_cursor", "task", "hangs", "timeout_seconds", 1);
        String behind = client.call("ask_cursor", "task", "hangs too", "timeout_seconds", 1)
                .jobId();

        assertThat(sandbox.logRows())
                .filteredOn(row -> row.get("job_id").asText().equals(behind))
                .singleElement()
                .matches(row -> row.get("timed_out").asBoolean())
                .matches(
                        row -> row.get("duration_ms").asLong()
                                        - row.get("queue_ms").asLong()
                                >= 1000,
                        "had its whole second");
    }

    @Test
    void aFullQueueRefusesAndACancelledJobLeavesIt() {
        StandIn cursor = sandbox.cursor(StandIn.waitFor(sandbox.root().resolve("never")));
        McpClient client =
                McpClient.start(sandbox.set("AGENT_BRIDGE_MAX_CONCURRENT", 1).set("AGENT_BRIDGE_WAIT_SECONDS", 0));

        List<String> jobs =
                IntStream.range(0, 101).mapToObj(i -> client.send("ask_cursor", "task", "task " + i)).toList().stream()
                        .map(call -> client.result(call).jobId())
                        .toList();
        PolicyIT.assertRefused(client.call("ask_cursor", "task", "one more"), "100 waiting jobs");
        client.call("job_control", "job_id", jobs.get(50), "action", "cancel");

        Waits.until(
                "there is room",
                () -> client.call("ask_cursor", "task", "one more").status().equals("running"));
        assertThat(client.call("job_result", "job_id", jobs.get(50)).status()).isEqualTo("cancelled");
        assertThat(cursor.call(1).stdin()).isEqualTo("task 0");
        assertThat(cursor.calls()).hasSize(1);
    }

    @Test
    void theMachineWideLimitCountsOtherServersAgents() {
        Path gate = sandbox.root().resolve("gate");
        StandIn cursor = sandbox.cursor(StandIn.waitFor(gate) + CursorStream.answers("done"));
        McpClient first = McpClient.start(sandbox.set("AGENT_BRIDGE_MAX_AGENTS", 1));
        McpClient second = McpClient.start(sandbox);
        int running = first.send("ask_cursor", "task", "a");
        cursor.call(1);

        PolicyIT.assertRefused(second.call("ask_cursor", "task", "b"), "AGENT_BRIDGE_MAX_AGENTS");

        sandbox.write(gate, "");
        first.result(running);
        assertThat(second.call("ask_cursor", "task", "b").status()).isEqualTo("ok");
    }
}
