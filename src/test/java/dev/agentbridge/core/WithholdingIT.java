package dev.agentbridge.core;

import static dev.agentbridge.core.PolicyIT.assertRefused;
import static dev.agentbridge.testing.ClaudeFile.call;
import static dev.agentbridge.testing.ClaudeFile.reply;
import static dev.agentbridge.testing.ClaudeFile.result;
import static dev.agentbridge.testing.ClaudeFile.user;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.ClaudeFile;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What stays away from an agent, and what the agent and the user are told of it. */
class WithholdingIT {
    private static final String ONLY_CLAUDE = "{\"allowed_agents\": [\"claude\"]}";
    private static final String TOKEN = "ghp_" + "a1".repeat(18);

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private StandIn cursor;
    private StandIn claude;

    @BeforeEach
    void installAgents() {
        cursor = sandbox.cursor(CursorStream.answers("done"));
        claude = sandbox.claude(ClaudeStream.answers("done"));
    }

    @Test
    void aReviewNamesSecretStoresAndSendsTheRest() {
        sandbox.write("app.js", "old\n");
        sandbox.commitAll();
        sandbox.write("app.js", "edited\ntoken = '" + TOKEN + "'\n");
        sandbox.write(".env", "PW=hunter2-in-env\n");
        sandbox.write("deploy/id_rsa", "private-bytes\n");
        sandbox.write(".env.example", "PW=fill-me-in\n");

        Sandbox.Finished review = sandbox.runJar("review", "--reviewer", "cursor");

        assertThat(cursor.call(1).stdin())
                .contains(
                        "+edited",
                        "+token = '[REDACTED]'",
                        "+PW=fill-me-in",
                        ".env, deploy/id_rsa (looks like a secret store)")
                .doesNotContain("hunter2", "private-bytes", TOKEN);
        assertThat(review.stderr())
                .contains("Withheld from cursor: .env, deploy/id_rsa (looks like a secret store); keys");
    }

    @Test
    void aDeniedFileIsKeptFromThatAgentAndFromEveryAgentThatTheHostAsks() {
        sandbox.write("conf/prod.cfg", "old\n");
        sandbox.write("ignored.cfg", "old\n");
        sandbox.write(".cursorignore", "ignored.cfg\n");
        sandbox.commitAll();
        sandbox.write("conf/prod.cfg", "kept-from-claude\n");
        sandbox.write("ignored.cfg", "kept-from-cursor\n");
        sandbox.write("code.txt", "for everyone\n");
        Path settings = denyToClaude("**/prod.cfg");

        assertThat(sandbox.runHere("review").stderr()).contains("conf/prod.cfg (denied in " + settings + ")");
        assertThat(claude.call(1).stdin()).contains("kept-from-cursor").doesNotContain("kept-from-claude");
        assertThat(cursor.call(1).stdin()).contains("kept-from-claude").doesNotContain("kept-from-cursor");

        McpClient.start(sandbox, sandbox.jar(), "claude-code")
                .call("second_opinion", "question", "q", "diff", "uncommitted", "reviewers", List.of("cursor"));
        sandbox.set("CLAUDECODE", 1).runHere("review", "--reviewer", "cursor");
        assertThat(List.of(cursor.call(2), cursor.call(3)))
                .allSatisfy(
                        call -> assertThat(call.stdin()).contains("prod.cfg").doesNotContain("kept-from"));

        sandbox.write(settings, "{\"permissions\": {\"deny\": [");
        Sandbox.Finished unreadable = sandbox.runHere("review", "--reviewer", "cursor");
        assertThat(unreadable.exitCode()).isOne();
        assertThat(unreadable.stdout() + unreadable.stderr()).contains("refused", settings.toString());
        assertThat(cursor.calls()).hasSize(3);
    }

    @Test
    void anAttachmentIsJudgedByItsNameAndByWhereItLeads() throws IOException {
        sandbox.write(sandbox.state().resolve("config.json"), "{\"withhold\": [\"/data/\"]}");
        sandbox.write("data/customers.csv", "first-secret\n");
        Files.createSymbolicLink(sandbox.workspace().resolve("notes.txt"), sandbox.write(".env", "second-secret\n"));
        sandbox.write("a.txt", "ordinary\n");
        List<String> files = List.of("data/customers.csv", "notes.txt", "a.txt");
        McpClient client = McpClient.start(sandbox.set("AGENT_BRIDGE_TOOLSET", "all"));

        assertThat(client.call("ask_cursor", "task", "Use " + TOKEN, "files", files)
                        .receipt())
                .contains("data/customers.csv (matches withhold in", ".env (looks like");
        assertThat(client.call("query", "prompt", "t", "files", files).text())
                .contains("Files included: a.txt\n", "Files skipped: data/customers.csv is withheld");
        assertThat(List.of(cursor.call(1), claude.call(1)))
                .allSatisfy(call -> assertThat(call.stdin())
                        .contains("ordinary", "withheld")
                        .doesNotContain("-secret", TOKEN));
    }

