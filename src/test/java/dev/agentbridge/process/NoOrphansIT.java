package dev.agentbridge.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@EnabledOnOs(OS.LINUX)
class NoOrphansIT {
    private static final String WORKER = """
            sh -c 'echo $$ > "$1"; while [ -e "$1" ]; do sleep 0.1; done' worker-server "$CALL/worker" &
            until [ -s "$CALL/worker" ]; do sleep 0.01; done
            """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @EnumSource(names = {"LINUX", "MACOS"})
    void aTimeoutACancelAndTheEndOfStdinLeaveNothing(Systems system) throws IOException {
        McpClient client = system.client(sandbox);

        // On a busy machine, a second may not be enough to start the whole family.
        Family timedOut;
        int seconds = 1;
        do {
            timedOut = hangingAgent(system);
            assertThat(client.call("ask_cursor", "task", "hang", "timeout_seconds", seconds++)
                            .status())
                    .isEqualTo("timed_out");
        } while (!timedOut.hasStarted());
        assertThat(timedOut.alive()).isEmpty();

        Family cancelled = hangingAgent(system);
        int request = client.send("ask_cursor", "task", "hang until cancelled");
        cancelled.awaitStart();
        client.cancel(request);
        cancelled.awaitEnd();

        Family abandoned = hangingAgent(system);
        client.send("ask_cursor", "task", "hang until the client leaves");
        abandoned.awaitStart();
        List<ProcessHandle> everything = client.peer().process().descendants().toList();
        client.peer().closeStdin();
        abandoned.awaitEnd();
        Waits.untilGone(client.peer().process().pid());
        everything.forEach(process -> Waits.untilGone(process.pid()));
    }

    @ParameterizedTest
    @CsvSource({"INT,LINUX", "TERM,LINUX", "TERM,MACOS"})
    void aSignalToTheServerLeavesNothing(String signal, Systems system) throws IOException {
        // A build that runs in the background hands down an ignored SIGINT, which a JVM would go on ignoring.
        assumeTrue(run("env", "--default-signal=INT", "true") == 0, "env can reset a signal");
        ProcessBuilder server = system.server(sandbox);
        server.command().addAll(0, List.of("env", "--default-signal=INT"));
        Family family = hangingAgent(system);
        McpClient client = McpClient.start(sandbox, server, "test-client");
        client.send("ask_cursor", "task", "hang");
        family.awaitStart();
        long pid = client.peer().process().pid();

        run("sh", "-c", "kill -s " + signal + " " + pid);

        Waits.untilGone(pid);
        assertThat(family.alive()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"LINUX", "MACOS"})
    void killingTheServerWithItsWholeGroupLeavesOnlyAFinishedRunsWorker(Systems system) throws IOException {
        sandbox.set("PATH", sandbox.bin());
        StandIn cursor = agent(WORKER + CursorStream.answers("done"));
        McpClient client = system.client(sandbox);
        assertThat(client.call("ask_cursor", "task", "finish").status()).isEqualTo("ok");
        List<Family> families = new ArrayList<>();
        for (String task : List.of("hang", "hang as well")) {
            Family family = hangingAgent(system);
            client.send("ask_cursor", "task", task);
            family.awaitStart();
            families.add(family);
        }
        ProcessHandle server = client.peer().process().toHandle();
        List<ProcessHandle> everything = server.descendants().toList();

        everything.stream()
                .filter(process -> groupOf(process).equals(groupOf(server)))
                .forEach(ProcessHandle::destroyForcibly);
        server.destroyForcibly();

        families.forEach(Family::awaitEnd);
        everything.forEach(process -> Waits.untilGone(process.pid()));
        assertThat(Waits.isRunning(worker(cursor.call(1)))).isTrue();
    }

    @ParameterizedTest
    @EnumSource(names = {"LINUX", "MACOS"})
    void theAnswerArrivesWhenTheCliLingersOrAChildHoldsItsStdout(Systems system) throws IOException {
        McpClient client = system.client(sandbox);
        int call = 0;
        for (String ending : List.of("sleep 120", "exit 0")) {
            // A Mac can't trace what has cleared its variables and left the group, once its parent has exited.
            Family family = system == Systems.MACOS
                    ? new Family(sandbox, List.of("agent", "deaf", "own-session", "orphan", "daemon"))
                    : Family.widest(sandbox);
            StandIn cursor = agent(WORKER + family.script() + CursorStream.answers("done") + ending);

            McpClient.Result result = client.call("ask_cursor", "task", ending);

            assertThat(result.status()).isEqualTo("ok");
            assertThat(result.answer()).isEqualTo("done");
            assertThat(family.alive()).isEmpty();
            assertThat(Waits.isRunning(worker(cursor.call(++call)))).isTrue();
        }
    }

    @Test
    void aSubcommandThatReadsStdinToItsEndDoesNotHang() {
        agent("echo 'composer-2 - Composer 2'");

        assertThat(McpClient.start(sandbox).call("list_cursor_models").answer()).contains("composer-2");
    }

    private Family hangingAgent(Systems system) throws IOException {
        Family family = system.family(sandbox);
        agent(StandIn.print(CursorStream.init()) + family.script() + "wait");
        return family;
    }

    /** The stand-in sets its own PATH, so that the server's can be bare. */
    private StandIn agent(String script) {
        StandIn standIn = sandbox.standIn("stand-in", script);
        Path wrapper = sandbox.write(
                sandbox.bin().resolve("cursor-agent"),
                "#!/bin/sh\nPATH=/usr/bin:/bin exec " + StandIn.quote(standIn.executable()) + " \"$@\"\n");
        assertThat(wrapper.toFile().setExecutable(true)).isTrue();
        return standIn;
    }

    private static long worker(StandIn.Call call) {
        return Long.parseLong(call.read("worker").strip());
    }

    private static String groupOf(ProcessHandle process) {
        return ProcTable.read(process.pid() + "/stat").replaceFirst("(?s).*\\) \\S+ \\S+ (\\S+) .*", "$1");
    }

    private int run(String... command) {
        return sandbox.run(sandbox.command(List.of(command)), "").exitCode();
    }
}
