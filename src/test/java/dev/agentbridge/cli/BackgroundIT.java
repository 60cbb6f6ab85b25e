package dev.agentbridge.cli;

import static dev.agentbridge.testing.CursorStream.finishes;
import static dev.agentbridge.testing.CursorStream.init;
import static dev.agentbridge.testing.CursorStream.toolStarted;
import static dev.agentbridge.testing.StandIn.print;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.BufferedReader;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BackgroundIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private StandIn cursor;

    /** It ends by itself when the sandbox goes, and its worker with it. */
    @BeforeEach
    void installAgent() {
        cursor = sandbox.cursor("echo $PPID > \"$CALL/worker\"; echo half > a\n"
                + print(init(), toolStarted("1", "shellToolCall", Jsons.object("command", "make all")))
                + StandIn.waitFor(sandbox.root().resolve("gate")) + "echo whole > a\n" + finishes("Built."));
    }

    @Test
    void aJobOutlivesItsShellIsFollowedFromAnotherAndUndoes() throws Exception {
        String ask = sandbox
                .jarCommand(List.of(), "ask", "cursor", "--write", "--background", "--stdin", "Build it, naïvely")
                .stream()
                .map(StandIn::quote)
                .collect(Collectors.joining(" "));
        // The shell's last act is what a closing terminal does to its session.
        String id = sandbox.run(sandbox.command(List.of("setsid", "-w", "sh", "-c", ask + "; kill -HUP 0")), "the log")
                .stdout();
        assertThat(id).matches("[0-9a-z-]+\n");
        assertThat(cursor.call(1).stdin()).containsSubsequence("Build it, naïvely", "the log");
        Process follower = sandbox.start(sandbox.jar("jobs", id.strip(), "--follow"));
        BufferedReader steps = follower.errorReader(UTF_8);
        assertThat(steps.lines().filter(line -> line.startsWith("> ")).findFirst())
                .contains("> Shell make all");

        assertThat(sandbox.runJar("jobs", "last", "--diff").stdout()).contains("+half");
        assertThat(ProcessHandle.of(worker()).orElseThrow().info().commandLine().orElseThrow())
                .doesNotContain("Build it");
        sandbox.write("../gate", "");

        assertThat(follower.waitFor()).isZero();
        assertThat(follower.inputReader(UTF_8).readLine()).isEqualTo("Built.");
        assertThat(steps.lines()).contains("status: ok", "+whole").doesNotContain("> Shell make all");
        Waits.untilGone(worker());
        assertThat(sandbox.runJar("undo").stdout()).contains("removed a");
    }

    @Test
    void aKilledWorkerTakesItsAgentWithItAndItsJobReadsInterrupted() {
        sandbox.runJar("ask", "cursor", "--background", "Build it");
        Waits.untilExists(sandbox.workspace().resolve("a"));

        ProcessHandle.of(worker()).orElseThrow().destroyForcibly();

        Waits.untilGone(cursor.call(1).pid());
        Sandbox.Finished followed = sandbox.runJar("jobs", "last", "--follow");
        assertThat(followed.exitCode()).isOne();
        assertThat(followed.stderr()).contains("status: interrupted").doesNotContain("server");
    }

    @Test
    void theGuardsHoldAndARefusalIsShownAtOnce() {
        sandbox.set("AGENT_BRIDGE_DEPTH", "1");

        Sandbox.Finished refused = sandbox.runJar("ask", "cursor", "--background", "Build it");

        assertThat(refused.exitCode()).isOne();
        assertThat(refused.stdout()).isEmpty();
        assertThat(refused.stderr()).contains("status: refused");
        assertThat(cursor.calls()).isEmpty();
    }

    @Test
    void theWorkerGetsASchemaThatCameThroughAPipe() {
        StandIn claude = sandbox.claude("");
        String ask = sandbox.jarCommand(List.of(), "ask", "claude", "--background", "List").stream()
                .map(StandIn::quote)
                .collect(Collectors.joining(" "));

        sandbox.run(sandbox.command(List.of("bash", "-c", ask + " --schema <(echo '{\"title\": \"piped\"}')")), "");

        assertThat(claude.call(1).arguments().toString()).contains("piped");
        sandbox.runJar("jobs", "last", "--follow");
    }

    private long worker() {
        return Long.parseLong(cursor.call(1).read("worker").strip());
    }
}
