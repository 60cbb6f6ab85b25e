package dev.agentbridge.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

@EnabledOnOs(OS.LINUX)
class LastForkTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aProgramThatForksAndExitsDuringALookLeavesNoChild() throws IOException {
        ProcessTable real = ProcessTable.detect();
        Root planned = Root.planned(real);
        Path gate = sandbox.root().resolve("gate");
        Process program = sandbox.start(sandbox.command(List.of(
                "setsid",
                "sh",
                "-c",
                "echo ready; until [ -e \"$0\" ]; do :; done; sleep 120 & echo $! > child",
                gate.toString())));
        assertThat(program.inputReader(UTF_8).readLine()).isEqualTo("ready");
        // This is the real table, as if the machine were so busy that the program finishes right after each listing.
        ProcessTable slow = new ProcessTable() {
            @Override
            public List<Row> candidates(Root root) {
                List<Row> rows = real.candidates(root);
                sandbox.write(gate, "");
                program.onExit().join();
                return rows;
            }

            @Override
            public long startOf(long pid) {
                return real.startOf(pid);
            }
        };

        new ProcessTree(slow, planned.startedAs(program.pid(), real.startOf(program.pid()), true))
                .end(() -> Duration.ZERO);

        long child = Long.parseLong(
                Files.readString(sandbox.workspace().resolve("child")).strip());
        boolean survived = Waits.isRunning(child);
        ProcessHandle.of(child).ifPresent(ProcessHandle::destroyForcibly);
        assertThat(survived).as("the child survived").isFalse();
    }
}
