package dev.agentbridge.agents.codex;

import static dev.agentbridge.agents.codex.RealCodex.calls;
import static dev.agentbridge.agents.codex.RealCodex.patch;
import static dev.agentbridge.agents.codex.RealCodex.shell;
import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Codex as our host, with a scripted mock as its model. */
class CodexHostInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox("hé me");

    @Test
    void itsCallsStayOnItsOwnLoginThoughTheFirstInstallWasForAnother() throws IOException {
        sandbox.commitAll();
        RealCodex codex = RealCodex.start(
                sandbox,
                calls("mcp__agent_bridge__ask_codex({task: 'Name a spread'})"),
                says("Marmalade."),
                says("Done."));
        // This folder has no login, and its provider is a mock of its own.
        MockApi other = MockApi.serve(sandbox, "mock-openai.mjs", says("From the other login."));
        Path work = sandbox.home().resolve(".codex-work");
        sandbox.write(
                work.resolve("config.toml"),
                Files.readString(codex.config()).replace(codex.api().url(), other.url()));
        sandbox.withoutClassArchive().set("CODEX_HOME", work).install();
        sandbox.unset("CODEX_HOME").install();
        codex.configure("required = true\ndefault_tools_approval_mode = \"approve\"\n");

        assertThat(exec(codex, "read-only")).contains("Marmalade.");

        assertThat(other.requests()).isEmpty();
        assertThat(sandbox.state().resolve("bin/agent-bridge")).content().contains(work.toString());
    }

    @Test
    void onceApprovedItAsksClaudeButGetsNoWriteWhenReadOnlyAndNoSecondHop() throws IOException {
        sandbox.commitAll();
        String plan = "mcp__agent_bridge__ask_claude({task: 'Name a spread'})";
        String write = "mcp__agent_bridge__ask_claude({task: 'Delegate', mode: 'write'})";
        RealCodex codex = RealCodex.start(
                sandbox,
                calls(plan),
                says("1"),
                calls(plan, write),
                says("2"),
                calls(write),
                says("3"),
                calls(plan),
                says("4"));
        Path launcher = sandbox.state().resolve("bin/agent-bridge");
        MockApi claude = MockApi.start(
                sandbox,
                says("Marmalade."),
                uses("Bash", "command", StandIn.quote(launcher) + " ask codex Again"),
                says("Tried."));
        String before = Files.readString(codex.config());

        sandbox.cursor("");
        sandbox.withoutClassArchive().install("--no-plugin", "--allow");
        // Without this, the first request may leave before a server on a busy machine is up.
        codex.configure("required = true\n");
        assertThat(exec(codex, "workspace-write")).contains("approval").doesNotContain("Marmalade.");
        assertThat(codex.lastRequest())
                .contains(
                        "Use ask_cursor to implement",
                        "Use ask_claude for plans, architecture and review, and with web for research.");

        sandbox.install("--no-plugin", "--allow-writes");
        assertThat(exec(codex, "read-only")).contains("Marmalade.", "Your own sandbox is read-only");
        assertThat(claude.requests()).hasSize(1);

        assertThat(exec(codex, "workspace-write")).contains("Tried.");
        assertThat(claude.requests().get(2).get("messages").toString()).contains("refused a second hop");

        sandbox.set("AGENT_BRIDGE_DEPTH", 1);
        assertThat(exec(codex, "read-only")).contains("AGENT_BRIDGE_DEPTH is 1");

        sandbox.unset("AGENT_BRIDGE_DEPTH");
        assertThat(sandbox.runJar("doctor").stdout()).containsPattern("ok +Codex server");
        sandbox.runJar("uninstall");
        assertThat(Files.readString(codex.config())).startsWith(before).doesNotContain("agent-bridge]", "approve");
    }

    @Test
    void itsConversationGoesToAnotherAgent() throws IOException {
        sandbox.write("AGENTS.md", "Hidden instructions.");
        sandbox.commitAll();
        RealCodex codex = RealCodex.start(
                        sandbox,
                        calls(patch("*** Add File: cache.txt\n+x"), shell("echo Broken; false")),
                        says("Half done."),
                        says("Ours."))
                .needingItsSandbox();
        codex.run("Add a cache.", "exec", "--sandbox", "workspace-write", "-");
        sandbox.runJar("ask", "codex", "A later run of ours.");
        StandIn cursor = sandbox.cursor(CursorStream.answers("Taken over."));

        assertThat(sandbox.runJar("handoff", "--from", "codex").stdout()).isEqualTo("Taken over.\n");

        assertThat(cursor.call(1).stdin())
                .containsSubsequence("Add a cache.", "> Half done.", "cache.txt", "echo Broken; false\n> Broken")
                .doesNotContain("Hidden instructions", "later run");
    }

    @Test
    void aConversationWhoseSubagentReadAForbiddenRepositoryStaysWithIt() throws IOException {
        Path rules =
                sandbox.write(sandbox.root().resolve("client/.agent-bridge.json"), "{\"allowed_agents\": [\"codex\"]}");
        Path file = sandbox.write(rules.resolveSibling("a.c"), "their-code");
        String inSubagent = "Message Type: NEW_TASK";
        RealCodex codex = RealCodex.start(
                        sandbox,
                        collaborates(
                                "spawn_agent",
                                Jsons.object("task_name", "a", "message", "Look.", "fork_turns", "none")),
                        calls(shell("cat " + file)).put("match", inSubagent),
                        says("Seen.").put("match", inSubagent),
                        collaborates("wait_agent", Jsons.object()),
                        says("Half done."))
                .needingItsSandbox();
        codex.run("Have it looked at.", "exec", "--skip-git-repo-check", "-");
        StandIn cursor = sandbox.cursor(CursorStream.answers("Taken over."));

        assertThat(codex.requests().toString()).contains("their-code");
        assertThat(sandbox.runJar("handoff", "--from", "codex").stderr()).contains(rules.toString());
        assertThat(cursor.calls()).isEmpty();
    }

    private static JsonNode collaborates(String tool, JsonNode input) {
        return Jsons.object("tool_use", Jsons.object("name", tool, "namespace", "collaboration", "input", input));
    }

    private static String exec(RealCodex codex, String mode) {
        return codex.run("Go", "exec", "--json", "--sandbox", mode, "-").stdout();
    }
}
