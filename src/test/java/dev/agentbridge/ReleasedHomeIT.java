package dev.agentbridge;

import static dev.agentbridge.ReleasedHome.assertHolds;
import static dev.agentbridge.ReleasedHome.commandLine;
import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.RpcPeer;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import dev.agentbridge.text.LocalTimes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What users stored with release 0.1.0 opens whole. These tests know the jar only as a client does. */
class ReleasedHomeIT {
    private static final String PLAN = "my3647v5-ivspnm";
    private static final String FAILED = "my3648yi-c8n4yu";
    private static final String STRUCTURED = "my3649ac-rlxxlk";
    private static final String UNDONE = "my3649dm-z67vw6";
    private static final String WRITE = "my3649ux-oa7xgp";
    private static final String OPINION = "my364a27-6kjx6t";
    private static final String CURSORS_OPINION = "my364a2t-kuc7wx";
    private static final String CLAUDES_OPINION = "my364a3e-13cwac";
    private static final String HANDED_OVER = "my364a6h-wm3ebj";
    private static final String CHAT_TURN = "my364bti-wjf9l6";
    private static final String LIMITED = "my364d3d-u34qdy";
    private static final String KILLED = "my364emr-wdfdcg";

    private static final String PLAN_SESSION = "c1a0de00-0000-4000-8000-000000000001";
    private static final String CHAT = "edb611eb-4db6-4693-905d-be9064755298";
    private static final String CHAT_CONVERSATION = "c1a0de00-0000-4000-8000-000000000010";

    private static final String PATCH = """
            diff --git a/bin/old.sh b/bin/old.sh
            deleted file mode 100755
            index c7fb833..0000000
            --- a/bin/old.sh
            +++ /dev/null
            @@ -1,2 +0,0 @@
            -#!/bin/sh\r
            -echo old\r
            diff --git a/docs/usage.txt b/docs/usage.txt
            new file mode 100644
            index 0000000..11c03af
            --- /dev/null
            +++ b/docs/usage.txt
            @@ -0,0 +1 @@
            +Say hello.
            diff --git a/greeting.txt b/greeting.txt
            index cb2cf98..a5c1966 100644
            --- a/greeting.txt
            +++ b/greeting.txt
            @@ -1 +1 @@
            -Helo, world
            +Hello, world
            diff --git a/logo.bin b/logo.bin
            index f971a5e..a903574 100644
            Binary files a/logo.bin and b/logo.bin differ
            """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void listsEveryJob() throws IOException {
        unpack();
        sandbox.set("TZ", "UTC");

        assertThat(printed("jobs")
                        .lines()
                        .skip(1)
                        .map(row -> row.replaceAll(" +", " ").replaceFirst("(?<=/workspace|/notes) .*", "")))
                .containsExactly(
                        row(KILLED, "interrupted cursor write 0.5 s -", notes()),
                        row(LIMITED, "usage_limit claude plan 0.5 s -", sandbox.workspace()),
                        row(CHAT_TURN, "ok claude plan 0.3 s -", sandbox.workspace()),
                        row(HANDED_OVER, "ok claude write 0.2 s 2", notes()),
                        row(OPINION, "ok cursor, claude plan 0.1 s -", sandbox.workspace()),
                        row(WRITE, "ok cursor write 0.2 s 4", sandbox.workspace()),
                        row(UNDONE, "undone cursor write 0.3 s 1", sandbox.workspace()),
                        row(STRUCTURED, "ok claude plan 0.0 s -", sandbox.workspace()),
                        row(FAILED, "failed cursor plan 0.0 s -", sandbox.workspace()),
                        row(PLAN, "ok claude plan 0.6 s -", sandbox.workspace()));
        assertThat(printed("jobs")).contains("Mend the greeting.", "Is the greeting ready?");
    }

