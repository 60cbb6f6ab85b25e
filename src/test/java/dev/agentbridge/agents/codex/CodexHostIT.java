package dev.agentbridge.agents.codex;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The built jar beside a stand-in for Codex. The conversation rows are in the shapes that its interactive mode writes. */
class CodexHostIT {
    private static final String FIRST = "01a2c27d-e3be-7513-8ba9-8ce17266ba0d";
    private static final String PART = "01a2c27e-0d4f-7ab0-ac92-478e06e124c2";
    private static final String FORK = "01a2c27e-4275-7060-bd11-23a2ae3f7893";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theDoctorFindsASandboxThatCantStart() {
        sandbox.standIn("codex", """
  [ $1 = login ] && echo 'Logged in using ChatGPT' >&2
  [ $1 = sandbox ] && echo 'bwrap: No permissions to create new namespace' >&2 && exit 1
  """);

        assertThat(sandbox.runJar("doctor").stdout())
                .containsPattern("FAIL +codex .*can't work here")
                .contains("bwrap: No permissions", "user namespaces")
                .containsPattern("FAIL +Codex server +no entry");
    }

    @Test
    void itGetsItsAnswerBeforeItDropsTheCallAndMayCancelWhenReadOnly() {
        sandbox.cursor("exec sleep 600");
        McpClient client = McpClient.start(sandbox, sandbox.jar(), "codex-mcp-client");
        client.call("ask_cursor", "task", "Wait", "wait_seconds", 0);

        assertThat(client.call("bridge_status").answer())
                .contains("wait: 280 s")
                .doesNotContain("codex: ");
        assertThat(whenReadOnly(client, "undo")).contains("Your own sandbox is read-only");
        assertThat(whenReadOnly(client, "cancel")).contains("cancelled");
    }

    @Test
    void aHandOffFollowsTheUserBackAndIntoAFork() throws IOException {
        String kept = head("user", null, 0) + said("Kept.")
                + object("type", "compacted", "payload", object("message", "A summary.")) + "\n";
        rollout(FIRST, 9, kept + said("Taken back."));
        String second = head("user", FIRST, kept.length()) + said("Said instead.");
        rollout(FIRST + "_" + PART, 8, second + said("After the fork."));
        JsonNode planning = object(
                "type",
                "thread_settings_applied",
                "thread_settings",
                object("collaboration_mode", object("mode", "plan")));
        rollout(
                FORK,
                7,
                head("user", PART, second.length()) + object("payload", planning) + "\n" + said("In the fork.")
                        + item("type", "Plan", "text", "1. Do it"));
        rollout(FORK.replace('7', '6'), 0, head("subagent", null, 0) + said("A subagent's."));

        assertThat(sandbox.runHere("handoff", "--from", "codex", "--print").stdout())
                .containsSubsequence("A summary.", "Kept.", "Said instead.", "In the fork.", "1. Do it")
                .doesNotContain("Taken back", "After the fork", "subagent");
        assertThat(sandbox.runHere("handoff", "--from", "codex", "--print", "--session", FIRST)
                        .stdout())
                .contains("Kept.", "After the fork.")
                .doesNotContain("Taken back");
        assertThat(sandbox.runHere("handoff", "--from", "codex", "--write").stderr())
                .contains("in plan mode");
    }

    private static String whenReadOnly(McpClient client, String action) {
        return client.peer()
                .request(
                        "tools/call",
                        object(
                                "name",
                                "job_control",
                                "arguments",
                                object("job_id", "last", "action", action),
                                "_meta",
                                object("x-codex-turn-metadata", object("sandbox_mode", "read-only"))))
                .toString();
    }

    private void rollout(String name, int minutesOld, String rows) throws IOException {
        Path file = sandbox.write(
                sandbox.home().resolve(".codex/sessions/2026/12/29/rollout-2026-12-29T15-49-19-" + name + ".jsonl"),
                rows);
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(60L * minutesOld)));
    }

    private String head(String source, @Nullable String base, int bytes) {
        ObjectNode payload = object("cwd", sandbox.workspace(), "source", "cli", "thread_source", source);
        if (base != null) {
            payload.set("history_base", object("thread_id", base, "end_byte_offset", bytes));
        }
        return object("type", "session_meta", "payload", payload) + "\n";
    }

    private static String said(String text) {
        return item("type", "UserMessage", "content", List.of(object("type", "text", "text", text)));
    }

    private static String item(Object... fields) {
        return object("type", "event_msg", "payload", object("type", "item_completed", "item", object(fields))) + "\n";
    }
}