    @Test
    void noAgentStartsAboveARepositoryThatForbidsIt() throws IOException {
        sandbox.write(".gitignore", "clients/\n");
        sandbox.write("own/a.txt", "");
        sandbox.commitAll();
        Path rules = sandbox.write("clients/big/.agent-bridge.json", ONLY_CLAUDE);
        sandbox.git("-C", "clients/big", "init", "-q");
        McpClient client = McpClient.start(sandbox);

        assertRefused(client.call("ask_cursor", "task", "t"), rules.toString());
        Sandbox.Finished background = sandbox.runJar("ask", "cursor", "--background", "t");
        assertThat(background.exitCode()).isOne();
        assertThat(background.stderr()).contains(rules.toString());
        assertThat(client.call("ask_claude", "task", "t").status()).isEqualTo("ok");
        assertThat(client.call("ask_cursor", "task", "t", "cwd", "own").status())
                .isEqualTo("ok");

        Files.createSymbolicLink(sandbox.workspace().resolve("own/linked"), rules.getParent());
        assertRefused(client.call("ask_cursor", "task", "t", "cwd", "own"), rules.toString());

        sandbox.claude("echo \"You've hit your limit\" >&2; exit 1");
        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"cursor\"]}");
        assertThat(client.call("ask_claude", "task", "t").receipt())
                .contains("cursor was passed over", rules.toString());

