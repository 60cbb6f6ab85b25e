package dev.agentbridge.core;

import static dev.agentbridge.testing.CursorStream.answers;
import static dev.agentbridge.testing.CursorStream.finishes;
import static dev.agentbridge.testing.CursorStream.init;
import static dev.agentbridge.testing.CursorStream.toolStarted;
import static dev.agentbridge.testing.StandIn.print;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One job in several attempts: after a failed check, and after a message. */
class RoundsIT {
    private static final String CHECK = "echo has $(wc -l < a) lines; [ $(wc -l < a) -ge 3 ]";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aFailedCheckGoesBackToTheSameSessionAsOneJob() {
        StandIn cursor = sandbox.cursor("echo round $N >> a\n" + answers("Done."));
        McpClient client = McpClient.startHere(sandbox);

        McpClient.Result job =
                client.call("ask_cursor", "task", "Grow it", "mode", "write", "verify", CHECK, "retries", 3);

        assertThat(job.receipt())
                .containsSubsequence(
                        "status: ok",
                        "round 1: verify failed with exit code 1",
                        "round 2: verify failed",
                        "round 3: ok",
                        "added a (+3 -0)");
        assertThat(job.meta().path("inputTokens").asInt()).isEqualTo(300);
        assertThat(cursor.call(2).arguments()).containsSequence("--resume", CursorStream.SESSION);
        assertThat(cursor.call(3).stdin()).contains("has 2 lines").doesNotContain("Grow it");
        assertThat(sandbox.logRows())
                .extracting(row -> row.path("status").asText()
                        + row.path("input_tokens")
                        + row.path("followed_by").asText())
                .containsExactly("verify_failed100retry", "verify_failed100retry", "ok100");
        assertThat(Jsons.parse(sandbox.runHere("stats", "--json").stdout())
                        .at("/by_agent/cursor/writes")
                        .toString())
                .isEqualTo("{\"kept\":1,\"undone\":0,\"not_landed\":0,\"failed_check\":0,\"total\":1}");
        client.call("job_control", "job_id", "last", "action", "undo");
        assertThat(sandbox.workspace().resolve("a")).doesNotExist();
    }

    @Test
    void roundsEndWhenTheyAreUsedUpOrChangeNothing() {
        StandIn cursor =
                sandbox.cursor("echo .env > .gitignore; [ $N -gt 4 ] || echo round $N >> .env\n" + answers("Done."));
        McpClient client = McpClient.startHere(sandbox);
        String check = "date +%N > stamp; false";

        assertThat(client.call("ask_cursor", "task", "a", "mode", "write", "verify", check, "retries", 1)
                        .receipt())
                .contains("round 2: verify failed with exit code");
        assertThat(cursor.calls()).hasSize(2);
        assertThat(client.call("ask_cursor", "task", "a", "mode", "write", "verify", check, "retries", 3)
                        .receipt())
                .contains("the last round changed nothing");
        assertThat(cursor.calls()).hasSize(5);
        assertThat(client.call("ask_cursor", "task", "a", "retries", 1).answer())
                .contains("needs a write with verify");
    }

    @Test
    void followingTheReceiptsAdviceKeepsTheCheck() {
        sandbox.cursor("echo round $N >> a\n" + answers("Done."));
        Sandbox.Finished first = sandbox.runHere("ask", "cursor", "--write", "--verify", CHECK, "Grow it");
        String id = sandbox.logRows().get(0).path("job_id").asText();

        assertThat(first.stderr()).contains("agent-bridge ask cursor --write --continue-from " + id);
        Sandbox.Finished next = sandbox.runHere("ask", "cursor", "--write", "--continue-from", "last", "Carry on.");
        assertThat(next.exitCode()).isOne();
        assertThat(next.stderr()).contains("status: verify_failed", "continued from: " + id, "has 2 lines");
        assertThat(sandbox.runHere("ask", "cursor", "--continue-from", id, "Carry on.")
                        .stderr())
                .contains("nothing was changed");
    }

    @Test
    void aSteeredCursorGetsTheBriefItsStepsItsDiffAndTheMessage() {
        StandIn cursor = sandbox.cursor(print(init()) + "if [ $N = 1 ]; then echo half > a\n"
                + print(toolStarted("1", "shellToolCall", Jsons.object("command", "make all")))
                + StandIn.waitFor(sandbox.root().resolve("never")) + "fi\n" + finishes("Steered."));
        McpClient client = McpClient.startHere(sandbox);
        McpClient.Result started =
                client.call("ask_cursor", "task", "Paint it red", "mode", "write", "wait_seconds", 0);
        assertThat(started.status()).isEqualTo("running");
        Waits.until(
                "it is at work",
                () -> client.call("job_result", "job_id", "last", "view", "steps")
                        .answer()
                        .contains("make all"));

        Sandbox.Finished steer = sandbox.runJar("steer", "last", "No, blue");

        assertThat(steer.exitCode()).as("%s", steer).isZero();
        McpClient.Result job = client.call("job_result", "job_id", started.jobId());
        assertThat(job.text()).containsSubsequence("Steered.", "status: ok", "steered after", "added a");
        assertThat(cursor.call(2).stdin()).contains("Paint it red", "make all", "+half", "No, blue");
        Waits.untilGone(cursor.call(1).pid());
        assertThat(client.call("job_control", "job_id", "last", "action", "steer", "message", "Green")
                        .answer())
                .contains("has ended");
        client.call("ask_cursor", "task", "More", "continue_from", "last");
        assertThat(cursor.call(3).stdin()).contains("No, blue");
    }

