package dev.agentbridge.workspace;

import static dev.agentbridge.testing.CursorStream.answers;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Receipts, undo and the write lock, as a client of the built jar sees them. */
class ChangesIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    /** The stand-in runs the line of its task that starts with {@code $}. */
    @BeforeEach
    void installAgent() {
        sandbox.cursor("eval \"$(sed -n 's/^\\$ //p' \"$CALL/stdin\")\"\n" + answers("I changed nothing."));
    }

    @Test
    void aWriteHasAReceiptAndAnotherServerCanUndoIt() {
        scene.sh("seq 3 > a; echo b > b; commit; echo mine >> a");
        Map<String, String> original = Scene.describe(sandbox.workspace());
        McpClient client = McpClient.start(sandbox);

        McpClient.Result idle = client.result(write(client, "true"));
        McpClient.Result write = client.result(write(client, "echo agent >> a; rm b", "verify", "tail -n 1 a; exit 3"));

        assertThat(idle.receipt()).contains("no files changed");
        assertThat(write.status()).isEqualTo("verify_failed");
        assertThat(write.receipt())
                .contains("exit code 3", "\n  agent\n", "modified a (+1 -0)", "deleted b (+0 -1)", "@@ a:5\n+agent\n");
        assertThat(client.call("job_result", "job_id", write.jobId(), "view", "diff")
                        .answer())
                .contains("+agent\n", "-b\n");
        assertThat(sandbox.workspace().resolve("b")).doesNotExist();

        McpClient other = McpClient.start(sandbox);
        assertThat(undo(other, write.jobId()).text()).contains("2 files");
        assertThat(undo(client, write.jobId()).text()).contains("already undone");
        assertThat(Scene.describe(sandbox.workspace())).isEqualTo(original);
        assertThat(Scene.describe(sandbox.state()).values()).allMatch(file -> file.startsWith("------", 3));
    }

    @Test
    void aJobThatIsCutOffInMidEditCanBeUndone() {
        scene.sh("seq 3 > a");
        Map<String, String> original = scene.files();
        String endless = "printf half > a; " + waitFor("never");
        McpClient client = McpClient.start(sandbox);

        McpClient.Result timedOut = client.result(write(client, endless, "timeout_seconds", 3));

        assertThat(timedOut.status()).isEqualTo("timed_out");
        assertThat(timedOut.receipt()).contains("modified a (+1 -3)");
        assertThat(undo(client, timedOut.jobId()).isError()).isFalse();
        assertThat(scene.files()).isEqualTo(original);

        write(client, endless);
        Waits.until(
                "the edit has begun",
                () -> Files.readString(sandbox.workspace().resolve("a")).equals("half"));
        client.peer().process().destroy();
        client.peer().process().onExit().join();

        JsonNode interrupted = sandbox.logRows().get(sandbox.logRows().size() - 1);
        assertThat(interrupted.path("status").asText()).isEqualTo("interrupted");
        Sandbox.Finished undone =
                sandbox.runJar("undo", interrupted.path("job_id").asText());
        assertThat(undone.exitCode()).as("%s", undone).isZero();
        assertThat(scene.files()).isEqualTo(original);
    }

    @Test
    void aSecondServersWriteWaitsUntilTheFirstServerDies() throws IOException {
        scene.sh("mkdir sub ../elsewhere; commit");
        McpClient first = McpClient.start(sandbox, withVariable("AGENT_BRIDGE_WAIT_SECONDS", "0"), "test-client");
        String holder = first.result(write(first, "echo first > a; " + waitFor("never")))
                .jobId();
        McpClient second = McpClient.start(sandbox);
        Waits.untilExists(sandbox.workspace().resolve("a"));

        int waiting = write(second, "echo second > b", "cwd", "sub");

        second.progress(holder);
        assertThat(second.call("ask_cursor", "task", "Look").status()).isEqualTo("ok");
        assertThat(second.result(write(second, "touch c", "cwd", "../elsewhere"))
                        .receipt())
                .contains("added c");
        assertThat(sandbox.workspace().resolve("sub/b")).doesNotExist();

        first.peer().process().destroyForcibly();

        assertThat(second.result(waiting).receipt()).contains("1 file changed", "added sub/b");
        assertThat(second.call("job_result", "job_id", holder, "view", "diff").answer())
                .contains("+first\n");
        McpClient.Result refused = undo(second, holder);
        assertThat(refused.isError()).isTrue();
        assertThat(refused.text()).contains("later edits", "name the paths");
        assertThat(sandbox.workspace().resolve("a")).hasContent("first");
        assertThat(second.call("job_control", "job_id", holder, "action", "undo", "paths", List.of("a"))
                        .answer())
                .contains("removed a")
                .doesNotContain("sub/b");
    }

    @Test
    void aKilledUndoCanBeRunAgain() throws IOException {
        for (int i = 0; i < 600; i++) {
            sandbox.write("file" + (1000 + i), "old\n");
        }
        Map<String, String> original = scene.files();
        McpClient client = McpClient.start(sandbox);
        String job = client.result(write(client, "for file in *; do echo edited > $file; done"))
                .jobId();
        Path firstRestored = sandbox.workspace().resolve("file1000");

        Process killed = sandbox.start(sandbox.jar("undo", job).redirectOutput(ProcessBuilder.Redirect.DISCARD));
        // No polling interval, or the undo would be over before the kill.
        while (killed.isAlive() && Files.size(firstRestored) != "old\n".length()) {
            Thread.onSpinWait();
        }
        killed.destroyForcibly().onExit().join();

        assertThat(firstRestored).hasContent("old");
        assertThat(undo(client, job).isError()).isFalse();
        assertThat(scene.files()).isEqualTo(original);
    }

    @Test
    @DisabledOnOs(value = OS.MAC, disabledReason = "APFS refuses a name that is not UTF-8")
    void aPatchLargerThanTheHeapAndNamesOutsideTheLocale() throws IOException {
        scene.sh("mkdir é; echo old | tee é/ü > \"$(printf 'bad\\377')\"");
        Map<String, String> original = scene.files();
        sandbox.set("LC_ALL", "C");
        List<String> smallHeap = List.of("-Xmx32m");
        McpClient client = McpClient.start(sandbox, sandbox.command(sandbox.jarCommand(smallHeap)), "test-client");

        McpClient.Result write = client.result(write(
                client, "rm -r */ bad*; for n in 1 2 3 4 5; do yes $(printf %099d $n) | head -n 90000 > big$n; done"));

        assertThat(write.receipt()).contains("7 files changed during the job (+450000 -2)", "deleted é/ü");
        assertThat(client.call("job_result", "job_id", write.jobId(), "view", "diff", "offset", 45_000_000)
                        .answer())
                .contains("0005\n+0000");
        Path patch = sandbox.root().resolve("patch");
        Process printer = sandbox.start(sandbox.command(sandbox.jarCommand(smallHeap, "jobs", write.jobId(), "--diff"))
                .redirectOutput(patch.toFile()));
        assertThat(printer.onExit().join().exitValue()).isZero();
        assertThat(Files.size(patch)).isGreaterThan(450_000L * 101);
        assertThat(undo(client, write.jobId()).isError()).isFalse();
        assertThat(scene.files()).isEqualTo(original);
    }

    private ProcessBuilder withVariable(String name, String value) {
        ProcessBuilder server = sandbox.jar();
        server.environment().put(name, value);
        return server;
    }

    private String waitFor(String gate) {
        return StandIn.waitFor(sandbox.root().resolve(gate));
    }

    private static int write(McpClient client, String script, Object... more) {
        Stream<Object> arguments = Stream.of("task", "Run this:\n$ " + script + "\n", "mode", "write");
        return client.send(
                "ask_cursor", Stream.concat(arguments, Stream.of(more)).toArray());
    }

    private static McpClient.Result undo(McpClient client, String job) {
        return client.call("job_control", "job_id", job, "action", "undo");
    }
}
