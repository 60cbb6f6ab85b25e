package dev.agentbridge.cli.setup.selftest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.linesOf;

import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SelfTestIT {
    /** Starts what Cursor keeps for its next run, which any other job would leave running. */
    private static final String WORKER = "sh -c 'sleep 600; :' worker-server > /dev/null 2>&1 & echo $! >> ~/workers; ";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void passesWithNothingButJavaAndLeavesNothingBehind() {
        sandbox.set("PATH", sandbox.bin());

        Sandbox.Finished selfTest = sandbox.runJar("--self-test");

        assertThat(selfTest.stdout())
                .containsPattern("ok +delegation +\\[stand-in agent] .*Say hello")
                .containsPattern("ok +depth guard .*second hop")
                .containsPattern("ok +timeout +a job ")
                .containsPattern("ok +log +each of the 4 calls")
                .doesNotContain("{")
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
    void liveWarnsFirstAndFailsWhenACliCannotAnswer() {
        sandbox.cursor(ActingCursor.script("", WORKER));
        sandbox.claude(ClaudeStream.answers("41"));

        Sandbox.Finished selfTest = sandbox.runJar("--self-test", "--live");

        assertThat(selfTest.stdout())
                .containsSubsequence("spends a little quota", "no private data", "Self-test failed")
                .containsPattern("ok +read-only ")
                .containsPattern("FAIL +question ");
        assertThat(selfTest.exitCode()).isOne();
        assertThat(workers()).hasSize(4).noneMatch(SelfTestIT::isAlive);
    }

    @Test
    void aSignalDuringALiveTaskLeavesNoFileOrProcess() throws IOException {
        Path working = sandbox.root().resolve("working");
        sandbox.cursor(ActingCursor.script(
                "", WORKER + "echo $$ >> ~/workers; : > " + StandIn.quote(working) + "; sleep 600"));
        Process selfTest = sandbox.start(sandbox.jar("--self-test", "--live"));
        Waits.untilExists(working);

        selfTest.toHandle().destroy();

        assertThat(selfTest.getInputStream().readAllBytes()).asString().doesNotContain("FAIL", "Self-test passed");
        selfTest.onExit().join();
        assertThat(workers()).hasSize(2).noneMatch(SelfTestIT::isAlive);
        assertThat(sandbox.temp()).isEmptyDirectory();
    }

    private List<String> workers() {
        return linesOf(sandbox.home().resolve("workers"));
    }

    /** A process that has ended has no command, even while it waits to be reaped. */
    private static boolean isAlive(String pid) {
        return ProcessHandle.of(Long.parseLong(pid))
                .flatMap(process -> process.info().command())
                .isPresent();
    }
}
