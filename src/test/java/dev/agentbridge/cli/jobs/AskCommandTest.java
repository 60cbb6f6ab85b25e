package dev.agentbridge.cli.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.Wiring;
import dev.agentbridge.cli.Commands;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AskCommandTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theAnswerAloneGoesToStdout() {
        JsonNode read = CursorStream.toolStarted("1", "readToolCall", Jsons.object("path", "Retry.java"));
        sandbox.cursor(StandIn.print(CursorStream.init(), read) + CursorStream.finishes("Found it."));

        Finished ask = Commands.run(sandbox, "ask", "cursor", "Find it.");

        assertThat(ask.exitCode()).isZero();
        assertThat(ask.stdout()).isEqualTo("Found it.\n");
        assertThat(ask.stderr())
                .containsPattern("(?m)^> .*Retry.java$")
                .contains(CursorStream.SESSION)
                .doesNotContain("\u001b", "\r");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-help me", "--- a/file\n+++ b/file", "- one\n- two", "\"quoted\" ${sys:user.name}"})
    void aTaskThatLooksLikeAnOptionStaysText(String task) {
        StandIn cursor = sandbox.cursor(CursorStream.answers("Done."));
        assertThat(Commands.run(sandbox, "ask", "cursor", task).exitCode()).isZero();
        assertThat(cursor.call(1).stdin()).contains(task);
    }

    @Test
    void readsStdinForADashButNoFileForAnAtSign() {
        StandIn cursor = sandbox.cursor(CursorStream.answers("Done."));
        String mention = "@" + sandbox.write("arguments", "--write");

        Commands.run(sandbox, "piped ✓", false, "ask", "cursor", "-");
        Commands.run(sandbox, "ask", "cursor", mention);
        Commands.run(sandbox, "ask", "cursor", "--", "--write");

        assertThat(cursor.call(1).stdin()).contains("piped ✓");
        assertThat(cursor.call(2).stdin()).contains(mention);
        assertThat(cursor.call(3).arguments()).doesNotContain("--force");
    }

    @Test
    void everyOptionReachesTheBrief() throws IOException {
        sandbox.write("schema.json", "\uFEFF{\"type\":\"object\"}");
        String commandLine = "--write --model opus --cwd sub --timeout 9 --session s --file a --file b --verify make"
                + " --hold --continue-from j --effort high --max-budget-usd 1.5 --schema schema.json --web";
        AskCommand ask = new AskCommand(new Wiring(Wiring.VENDORS).invocation(sandbox.environment(), null));
        picocli.CommandLine.populateCommand(ask, ("claude Go. " + commandLine).split(" "));

        assertThat(ask.request(JobRequest.DEFAULT_TIMEOUT))
                .isEqualTo(JobRequest.builder("ask_claude", "claude", "Go.")
                        .access(Access.FULL)
                        .model("opus")
                        .directory(sandbox.workspace().resolve("sub"))
                        .timeout(Duration.ofSeconds(9))
                        .sessionId("s")
                        .files(List.of("a", "b"))
                        .verify("make")
                        .isolation(Isolation.HOLD)
                        .continueFrom("j")
                        .options(AgentOptions.builder()
                                .effort("high")
                                .maxBudgetUsd(new BigDecimal("1.5"))
                                .schema("{\"type\":\"object\"}")
                                .web(true)
                                .build())
                        .build());
    }

    @Test
    void anAnswerOrPatchThatCannotBeWrittenIsAFailure() {
        sandbox.cursor("echo new > a.txt\n" + CursorStream.answers("Edited."));

        Finished ask = Commands.runOnAFullDisk(sandbox, "ask", "cursor", "--write", "Edit it.");
        String id = sandbox.logRows().get(0).get("job_id").asText();
        Finished diff = Commands.runOnAFullDisk(sandbox, "jobs", id, "--diff");

        assertThat(ask.stderr()).contains("job_id: " + id);
        assertThat(List.of(ask, diff)).allSatisfy(run -> {
            assertThat(run.exitCode()).isOne();
            assertThat(run.stderr()).contains("the disk is full");
        });
    }

    @Test
    void aWriteCanBeListedDiffedAndUndone() {
        Path file = sandbox.write("a.txt", "old\n");
        sandbox.commitAll();
        sandbox.cursor("echo new > a.txt\n" + CursorStream.answers("Edited."));

        Finished ask = Commands.run(sandbox, "ask", "cursor", "--write", "--verify", "exit 3", "Edit it.");

        String id = sandbox.logRows().get(0).get("job_id").asText();
        assertThat(ask.exitCode()).isOne();
        assertThat(ask.stderr()).contains("verify_failed", "agent-bridge undo " + id);
        assertThat(Commands.run(sandbox, "jobs").stdout())
                .containsPattern(id + " .* verify_failed +cursor +write .* 1 +/");
        assertThat(Commands.run(sandbox, "jobs", id).stdout()).isEqualTo("Edited.\n");
        assertThat(Commands.run(sandbox, "jobs", id, "--diff").stdout())
                .startsWith("diff --git")
                .endsWith("-old\n+new\n");
        assertThat(Commands.run(sandbox, "undo", id).exitCode()).isZero();
        assertThat(file).hasContent("old\n");
        assertThat(Commands.run(sandbox, "undo", "unknown").exitCode()).isOne();
        assertThat(Commands.run(sandbox, "jobs", "unknown").exitCode()).isOne();
    }
}