    @Test
    void opensAnswersErrorsAndReceipts() throws IOException {
        McpClient client = serve();

        McpClient.Result plan = open(client, PLAN);
        assertThat(plan.answer()).isEqualTo("Spell it “Hello”.");
        assertThat(plan.receipt()).contains("denied: Bash make all", "source: Greetings https://example.com/greetings");
        assertHolds(plan.meta(), """
                {"status": "ok", "sessionId": "c1a0de00-0000-4000-8000-000000000001", "model": "claude-stand-in",
                 "durationMs": 624, "totalCostUsd": 0.25, "inputTokens": 1200, "outputTokens": 80,
                 "cacheReadTokens": 500}""");
        assertThat(open(client, FAILED).text())
                .containsSubsequence("exited with code 3", "the stand-in broke", "I got half way.", "status: failed");
        assertThat(open(client, STRUCTURED).answer()).isEqualTo("{\"count\":1}");
        assertThat(open(client, LIMITED).answer())
                .contains("claude (haiku) has hit its usage limit, which resets at 2100-01-01T00:00:00Z.");
        assertThat(open(client, UNDONE).receipt())
                .contains("status: verify_failed", "verify: exit code 2 (echo no greeting; exit 2)\n  no greeting");

        McpClient.Result opinion = open(client, OPINION);
        assertThat(opinion.answer()).isEqualTo("## cursor\n\nShip it.\n\n## claude\n\nAdd a test first.");
        assertThat(opinion.receipt()).contains(CURSORS_OPINION, CLAUDES_OPINION);
        assertThat(open(client, CLAUDES_OPINION).answer()).isEqualTo("Add a test first.");
    }

    @Test
    void showsAWritesReceiptStepsAndDiff() throws IOException {
        McpClient client = serve();

        McpClient.Result write = open(client, WRITE);

        assertThat(write.answer()).isEqualTo("Mended the greeting.");
        assertThat(view(client, WRITE, "receipt") + "\n")
                .contains(
                        "verify: exit code 0 (grep Hello greeting.txt)\n  Hello, world",
                        "4 files changed during the job (+2 -3)",
                        "deleted bin/old.sh (+0 -2)",
                        "added docs/usage.txt (+1 -0)",
                        "modified greeting.txt (+1 -1)",
                        "modified logo.bin (binary)",
                        "outside the diff and undo: build.log.",
                        PATCH);
        assertThat(view(client, WRITE, "steps").lines()).containsExactly("Edit greeting.txt", "Shell rm -r bin");
        assertThat(view(client, WRITE, "diff")).isEqualTo(PATCH);
        assertThat(printed("jobs", WRITE, "--diff"))
                .startsWith(PATCH.substring(0, PATCH.indexOf("diff --git a/logo")))
                .contains("GIT binary patch");
    }

    @Test
    void undoesAWriteByteForByte() throws IOException {
        McpClient client = serve();
        Path workspace = sandbox.workspace();

        assertThat(undo(client, WRITE).answer()).contains("Undid the changes to 4 files.");

        assertThat(Files.readString(workspace.resolve("greeting.txt"))).isEqualTo("Helo, world\n");
        assertThat(workspace.resolve("logo.bin")).hasBinaryContent(new byte[] {0, 1, 2, -1});
        assertThat(Files.readString(workspace.resolve("bin/old.sh"))).isEqualTo("#!/bin/sh\r\necho old\r\n");
        assertThat(Files.getPosixFilePermissions(workspace.resolve("bin/old.sh")))
                .isEqualTo(PosixFilePermissions.fromString("rwxr-xr-x"));
        assertThat(workspace.resolve("docs")).doesNotExist();
        assertThat(Files.readString(workspace.resolve("build.log"))).isEqualTo("one\ntwo\n");
    }

    @Test
    void redoesAWriteThatWasUndone() throws IOException {
        McpClient client = serve();
        Path greeting = sandbox.write("greeting.txt", "Helo, world\n");

        assertThat(undo(client, UNDONE).answer()).contains("already undone");
        assertThat(client.call("job_control", "job_id", UNDONE, "action", "redo")
                        .answer())
                .contains("restored greeting.txt");

        assertThat(greeting).hasContent("Bye");
    }

