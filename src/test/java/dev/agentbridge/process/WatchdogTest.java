package dev.agentbridge.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

@EnabledOnOs(OS.LINUX)
class WatchdogTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void killsTheGroupsItselfWhenJavaCannotStart() throws Exception {
        try (ProcessRunner runner = new ProcessRunner(sandbox.environment())) {
            Root over = startGroup(runner);
            Root running = startGroup(runner);
            Watchdog watchdog = watchdogWithoutJava();
            watchdog.watch(over);
            watchdog.watch(Root.planned(ProcessTable.detect()));
            watchdog.watch(running);
            watchdog.forget(over);
            Process process = watchdog.process().orElseThrow();

            // This is all that the watchdog sees of a server's death.
            process.getOutputStream().close();

            process.waitFor();
            Waits.untilGone(running.pid());
            assertThat(Waits.isRunning(over.pid())).isTrue();
        }
    }

    @Test
    void isReplacedWhenKilledAndLeavesWhenRetired() throws Exception {
        Watchdog watchdog = watchdogWithoutJava();
        Root root = Root.planned(ProcessTable.detect());
        watchdog.watch(root);
        watchdog.process().orElseThrow().destroyForcibly().waitFor();

        watchdog.watch(root);
        watchdog.retire();

        Process second = watchdog.process().orElseThrow();
        assertThat(second.isAlive()).isTrue();
        watchdog.forget(root);
        Waits.untilGone(second.pid());
    }

    private Root startGroup(ProcessRunner runner) throws IOException {
        Scripts output = new Scripts();
        runner.start(Scripts.sh(sandbox, "echo $$; exec sleep 120"), output, Scripts.SPARING_WORKERS);
        Waits.until("it prints its pid", () -> !output.lines.isEmpty());
        long pid = Long.parseLong(output.lines.get(0));
        ProcessTable table = ProcessTable.detect();
        return Root.planned(table).startedAs(pid, table.startOf(pid), true);
    }

    private Watchdog watchdogWithoutJava() {
        return new Watchdog(
                Platform.detect(sandbox.environment()).newGroup(),
                List.of(sandbox.bin().resolve("missing-java").toString()));
    }
}
