package dev.agentbridge.cli.setup.selftest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SelfTestIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void passesWithNothingButJavaAndLeavesNothingBehind() {
        sandbox.set("PATH", sandbox.bin());

        Sandbox.Finished selfTest = sandbox.runJar("--self-test");

        assertThat(selfTest.stdout())
                .containsPattern("ok +delegation +\\[stand-in agent] .*Say hello")
                .containsPattern("ok +depth guard .*second hop")
                .containsPattern("ok +timeout +timed_out")
                .containsPattern("ok +log row +\\{\"timestamp\"")
                .containsPattern("cursor +not installed")
                .containsPattern("claude +not installed");
        assertThat(selfTest.exitCode()).isZero();
        assertThat(sandbox.logRows()).isEmpty();
        assertThat(sandbox.temp()).isEmptyDirectory();
    }

    @Test
    void aSignalLeavesNothingBehindAndNoVerdict() throws IOException {
        Process selfTest = sandbox.start(sandbox.jar("--self-test"));
        Waits.until(
                "its server has started",
                () -> selfTest.children()
                        .anyMatch(child -> child.info().commandLine().orElse("").endsWith("dev.agentbridge.Main")));

        selfTest.toHandle().destroy();

        assertThat(selfTest.getInputStream().readAllBytes()).asString().doesNotContain("FAIL", "Real CLIs");
        selfTest.onExit().join();
        assertThat(sandbox.temp()).isEmptyDirectory();
    }

    @Test
    void liveAsksEachCliOneQuestionAndFailsWhenOneCannotAnswer() {
        StandIn cursor = sandbox.cursor(CursorStream.hitsLimit());
        StandIn claude = sandbox.claude(ClaudeStream.answers("42"));

        Sandbox.Finished selfTest = sandbox.runJar("--self-test", "--live");

        assertThat(selfTest.stdout())
                .containsPattern("FAIL +cursor live +usage_limit")
                .containsPattern("ok +claude live +17 \\+ 25 = 42");
        assertThat(selfTest.exitCode()).isOne();
        assertThat(List.of(cursor, claude))
                .allSatisfy(cli -> assertThat(cli.calls())
                        .filteredOn(call -> call.stdin().contains("17 + 25"))
                        .hasSize(1));
    }
}