    @Test
    void opensAHandOverAndUndoesBothAgentsWork() throws IOException {
        McpClient client = serve();

        assertThat(open(client, HANDED_OVER).text())
                .containsSubsequence(
                        "Finished the list.",
                        "handed over: cursor (big) stopped with usage_limit after 0.0 s; changed by then: todo.txt",
                        "agent: claude (claude-stand-in)");
        assertThat(view(client, HANDED_OVER, "diff")).contains("+bought milk", "+buy bread");

        assertThat(undo(client, HANDED_OVER).status()).isEqualTo("ok");
        assertThat(notes().toFile().list()).containsExactlyInAnyOrder("todo.txt", "draft.txt");
        assertThat(Files.readString(notes().resolve("todo.txt"))).isEqualTo("buy milk\n");
    }

    @Test
    void closesTheJobOfAKilledServer() throws IOException {
        McpClient client = serve();
        Waits.until("the job is logged unasked", () -> !loggedStatuses(KILLED).isEmpty());

        McpClient.Result killed = open(client, KILLED);

        assertThat(killed.status()).isEqualTo("interrupted");
        assertThat(killed.text()).contains("Starting the draft.", "c0ffee00-0000-4000-8000-000000000012");
        assertThat(loggedStatuses(KILLED)).containsExactly("interrupted");
        assertThat(view(client, KILLED, "steps")).contains("Shell make draft");
        assertThat(view(client, KILLED, "diff"))
                .contains("+++ b/draft.txt", "+half a draft")
                .doesNotContain("todo.txt", "done.txt");
        assertThat(undo(client, KILLED).status()).isEqualTo("refused");
        assertThat(notes().resolve("draft.txt")).hasContent("half a draft");
    }

    @Test
    void resumesASessionWithItsModelAndCost() throws IOException {
        StandIn claude = sandbox.claude(claudeAnswers(PLAN_SESSION, 0.75));
        McpClient client = serve();

        McpClient.Result resumed = client.call("ask_claude", "task", "Go on.", "session_id", PLAN_SESSION);

        assertThat(resumed.answer()).isEqualTo("Going on.");
        assertThat(commandLine(claude.call(1))).contains("--resume " + PLAN_SESSION, "--model opus");
        assertThat(resumed.meta().path("totalCostUsd").asDouble())
                .as("the total less the stored 0.25")
                .isEqualTo(0.5);
        assertThat(client.call("bridge_status").text()).contains(PLAN_SESSION + " claude (opus), 2 turns, $0.7500");
    }

    @Test
    void continuesFromAJobInItsDirectory() throws IOException {
        StandIn cursor = sandbox.cursor(CursorStream.answers("Going on."));

        McpClient.Result next =
                serve().call("ask_cursor", "task", "Go on.", "mode", "write", "continue_from", HANDED_OVER);

        assertThat(next.answer()).isEqualTo("Going on.");
        assertThat(cursor.call(1).workingDirectory()).isEqualTo(notes());
        assertThat(cursor.call(1).stdin()).containsSubsequence("Update the list.", "Edit todo.txt", "+buy bread");
    }

    @Test
    void showsAndKeepsToTheLimitsCapsAndRules() throws IOException {
        Instant until = Instant.now().plus(Duration.ofMinutes(15)).truncatedTo(ChronoUnit.SECONDS);
        ReleasedHome.unpackFirst(sandbox, until);
        StandIn cursor = sandbox.cursor("");
        StandIn claude = sandbox.claude("");
        McpClient client = McpClient.start(sandbox);

        assertThat(client.call("ask_cursor", "task", "a", "model", "big").status())
                .isEqualTo("usage_limit");
        assertThat(client.call("ask_claude", "task", "a").status()).isEqualTo("usage_limit");
        assertThat(client.call("ask_cursor", "task", "a", "cwd", sandbox.root().getParent())
                        .answer())
                .contains("allowed_roots");
        assertThat(cursor.calls()).isEmpty();
        assertThat(claude.calls()).isEmpty();
        assertThat(client.call("bridge_status").text())
                .contains(
                        "usage limit on cursor:big: it named no reset, so try again from " + LocalTimes.withDay(until),
                        "usage limit on claude: it can work again from Fri 1 Jan 2100 00:00, or from "
                                + LocalTimes.withDay(until),
                        "five_hour cap: 12% used, resets Fri 1 Jan 2100 00:00",
                        "seven_day cap: 42% used, resets Sat 2 Jan 2100 00:00",
                        "default model: sonnet",
                        "fallback: claude:haiku");
    }

