package dev.agentbridge.mcp;

import static dev.agentbridge.testing.Jsons.object;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.McpClient.Result;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AskIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void anAnswerComesAsTextWithAReceiptAndEveryArgumentReachesTheAgent() {
        StandIn cursor = sandbox.cursor(CursorStream.answers("From Cursor."));
        StandIn claude = sandbox.claude(ClaudeStream.answers("From Claude."));
        Path notes = sandbox.write("module/notes.txt", "the attached words");
        McpClient client = McpClient.start(sandbox);

        Result asked =
                client.call("ask_cursor", "task", "Greet me", "mode", null, "model", "", "timeout_seconds", "30");

        // Claude Code would show its model the structured content in place of the text.
        assertThat(asked.json().has("structuredContent")).isFalse();
        assertThat(asked.isError()).isFalse();
        assertThat(asked.blocks()).hasSize(2).first().isEqualTo("From Cursor.");
        assertThat(asked.receipt()).contains("status: ok", "cursor", asked.jobId(), CursorStream.SESSION);
        assertThat(cursor.call(1).arguments()).doesNotContain("--force");

        Result detailed = client.call(
                "ask_claude",
                "task",
                "Review",
                "model",
                "opus",
                "cwd",
                "module",
                "files",
                List.of("notes.txt"),
                "effort",
                "high",
                "max_budget_usd",
                "0.50",
                "web",
                true);

        assertThat(((ObjectNode) detailed.meta()).<JsonNode>without(List.of("jobId", "durationMs")))
                .isEqualTo(object(
                        "status",
                        "ok",
                        "sessionId",
                        ClaudeStream.SESSION,
                        "model",
                        "claude-stand-in",
                        "totalCostUsd",
                        0.25,
                        "inputTokens",
                        100,
                        "outputTokens",
                        20,
                        "cacheReadTokens",
                        5));
        assertThat(String.join(" ", claude.call(1).arguments()))
                .contains("--model=opus", "--effort=high", "--max-budget-usd 0.5", "WebSearch");
        assertThat(claude.call(1).workingDirectory()).isEqualTo(notes.getParent());
        assertThat(claude.call(1).stdin()).contains("Review", "the attached words");

        client.call("ask_claude", "task", "More", "session_id", ClaudeStream.SESSION);
        assertThat(claude.call(2).arguments()).contains("--resume=" + ClaudeStream.SESSION);

        client.call("ask_claude", "task", "Take over", "continue_from", asked.jobId());
        assertThat(claude.call(3).stdin()).contains("Greet me", "Take over");

        Result opinions =
                client.call("second_opinion", "question", "Safe?", "reviewers", List.of("claude:haiku", "cursor"));
        assertThat(opinions.answer()).containsSubsequence("claude", "From Claude.", "cursor", "From Cursor.");
    }

    @Test
    void aFaultyCallIsRefusedAndLoggedAndStartsNothing() {
        StandIn cursor = sandbox.cursor(CursorStream.answers("Done."));
        // Cursor starts the servers of its global configuration in the home directory.
        McpClient client =
                McpClient.start(sandbox, sandbox.jar().directory(sandbox.home().toFile()), "Cursor");
        Map<String, Result> refusals = new LinkedHashMap<>();

        refusals.put(
                "no argument `effort`", client.call("ask_cursor", "task", "Hello", "mode", "write", "effort", "low"));
        refusals.put("`task`", client.call("ask_cursor", "task", " "));
        refusals.put("plan, write", client.call("ask_cursor", "task", "Hi", "mode", "agent"));
        refusals.put("not an existing directory", client.call("ask_cursor", "task", "Hi", "cwd", "~/missing"));
        refusals.put("model", client.call("ask_cursor", "task", "Hi", "model", "--force"));
        refusals.put("home", client.call("ask_cursor", "task", "Hi", "mode", "write"));
        refusals.put("no job", client.call("job_result", "job_id", "../log"));
        refusals.put("cancel, steer, undo", client.call("job_control", "job_id", "x", "action", "stop"));

        refusals.forEach((cause, result) -> {
            assertThat(result.answer()).contains(cause);
            assertThat(result.status()).isEqualTo("refused");
            assertThat(result.isError()).isTrue();
        });
        assertThat(cursor.calls()).isEmpty();
        assertThat(sandbox.logRows()).hasSameSizeAs(refusals.keySet());
        assertThat(((ObjectNode) sandbox.logRows().get(0)).retain("tool", "mode", "task_chars", "status"))
                .isEqualTo(object("tool", "ask_cursor", "mode", "write", "task_chars", 5, "status", "refused"));
    }

    @Test
    void aReadOnlyServerStillTakesPlanAndSaysWhyNotWrite() {
        sandbox.set("AGENT_BRIDGE_READ_ONLY", "1").cursor(CursorStream.answers("Read."));
        McpClient client = McpClient.start(sandbox);

        assertThat(client.call("ask_cursor", "task", "Hi", "mode", "plan").answer())
                .isEqualTo("Read.");
        assertThat(client.call("ask_cursor", "task", "Hi", "mode", "write").answer())
                .contains("AGENT_BRIDGE_READ_ONLY");
    }

    @Test
    void largeTasksArriveWholeUnderAnEmptyEnvironmentAndASmallHeap() {
        StandIn cursor = sandbox.cursor(CursorStream.answers("Got it."));
        StandIn claude = sandbox.claude(ClaudeStream.answers("Got it."));
        ProcessBuilder server = sandbox.command(sandbox.jarCommand(List.of("-Xmx64m")));
        server.environment().keySet().retainAll(Set.of("CURSOR_AGENT_BIN", "CLAUDE_CLI_PATH"));
        McpClient client = McpClient.start(sandbox, server, "test-client");
        String line = "-X \"quoted\" 'single' $HOME `x` \\ é 😀\r\n";
        String megabyte = line.repeat((1 << 20) / line.getBytes(UTF_8).length);
        String largest = megabyte.repeat(4).substring(0, megabyte.length() * 4 - line.length() * 5000);

        assertThat(client.call("ask_cursor", "task", megabyte).answer()).isEqualTo("Got it.");
        assertThat(client.call("ask_claude", "task", largest).answer()).isEqualTo("Got it.");
        assertThat(client.call("ask_cursor", "task", largest).answer()).isEqualTo("Got it.");
        assertThat(client.call("ask_cursor", "task", "x".repeat(4_300_000)).answer())
                .contains("4 MB");

        assertThat(cursor.call(1).stdin().contains(megabyte)).isTrue();
        assertThat(cursor.call(2).stdin().contains(largest)).isTrue();
        assertThat(Jsons.parse(claude.call(1).stdin()).findValuesAsText("text").contains(largest))
                .isTrue();

        // Just under the limit of a message, and more than this heap can hold as text.
        JsonNode huge = client.peer().response(client.send("ask_cursor", "task", "é" + "x".repeat(16_700_000) + "😀"));
        assertThat(huge.toString()).containsAnyOf("memory", "4 MB");
        assertThat(client.call("ask_cursor", "task", "Still there?").answer()).isEqualTo("Got it.");
    }

    @Test
    void twentyParallelCallsEachGetTheirOwnAnswer() {
        sandbox.cursor(StandIn.print(CursorStream.init()) + "printf '" + CursorStream.result("%s")
                + "\\n' \"$(grep -o 'task-[0-9]*' \"$CALL/stdin\")\"");
        McpClient client = McpClient.start(sandbox);

        // Each task comes twice: a call attaches only to a job that nobody waits for.
        List<Integer> requests = IntStream.range(0, 20)
                .mapToObj(n -> client.send("ask_cursor", "task", "task-" + n / 2))
                .toList();

        List<Result> results = requests.stream().map(client::result).toList();
        assertThat(results)
                .extracting(Result::answer)
                .isEqualTo(IntStream.range(0, 20).mapToObj(n -> "task-" + n / 2).toList());
        assertThat(results).extracting(Result::jobId).doesNotHaveDuplicates();
        assertThat(sandbox.logRows()).hasSize(20);
    }
}