    @Test
    void aQueuedJobSaysSoAndStartsWithItsMessage() {
        Path gate = sandbox.root().resolve("gate");
        StandIn cursor = sandbox.cursor(StandIn.waitFor(gate) + answers("Done."));
        McpClient client = McpClient.startHere(sandbox);
        String first = client.call("ask_cursor", "task", "First", "mode", "write", "wait_seconds", 0)
                .jobId();
        cursor.call(1);
        String second = client.call("ask_cursor", "task", "Second", "mode", "write", "wait_seconds", 0)
                .jobId();

        Waits.until(
                "it reads queued",
                () -> sandbox.runHere("jobs", second).stderr().contains("queued: waiting for job " + first));
        assertThat(sandbox.runHere("jobs").stdout())
                .containsPattern(second + ".* queued .*Second")
                .containsPattern(first + ".* running .*First");
        assertThat(Jsons.parse(sandbox.runHere("jobs", "--json").stdout())
                        .at("/1/durationMs")
                        .asLong())
                .as("a silent job's time goes on")
                .isNotEqualTo(Jsons.parse(sandbox.runHere("jobs", "--json").stdout())
                        .at("/1/durationMs")
                        .asLong());
        assertThat(sandbox.runHere("jobs", first).stderr()).contains("silent for", "--follow");
        assertThat(client.call("job_control", "job_id", second, "action", "steer", "message", "x".repeat(200_000))
                        .answer())
                .contains("100 KB");
        assertThat(client.call("job_control", "job_id", second, "action", "steer", "message", "And tests")
                        .isError())
                .isFalse();
        assertThat(sandbox.runHere("jobs", second).stderr())
                .as("stored at once")
                .contains("And tests");
        assertThat(sandbox.runJar("cancel", first).stdout()).contains("is cancelled");
        sandbox.write(gate, "");

        assertThat(client.call("job_result", "job_id", second).status()).isEqualTo("ok");
        assertThat(cursor.call(2).stdin()).containsSubsequence("Second", "And tests");
        assertThat(cursor.calls()).hasSize(2);
    }

    @Test
    void aSteerInASecondRoundKeepsTheChecksOutputAndStoresNoKey() {
        String key = "zzSECRETvalue1234567890abcdefzz";
        sandbox.set("CURSOR_API_KEY", key);
        StandIn cursor = sandbox.cursor(
                "echo $N >> a; [ $N != 2 ] || " + StandIn.waitFor(sandbox.root().resolve("never")) + answers("Done."));
        McpClient client = McpClient.startHere(sandbox);
        int call = client.send("ask_cursor", "task", "Grow it", "mode", "write", "verify", CHECK, "retries", 1);
        Waits.until(
                "round 2 is under way",
                () -> Files.readAllLines(sandbox.workspace().resolve("a")).size() == 2);

        client.call("job_control", "job_id", "last", "action", "steer", "message", "x".repeat(170) + " " + key);

        assertThat(client.result(call).status()).isEqualTo("ok");
        assertThat(cursor.call(3).stdin()).contains("has 1 lines");
        assertThat(sandbox.runHere("jobs", "last", "--steps").stdout())
                .contains("steered")
                .doesNotContain("SECRET");
        assertThat(sandbox.runHere("stats").stdout()).contains("1 steered").doesNotContain("cancelled");
    }

    @Test
    void anAttemptWhoseRowAKillCostIsLoggedOnceByTheNextCommand() throws IOException {
        StandIn cursor = sandbox.cursor(
                "echo $N >> a; [ $N != 2 ] || " + StandIn.waitFor(sandbox.root().resolve("never")) + answers("Done."));
        McpClient client = McpClient.start(sandbox);
        client.send("ask_cursor", "task", "Grow it", "mode", "write", "verify", CHECK, "retries", 1);
        cursor.call(2);
        client.peer().process().destroyForcibly().onExit().join();
        Files.writeString(sandbox.state().resolve("log.jsonl"), "");

        sandbox.runHere("jobs");
        sandbox.runHere("jobs");

        assertThat(sandbox.logRows())
                .extracting(row ->
                        row.path("status").asText() + row.path("followed_by").asText())
                .containsExactly("verify_failedretry", "interrupted");
    }

    @Test
    void theConfiguredTimeoutIsTheDefault() {
        sandbox.write(sandbox.state().resolve("config.json"), "{\"timeout_seconds\": 1}");
        sandbox.cursor(StandIn.waitFor(sandbox.root().resolve("never")));

        assertThat(McpClient.startHere(sandbox).call("ask_cursor", "task", "a").answer())
                .contains("timed out after 1.0 s");
        assertThat(sandbox.runHere("ask", "cursor", "a").stderr()).contains("timed out after 1.0 s");
        sandbox.write(sandbox.state().resolve("config.json"), "{\"timeout_seconds\": 99999999999}");
        assertThat(sandbox.runHere("ask", "cursor", "a").stderr()).contains("from 1 to 3600");
    }
}