    @Test
    void listsAndReplaysAChat() throws IOException {
        RpcPeer editor = serveAnEditor();

        JsonNode chats = editor.request("session/list", object("cwd", sandbox.workspace()));
        JsonNode loaded = loadChat(editor);

        assertHolds(chats.at("/result/sessions/0"), """
                {"sessionId": "edb611eb-4db6-4693-905d-be9064755298", "title": "What does it say?",
                 "updatedAt": "2026-12-25T15:51:28.294316600Z"}""");
        assertThat(loaded.at("/result/configOptions"))
                .extracting(option -> option.get("id").asText() + "="
                        + option.get("currentValue").asText())
                .contains("mode=plan", "model=opus", "force=true");
        assertThat(updates(editor).toString())
                .containsSubsequence(
                        "user_message_chunk",
                        "What does it say?",
                        "agent_thought_chunk",
                        "The file will say.",
                        "Read " + sandbox.workspace().resolve("greeting.txt"),
                        "Hello, world",
                        "Translate it",
                        "agent_message_chunk",
                        "It greets the world.");
    }

    @Test
    void continuesAChatInItsConversation() throws IOException {
        StandIn claude = sandbox.claude(claudeAnswers(CHAT_CONVERSATION, 0.5));
        RpcPeer editor = serveAnEditor();
        loadChat(editor);

        JsonNode turn = editor.request(
                "session/prompt",
                object("sessionId", CHAT, "prompt", List.of(object("type", "text", "text", "And in French?"))));

        assertThat(turn.at("/result/stopReason").asText()).as("%s", turn).isEqualTo("end_turn");
        assertThat(claude.calls())
                .filteredOn(call -> call.stdin().contains("And in French?"))
                .singleElement()
                .satisfies(call -> {
                    assertThat(commandLine(call)).contains("--resume " + CHAT_CONVERSATION, "--model opus");
                    assertThat(call.stdin()).as("needs no recap").doesNotContain("It greets the world.");
                });
        assertThat(updates(editor))
                .filteredOn(update -> update.has("cost"))
                .extracting(update -> update.at("/cost/amount").asDouble())
                .containsExactly(0.0625, 0.5);

        RpcPeer later = editor();
        loadChat(later);
        assertThat(updates(later).toString())
                .containsSubsequence("It greets the world.", "And in French?", "Going on.");
    }

    @Test
    void addsUpTheLog() throws IOException {
        unpack();
        // Closing the killed job adds the last row.
        printed("jobs");

        assertHolds(Jsons.parse(printed("stats", "--json")), """
                {"calls": 13, "skipped_lines": 0,
                 "by_tool": {"acp": {"calls": 1}, "ask_claude": {"calls": 3}, "ask_cursor": {"calls": 6},
                             "second_opinion": {"calls": 2}, "undo": {"calls": 1}},
                 "by_agent": {
                   "claude": {"duration_ms": 1865, "input_tokens": 6000, "output_tokens": 400,
                              "list_price_estimate_usd": 0.96875, "outcomes": {"ok": 5, "usage_limit": 1},
                              "by_model": {"haiku": {"calls": 2}, "opus": {"calls": 2}, "sonnet": {"calls": 2}},
                              "caps": {"seven_day": {"share": 0.42, "as_of": "2026-12-25T15:51:22.577Z"}}},
                   "cursor": {"duration_ms": 1323, "input_tokens": 900, "output_tokens": 120,
                              "outcomes": {"ok": 2, "failed": 1, "interrupted": 1, "usage_limit": 1,
                                           "verify_failed": 1},
                              "writes": {"kept": 1, "undone": 1, "failed_check": 1}}}}""");
    }