        sandbox.write(rules, "{\"read_only\": true}");
        assertRefused(client.call("ask_cursor", "task", "t", "mode", "write"), rules.toString());
        assertThat(cursor.calls()).hasSize(1);
    }

    @Test
    void aConversationThatTouchedAForbiddenRepositoryStaysWithItsHost() throws IOException {
        Path rules = sandbox.write(sandbox.home().resolve("client/.agent-bridge.json"), ONLY_CLAUDE);
        String file = sandbox.write(rules.resolveSibling("a.c"), "").toString();
        List<List<ObjectNode>> ways = List.of(
                List.of(call("1", "Read", "file_path", file)),
                List.of(call("1", "Grep", "pattern", "x", "path", sandbox.home().toString())),
                List.of(call("1", "Bash", "command", "cd ~/client && git log")),
                List.of(call("1", "Bash", "command", "./find.sh"), result("1", false, file + ":3:text")),
                List.of(call("1", "mcp__files__read", "paths", List.of(file))),
                List.of(call("1", "Read", "file_path", file).put("isSidechain", true)),
                List.of(user("<bash-input>cat ~/client/a.c</bash-input>")),
                List.of(Jsons.object(
                        "type", "attachment", "attachment", Jsons.object("type", "file", "filename", file))));
        for (List<ObjectNode> way : ways) {
            ClaudeFile.write(
                    sandbox,
                    "talk",
                    0,
                    Stream.concat(Stream.of(user("Go.")), way.stream()).toArray());

            assertThat(sandbox.runHere("handoff").stderr())
                    .as("%s", way)
                    .contains("cursor may not be used here", rules.toString());
        }
        assertThat(cursor.calls()).isEmpty();

        ClaudeFile.write(
                sandbox, "talk", 0, user("Go."), call("1", "Read", "file_path", file), reply("Their algorithm."));
        sandbox.runHere("handoff", "--to", "claude");
        assertThat(claude.call(1).stdin()).contains("Their algorithm.");
        assertThat(sandbox.runHere("ask", "cursor", "--continue-from", "last", "Go on.")
                        .stderr())
                .contains("Withheld from cursor", rules.toString());
        assertThat(cursor.call(1).stdin()).contains("Go on.").doesNotContain("Their algorithm.");
    }

    @Test
    void aLookAlikeFoldersConversationIsNotTaken() throws IOException {
        Path theirs = sandbox.write("my_app/a.txt", "").getParent();
        Path ours = sandbox.write("my-app/a.txt", "").getParent();
        cursorConversation(ours, "unproven", 3, "a.txt");

        Sandbox.Finished unproven = handOffIn(ours);
        assertThat(unproven.exitCode()).isOne();
        assertThat(unproven.stderr()).contains(theirs.toString(), "--session unproven");
        assertThat(claude.calls()).isEmpty();
        assertThat(handOffIn(ours, "--session", "unproven").stdout()).isEqualTo("done\n");

        cursorConversation(ours, "held-here", 2, ours + "/a.txt");
        cursorConversation(ours, "held-there", 1, theirs + "/a.txt");
        handOffIn(ours);
        assertThat(claude.call(2).stdin()).contains("held-here").doesNotContain("held-there");

        Path nested = sandbox.write("shop/api/a.txt", "").getParent();
        cursorConversation(nested, "shop", 0, "a.txt");
        assertThat(handOffIn(nested).stdout()).isEqualTo("done\n");
        sandbox.write("shop-api/a.txt", "");
        assertThat(handOffIn(nested).stderr()).contains("shop-api", "--session shop");
    }

    @Test
    void aHeldResultDoesNotLandInAReadOnlyRepository() throws IOException {
        sandbox.cursor("mkdir lib; echo new > lib/a.txt\n" + CursorStream.answers("done"));
        sandbox.commitAll();
        sandbox.runHere("ask", "cursor", "--write", "--hold", "t");

        for (String folder : List.of("", "lib/")) {
            Path rules = sandbox.write(folder + ".agent-bridge.json", "{\"read_only\": true}");
            Sandbox.Finished apply = sandbox.runHere("apply", "last");

            assertThat(apply.stdout() + apply.stderr()).contains(rules + " sets read_only");
            assertThat(sandbox.workspace().resolve("lib/a.txt")).doesNotExist();
            Files.delete(rules);
        }
        assertThat(sandbox.runHere("apply", "last").exitCode()).isZero();
    }

    @Test
    void aHostIsNotShownWhatIsDeniedToItAndTheUserSeesAll() {
        sandbox.cursor("echo after >> prod.cfg; echo edited > z.txt\n" + CursorStream.answers("done"));
        sandbox.write("prod.cfg", "kept-from-claude\n");
        sandbox.commitAll();
        denyToClaude("prod.cfg");
        sandbox.runHere("ask", "cursor", "--write", "--verify", "cat prod.cfg", "t");
        assertThat(sandbox.runHere("jobs", "last", "--full").stderr()).contains("kept-from-claude");
        McpClient host = McpClient.start(sandbox, sandbox.jar(), "claude-code");

        for (String view : List.of("answer", "receipt")) {
            assertThat(host.call("job_result", "job_id", "last", "view", view).text())
                    .contains("modified prod.cfg", "+edited", "Left out of this patch: prod.cfg")
                    .doesNotContain("kept-from");
        }
        for (int offset = 0; offset < 130; offset++) {
            assertThat(host.call("job_result", "job_id", "last", "view", "diff", "offset", offset)
                            .text())
                    .contains("+edited")
                    .doesNotContain("from-claude\n", "after");
        }
        assertThat(sandbox.runJar("jobs", "last", "--diff").stdout()).contains(" kept-from-claude\n+after");

        sandbox.set("CLAUDECODE", 1);
        assertThat(sandbox.runJar("jobs", "last").toString())
                .contains("+edited")
                .doesNotContain("kept-from");
        assertThat(sandbox.runJar("jobs", "last", "--diff").toString())
                .contains("your own terminal")
                .doesNotContain("kept-from");
    }

    @Test
    void aHostCannotReadTheJobsOfAnotherRepositoryThatForbidsIt() {
        Path client = sandbox.write(sandbox.home().resolve("client/.agent-bridge.json"), ONLY_CLAUDE)
                .getParent();
        String job = McpClient.start(sandbox)
                .call("ask_claude", "task", "Their plans", "cwd", client.toString())
                .jobId();
        McpClient elsewhere = McpClient.start(sandbox, sandbox.jar(), "Cursor");
        McpClient inside = McpClient.start(sandbox, sandbox.jar().directory(client.toFile()), "Cursor");

        assertRefused(elsewhere.call("job_result", "job_id", job), "another repository");
        assertThat(elsewhere.call("bridge_status").text())
                .contains("recent jobs")
                .doesNotContain("Their plans");
        assertThat(inside.call("job_result", "job_id", job).answer()).isEqualTo("done");
    }

    private Path denyToClaude(String pattern) {
        return sandbox.write(
                sandbox.home().resolve(".claude/settings.json"),
                "{\"permissions\": {\"deny\": [\"Read(" + pattern + ")\"]}}");
    }

    private void cursorConversation(Path directory, String id, int age, String read) throws IOException {
        String project = directory.toString().substring(1).replaceAll("[^A-Za-z0-9]", "-");
        Path file = sandbox.write(
                sandbox.home()
                        .resolve(".cursor/projects/" + project + "/agent-transcripts/" + id + "/" + id + ".jsonl"),
                """
                {"role":"user","message":{"content":[{"type":"text","text":"I am %s."}]}}
                {"role":"assistant","message":{"content":[{"type":"tool_use","name":"Read","input":{"path":"%s"}}]}}
                """.formatted(id, read));
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(60L * age)));
    }

    private Sandbox.Finished handOffIn(Path directory, String... more) {
        String[] arguments = Stream.concat(Stream.of("handoff", "--from", "cursor"), Stream.of(more))
                .toArray(String[]::new);
        return sandbox.run(sandbox.jar(arguments).directory(directory.toFile()), "");
    }
}
