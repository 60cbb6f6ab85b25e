package dev.agentbridge.process;

import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The real Claude Code runs each command in a session of its own, and loses track of what a command leaves running. */
@EnabledOnOs(OS.LINUX)
class NoOrphansInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @EnumSource(names = {"LINUX", "MACOS"})
    void killingTheServerEndsClaudeCodeAndWhatItsCommandsStarted(Systems system) throws IOException {
        // A Mac can't trace what has cleared its variables and lost its shell, which here has a group of its own.
        Family earlier = system == Systems.MACOS
                ? new Family(sandbox, List.of("agent", "child", "daemon"))
                : Family.widest(sandbox);
        Family current = system == Systems.MACOS
                ? new Family(sandbox, List.of("agent", "deaf", "bare-session"))
                : Family.widest(sandbox);
        sandbox.write("earlier.sh", earlier.script());
        sandbox.write("current.sh", current.script() + "wait");
        MockApi.start(
                sandbox,
                uses("Bash", "command", "sh earlier.sh > /dev/null 2>&1"),
                uses("Bash", "command", "sh current.sh"));
        McpClient client = system.client(sandbox);
        client.send("ask_claude", "task", "Run both scripts", "mode", "write");
        current.awaitStart();
        assertThat(earlier.alive()).contains("daemon");
        List<ProcessHandle> everything = client.peer().process().descendants().toList();

        client.peer().process().toHandle().destroyForcibly();

        earlier.awaitEnd();
        current.awaitEnd();
        everything.forEach(process -> Waits.untilGone(process.pid()));
    }

    @ParameterizedTest
    @EnumSource(names = {"LINUX", "MACOS"})
    void aServerThatClaudeCodeStartsInTheBackgroundEndsWithTheJob(Systems system) throws IOException {
        MockApi.start(
                sandbox, uses("Bash", "command", "nohup sleep 120 > /dev/null 2>&1 & echo $! > pid"), says("Started."));

        McpClient.Result result = system.client(sandbox).call("ask_claude", "task", "Start it", "mode", "write");

        assertThat(result.answer()).isEqualTo("Started.");
        long pid = Long.parseLong(
                Files.readString(sandbox.workspace().resolve("pid")).strip());
        assertThat(Waits.isRunning(pid)).isFalse();
    }
}