    @Test
    void uninstallsFromTheInstallRecord() throws IOException {
        unpack();
        StandIn claude = sandbox.claude("");

        printed("uninstall");

        assertThat(claude.calls())
                .extracting(ReleasedHome::commandLine)
                .containsExactly(
                        "mcp remove --scope user agent-bridge",
                        "mcp add-json --scope user agent-bridge {\"command\":\"my-own-bridge\"}");
        assertThat(Files.readString(sandbox.home().resolve(".cursor/mcp.json")))
                .isEqualTo("{\"mcpServers\": {\"other\": {\"command\": \"other-server\"},},} // mine\n");
        assertThat(sandbox.home().resolve(".cursor/rules")).doesNotExist();
        assertThat(sandbox.home().resolve(".claude")).doesNotExist();
        assertThat(sandbox.state().toFile().list())
                .contains("config.json", "jobs", "log.jsonl")
                .doesNotContain(
                        "backups", "bin", "bridge.jar", "classes.jsa", "claude-md-snippet.md", "installed.json");
    }

    /** With the usage limits long past. */
    private void unpack() throws IOException {
        ReleasedHome.unpackFirst(sandbox, Instant.EPOCH);
    }

    private McpClient serve() throws IOException {
        unpack();
        return McpClient.start(sandbox);
    }

    private RpcPeer serveAnEditor() throws IOException {
        unpack();
        return editor();
    }

    private RpcPeer editor() {
        RpcPeer editor = new RpcPeer(sandbox, sandbox.jar("acp", "--agent", "claude"));
        editor.request("initialize", object("protocolVersion", 1));
        return editor;
    }

    private JsonNode loadChat(RpcPeer editor) {
        return editor.request(
                "session/load", object("sessionId", CHAT, "cwd", sandbox.workspace(), "mcpServers", List.of()));
    }

    private String printed(String... arguments) {
        Sandbox.Finished command = sandbox.runJar(arguments);
        assertThat(command.exitCode()).as("%s", command).isZero();
        return command.stdout();
    }

    private Path notes() {
        return sandbox.root().resolve("notes");
    }

    private List<String> loggedStatuses(String job) {
        return sandbox.logRows().stream()
                .filter(row -> row.path("job_id").asText().equals(job))
                .map(row -> row.path("status").asText())
                .toList();
    }

    private static String row(String job, String columns, Path directory) {
        return job + " 2026-12-25 15:51 " + columns + " " + directory;
    }

    private static McpClient.Result open(McpClient client, String job) {
        return client.call("job_result", "job_id", job);
    }

    private static String view(McpClient client, String job, String view) {
        return client.call("job_result", "job_id", job, "view", view).answer();
    }

    private static McpClient.Result undo(McpClient client, String job) {
        return client.call("job_control", "job_id", job, "action", "undo");
    }

    private static List<JsonNode> updates(RpcPeer editor) {
        return editor.received().stream()
                .map(frame -> frame.at("/params/update"))
                .filter(JsonNode::isObject)
                .toList();
    }

    /** A turn of an earlier conversation, whose cost Claude Code gives as a running total. */
    private static String claudeAnswers(String session, double totalCost) {
        ObjectNode message = ClaudeStream.message("Going on.").put("session_id", session);
        message.withObjectProperty("message").set("usage", object("input_tokens", 100));
        return StandIn.print(
                ClaudeStream.init().put("session_id", session),
                message,
                ClaudeStream.result("Going on.")
                        .put("session_id", session)
                        .put("total_cost_usd", totalCost)
                        .setAll(object("modelUsage", object("claude-stand-in", object("contextWindow", 200_000)))));
    }
}
