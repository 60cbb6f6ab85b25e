package dev.agentbridge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AskCommandIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void ctrlCCancelsAndLeavesNothingRunning() throws InterruptedException {
        assumeTrue(shell("kill -s INT $$").exitCode() != 0, "this test run inherited an ignored SIGINT");
        StandIn cursor = sandbox.cursor(
                "sleep 300 &\necho $! > \"$CALL/child.tmp\"; mv \"$CALL/child.tmp\" \"$CALL/child\"\nwait");
        Process ask = sandbox.start(sandbox.jar("ask", "cursor", "Wait."));
        StandIn.Call call = cursor.call(1);
        Waits.untilExists(call.directory().resolve("child"));

        shell("kill -s INT " + ask.pid());

        assertThat(ask.waitFor()).isOne();
        assertThat(sandbox.logRows())
                .singleElement()
                .satisfies(row -> assertThat(row.get("status").asText()).isEqualTo("cancelled"));
        Waits.untilGone(call.pid());
        Waits.untilGone(Long.parseLong(call.read("child").strip()));
    }

    @Test
    void namesTheFixWhenTheLocaleGarblesAnArgument() {
        assumeTrue(System.getProperty("os.name").equals("Linux"), "elsewhere Java ignores the locale here");
        StandIn cursor = sandbox.cursor(CursorStream.answers("Done."));
        sandbox.set("LC_ALL", "C");

        Finished ask = sandbox.runJar("ask", "cursor", "Rename café.");

        assertThat(ask.exitCode()).isOne();
        assertThat(ask.stderr()).contains("LC_ALL=C.UTF-8");
        assertThat(cursor.calls()).isEmpty();
    }

    private Finished shell(String script) {
        return sandbox.run(sandbox.command(List.of("/bin/sh", "-c", script)), "");
    }

    @ParameterizedTest
    @CsvSource({"windows-1250, Přejmenuj třídu Účet", "UTF-16LE, a.c b.c"})
    void aTaskInAnotherEncodingIsRefusedRatherThanGarbled(Charset charset, String task) throws Exception {
        StandIn cursor = sandbox.cursor(CursorStream.answers("Done."));
        Path file = Files.writeString(sandbox.root().resolve("task"), task, charset);

        Process ask = sandbox.start(sandbox.jar("ask", "cursor", "-").redirectInput(file.toFile()));

        assertThat(new String(ask.getErrorStream().readAllBytes(), UTF_8)).contains("not UTF-8 text", "iconv");
        assertThat(ask.waitFor()).isOne();
        assertThat(cursor.calls()).isEmpty();
    }
}
