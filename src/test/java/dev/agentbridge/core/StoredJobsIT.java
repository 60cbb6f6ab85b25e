package dev.agentbridge.core;

import static java.nio.charset.StandardCharsets.UTF_8;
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
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StoredJobsIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aRecordThatCannotBeReadIsNamedAndHidesNoOther() {
        sandbox.cursor(CursorStream.answers("done"));
        McpClient client = McpClient.start(sandbox);
        String good = client.call("ask_cursor", "task", "a").jobId();
        sandbox.write(
                sandbox.state().resolve("jobs/zzzzzzzz-later0/job.json"), "{\"format\":2,\"tool\":\"ask_cursor\"}");
        sandbox.write(
                sandbox.state().resolve("jobs/zzzzzzzz-broken/job.json"), "{\"format\":1,\"tool\":\"ask_cursor\"}");

        Sandbox.Finished list = sandbox.runJar("jobs", "--limit", "1");

        assertThat(list.stdout()).contains(good);
        assertThat(list.stderr())
                .contains("later0/job.json was written by a later release", "broken/job.json is damaged");
        assertThat(client.call("bridge_status").text()).contains(good);
        assertThat(client.call("job_result", "job_id", "zzzzzzzz-later0").answer())
                .contains("Update agent-bridge");
    }

    @Test
    void resultsSurviveAKillAndUnfinishedJobsReadInterrupted() {
        sandbox.cursor("if [ $N = 1 ]; then\n" + CursorStream.answers("first") + "exit; fi\n"
                + StandIn.print(
                        CursorStream.init(),
                        CursorStream.message("half way"),
                        CursorStream.toolStarted("1", "shellToolCall", Jsons.object("command", "make all")))
                + StandIn.waitFor(sandbox.root().resolve("never")));
        McpClient killed = McpClient.start(sandbox);
        String finished = killed.call("ask_cursor", "task", "a").jobId();
        killed.send("ask_cursor", "task", "b");
        killed.progress("make all");
        killed.peer().process().destroyForcibly().onExit().join();

        McpClient next = McpClient.start(sandbox);
        McpClient another = McpClient.start(sandbox);
        Waits.until("the dead server's job is logged", () -> sandbox.logRows().size() == 2);
        String unfinished = sandbox.logRows().get(1).get("job_id").asText();

        assertThat(next.call("job_result", "job_id", finished).answer()).isEqualTo("first");
        for (McpClient client : List.of(next, another)) {
            McpClient.Result result = client.call("job_result", "job_id", unfinished);
            assertThat(result.status()).isEqualTo("interrupted");
            assertThat(result.text()).contains("half way", CursorStream.SESSION);
        }
        assertThat(sandbox.logRows())
                .extracting(row -> row.get("status").asText())
                .containsExactly("ok", "interrupted");
    }

    @Test
    void anotherServerCanWatchAndCancelAJob() {
        StandIn cursor = sandbox.cursor(StandIn.waitFor(sandbox.root().resolve("never")));
        McpClient owner = McpClient.start(sandbox.set("AGENT_BRIDGE_WAIT_SECONDS", 0));
        McpClient other = McpClient.start(sandbox);
        String job = owner.call("ask_cursor", "task", "a").jobId();
        long agent = cursor.call(1).pid();

        assertThat(other.call("job_result", "job_id", job).status()).isEqualTo("running");
        other.call("job_control", "job_id", job, "action", "cancel");

        Waits.until(
                "it is cancelled",
                () -> other.call("job_result", "job_id", job).status().equals("cancelled"));
        assertThat(Waits.isRunning(agent)).isFalse();
        PolicyIT.assertRefused(other.call("job_result", "job_id", "../../" + job), "There is no job");
    }

    @Test
    void aHomeThatCannotBeWrittenCostsAWarningNotTheAnswer() {
        sandbox.cursor("echo new > a.txt\n" + CursorStream.answers("the answer"));
        sandbox.write(sandbox.state(), "a file where the directory should be");
        McpClient client = McpClient.start(sandbox);

        PolicyIT.assertRefused(client.call("ask_cursor", "task", "a", "mode", "write"), "--no-undo");
        McpClient.Result result = client.call("ask_cursor", "task", "a");

        assertThat(result.answer()).isEqualTo("the answer");
        assertThat(result.receipt()).contains("status: ok", "Could not write the log");
        assertThat(client.call("job_result", "job_id", result.jobId()).answer()).isEqualTo("the answer");
    }

    @Test
    void whatIsKeptIsPrivateHoldsNoKeyAndIsPrunedAfterAWeek() throws IOException {
        String key = "sk-ant-api03-" + "a1B2".repeat(10);
        sandbox.cursor("echo new > a.txt\n" + CursorStream.answers("found " + key + " and provider-7734"));
        McpClient first = McpClient.start(sandbox.set("SOME_API_KEY", "provider-7734"));
        McpClient.Result old = first.call("ask_cursor", "task", "use " + key, "mode", "write");
        first.peer().closeStdin();
        first.peer().process().onExit().join();

        assertThat(old.answer()).isEqualTo("found [REDACTED] and [REDACTED]");
        try (Stream<Path> kept = Files.walk(sandbox.state())) {
            for (Path path : kept.toList()) {
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                        .as("%s", path)
                        .endsWith("------");
                assertThat(Files.isDirectory(path) ? "" : new String(Files.readAllBytes(path), UTF_8))
                        .doesNotContain(key, "provider-7734");
                Files.setLastModifiedTime(path, FileTime.from(Instant.now().minus(Duration.ofDays(8))));
            }
        }
        McpClient later = McpClient.start(sandbox);
        String fresh = later.call("ask_cursor", "task", "b").jobId();

        Waits.until(
                "the old job is pruned",
                () -> later.call("job_result", "job_id", old.jobId()).status().equals("refused"));
        assertThat(later.call("job_result", "job_id", fresh).status()).isEqualTo("ok");
        assertThat(sandbox.logRows().get(0).get("job_id").asText()).isEqualTo(old.jobId());
    }

    @Test
    void aCrashDuringVerifyKeepsTheReceiptAndTheUndo() {
        sandbox.cursor("echo new > a.txt\n" + CursorStream.answers("done"));
        Path verifying = sandbox.root().resolve("verifying");
        String verify = ": > " + StandIn.quote(verifying) + "; "
                + StandIn.waitFor(sandbox.root().resolve("never"));
        McpClient killed = McpClient.start(sandbox.set("AGENT_BRIDGE_WAIT_SECONDS", 0));
        String job = killed.call("ask_cursor", "task", "a", "mode", "write", "verify", verify)
                .jobId();
        String queued = killed.call("ask_cursor", "task", "b", "mode", "write").jobId();
        McpClient next = McpClient.start(sandbox);
        Waits.untilExists(verifying);
        assertThat(next.call("job_result", "job_id", job).receipt()).doesNotContain("changes:");

        killed.peer().process().destroyForcibly().onExit().join();

        assertThat(next.call("job_result", "job_id", job).receipt())
                .contains("status: interrupted", "added a.txt")
                .doesNotContain("no undo");
        assertThat(next.call("job_result", "job_id", queued).receipt()).doesNotContain("may have changed");
        next.call("job_control", "job_id", job, "action", "undo");
        assertThat(sandbox.workspace()).isEmptyDirectory();
    }
}
