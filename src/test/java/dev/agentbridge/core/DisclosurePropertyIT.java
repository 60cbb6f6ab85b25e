package dev.agentbridge.core;

import static dev.agentbridge.core.PlantedSecrets.MARK;
import static dev.agentbridge.core.PlantedSecrets.ORDINARY;
import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.ClaudeFile;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.RpcPeer;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Takes planted secrets down every route that gathers text for an agent. None may reach an agent, a reply, the log or a
 * stored job, and the ordinary edit beside them must arrive. {@code -Ddisclosure.seeds=N} tries more repositories.
 */
class DisclosurePropertyIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final List<String> replies = new ArrayList<>();
    private PlantedSecrets planted;
    private StandIn cursor;
    private StandIn claude;
    private McpClient client;

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("disclosure.seeds", 1)).map(seed -> seed * 7919);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noMarkerLeavesAndTheOrdinaryEditArrives(long seed) throws IOException {
        planted = new PlantedSecrets(sandbox, seed);
        cursor = sandbox.cursor(CursorStream.answers("done"));
        claude = sandbox.claude(ClaudeStream.answers("done"));
        client = McpClient.start(sandbox.set("AGENT_BRIDGE_TOOLSET", "all"));

        reviews();
        attachments();
        conversations();
        writes();
        String news = sandbox.run(sandbox.jar("plugin", "news"), pluginRequest().toString())
                .stdout();

        assertThat(news).contains("modified app.js", "verify: exit code 1").doesNotContain(MARK);
        assertThat(replies).noneMatch(reply -> reply.contains(MARK));
        assertThat(Stream.concat(cursor.calls().stream(), claude.calls().stream()))
                .allSatisfy(call -> assertThat(call.stdin() + call.arguments() + call.environment())
                        .doesNotContain(MARK));
        try (Stream<Path> stored = Files.walk(sandbox.state().resolve("jobs"))) {
            assertThat(sandbox.state().resolve("log.jsonl")).content().doesNotContain(MARK);
            assertThat(stored.filter(Files::isRegularFile))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(file).content().doesNotContain(MARK));
        }
    }

    private void reviews() {
        arrives(cursor, () -> command("review"));
        arrives(claude, () -> tool("second_opinion", "question", "q", "diff", "HEAD"));
        sandbox.git("add", "-A");
        arrives(cursor, () -> command("review", "--staged"));
        sandbox.git("commit", "-q", "-m", "Edit");
        arrives(claude, () -> tool("second_opinion", "question", "q", "diff", "HEAD~1...HEAD"));
        sandbox.git("reset", "-q", "HEAD~1");
    }

    private void attachments() throws IOException {
        List<String> files =
                Stream.concat(planted.files.stream(), Stream.of("app.js")).toList();
        arrives(cursor, () -> tool("ask_cursor", "task", "Use " + planted.key, "files", files));
        arrives(claude, () -> tool("query", "prompt", "t", "files", files));
        arrives(claude, () -> command("ask", "claude", "--file", files.get(0), "--file", "app.js", "t"));
        arrives(
                cursor,
                () -> sandbox.run(sandbox.jar("ask", "cursor", "--stdin", "t"), sandbox.git("diff"))
                        .toString());

        List<JsonNode> blocks = new ArrayList<>();
        for (String name : files) {
            Path file = sandbox.workspace().resolve(name);
            blocks.add(object(
                    "type",
                    "resource",
                    "resource",
                    object("uri", file.toUri() + "#L1:9", "text", Files.readString(file))));
        }
        RpcPeer editor = new RpcPeer(sandbox, sandbox.jar("acp", "--agent", "cursor", "--force"));
        editor.request("initialize", object("protocolVersion", 1));
        JsonNode chat = editor.request("session/new", object("cwd", sandbox.workspace(), "mcpServers", List.of()))
                .findValue("sessionId");
        arrives(
                cursor,
                () -> editor.request("session/prompt", object("sessionId", chat, "prompt", blocks))
                        .toString());
    }

    private void conversations() throws IOException {
        ClaudeFile.write(
                sandbox,
                "talk",
                0,
                ClaudeFile.user("Log in with " + planted.values.get(0)),
                ClaudeFile.user(planted.talk()).put("isCompactSummary", true),
                ClaudeFile.call("1", "ExitPlanMode", "plan", planted.talk()),
                ClaudeFile.call(
                        "2", "TodoWrite", "todos", List.of(object("content", planted.talk(), "status", "pending"))),
                ClaudeFile.call("3", "Bash", "command", "make"),
                ClaudeFile.result("3", true, "Exit code 1\n" + planted.talk()),
                ClaudeFile.reply(planted.talk()));

        replies.add(command("handoff", "--print"));
        arrives(
                cursor,
                () -> sandbox.run(sandbox.jar("plugin", "run"), pluginRequest().toString())
                        .toString());
        arrives(cursor, () -> command("handoff"));
        arrives(claude, () -> tool("ask_claude", "task", "t", "continue_from", "last"));

        String project = sandbox.workspace().toString().substring(1).replace('/', '-');
        sandbox.write(
                sandbox.home().resolve(".cursor/projects/" + project + "/agent-transcripts/c/c.jsonl"),
                object(
                                "role",
                                "user",
                                "message",
                                object("content", List.of(object("type", "text", "text", planted.talk()))))
                        + "\n");
        arrives(claude, () -> command("handoff", "--from", "cursor"));

        JsonNode said = object("type", "UserMessage", "content", List.of(object("text", planted.talk())));
        sandbox.write(
                sandbox.home().resolve(".codex/sessions/2030/01/01/rollout-" + CursorStream.SESSION + ".jsonl"),
                object("type", "session_meta", "payload", object("cwd", sandbox.workspace())) + "\n"
                        + object("type", "event_msg", "payload", object("type", "item_completed", "item", said))
                        + "\n");
        arrives(
                cursor,
                () -> command("handoff", "--from", "codex", "--to", "cursor", "--session", CursorStream.SESSION));
    }

    /** The agent adds a line to each file, so each patch shows the secret beside it, and the check prints them all. */
    private void writes() {
        String edits = "for f in app.js " + planted.quotedFiles() + "; do echo \"line $N\" >> \"$f\"; done\n";
        String check = "cat app.js " + planted.quotedFiles() + "; git diff; false";
        sandbox.cursor(edits + CursorStream.answers("done"));
        arrives(cursor, () -> tool("ask_cursor", "task", "t", "mode", "write", "verify", check, "retries", 1));
        replies.add(tool("job_result", "job_id", "last", "view", "diff"));
        replies.add(tool("job_result", "job_id", "last", "view", "receipt"));
        arrives(claude, () -> tool("ask_claude", "task", "t", "continue_from", "last"));

        replies.add(tool("ask_cursor", "task", "t", "mode", "write", "hold", true, "verify", "true"));
        Stream.concat(planted.files.stream(), Stream.of("app.js")).forEach(this::addUsersLine);
        arrives(cursor, () -> tool("ask_cursor", "task", "t", "mode", "write", "continue_from", "last"));
        assertThat(cursor.call(cursor.calls().size()).stdin()).contains("conflicting changes (diff)");

        sandbox.write("app.js", ORDINARY + "\n");
        sandbox.cursor(StandIn.print(CursorStream.init()) + edits + "grep -q 'Stop there' $CALL/stdin || {\n"
                + StandIn.waitFor(sandbox.root().resolve("never")) + "}\n" + CursorStream.finishes("done"));
        int steered = cursor.calls().size() + 1;
        String job = client.call("ask_cursor", "task", "t", "mode", "write", "wait_seconds", 0)
                .jobId();
        Waits.until(
                "the last file is edited",
                () -> Files.readString(sandbox.workspace().resolve(planted.files.get(4)))
                        .endsWith("line " + steered + "\n"));
        arrives(
                cursor,
                () -> tool("job_control", "job_id", job, "action", "steer", "message", "Stop there, " + planted.key)
                        + tool("job_result", "job_id", job));

        sandbox.cursor(edits + StandIn.print(CursorStream.init()) + CursorStream.hitsLimit());
        sandbox.write("app.js", ORDINARY + "\n");
        arrives(claude, () -> tool("ask_cursor", "task", "t", "mode", "write"));
    }

    private JsonNode pluginRequest() {
        return object(
                "host",
                "claude",
                "conversation",
                "talk",
                "directory",
                sandbox.workspace(),
                "file",
                ClaudeFile.path(sandbox, "talk"),
                "lastRow",
                "",
                "agent",
                "cursor",
                "task",
                "t");
    }

    private void addUsersLine(String file) {
        sandbox.run(sandbox.command(List.of("sh", "-c", "echo mine >> \"$1\"", "sh", file)), "");
    }

    private void arrives(StandIn agent, Supplier<String> route) {
        int before = agent.calls().size();
        String reply = route.get();
        replies.add(reply);

        assertThat(agent.calls()).as(reply).hasSizeGreaterThan(before);
        assertThat(agent.call(agent.calls().size()).stdin())
                .contains(ORDINARY, "withheld")
                .doesNotContain(MARK);
    }

    private String command(String... arguments) {
        return sandbox.runJar(arguments).toString();
    }

    private String tool(String name, Object... arguments) {
        return client.call(name, arguments).text();
    }
}
