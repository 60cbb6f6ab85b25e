package dev.agentbridge.mcp;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Claude Code, as the client and as the backend of the claude-mcp-bridge tools. */
class ClaudeCodeInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void itsModelReceivesTheAnswerOfAskCursor() throws IOException {
        StandIn cursor = sandbox.cursor(CursorStream.answers("The answer is marmalade."));
        MockApi api = MockApi.start(
                sandbox,
                uses("mcp__agent-bridge__ask_cursor", "task", "Name a spread"),
                uses("mcp__agent-bridge__bridge_status"),
                says("Done."));

        runClient("default");

        assertThat(cursor.call(1).stdin()).contains("Name a spread");
        assertThat(api.requests().get(0).toString())
                .contains("Call these tools yourself", "call job_result with view diff.");
        assertThat(api.requests().get(1).get("messages").toString()).contains("The answer is marmalade.", "status: ok");
        assertThat(api.requests().get(2).get("messages").toString()).contains("wait: no limit");
    }

    @Test
    void inPlanModeItCallsSecondOpinionThoughNotAsk() throws IOException {
        StandIn cursor = sandbox.cursor(CursorStream.answers("The plan is sound."));
        MockApi api = MockApi.start(
                sandbox,
                uses("mcp__agent-bridge__second_opinion", "question", "Sound?", "reviewers", List.of("cursor")),
                uses("mcp__agent-bridge__ask_cursor", "task", "Edit", "mode", "write"),
                says("Done."));

        runClient("plan");

        assertThat(api.requests().get(1).get("messages").toString()).contains("The plan is sound.");
        assertThat(cursor.calls()).hasSize(1);
    }

    @Test
    void queryCantWriteByDefault() throws IOException {
        Path file = sandbox.workspace().resolve("made.txt");
        MockApi api = MockApi.start(
                sandbox,
                uses("Write", "file_path", file, "content", "x"),
                uses("Bash", "command", "touch made.txt"),
                says("I could not."));
        McpClient client = McpClient.start(sandbox.set("AGENT_BRIDGE_TOOLSET", "claude-mcp-bridge"));

        assertThat(client.call("query", "prompt", "Make a file").answer()).startsWith("I could not.");
        assertThat(file).doesNotExist();
        assertThat(api.requests().get(0).get("tools"))
                .extracting(tool -> tool.get("name").asText())
                .contains("Read", "Glob", "Grep")
                .doesNotContain("Write", "Edit", "Bash");
    }

    private void runClient(String permissionMode) {
        List<String> server = sandbox.jarCommand(List.of());
        JsonNode entry = object("command", server.get(0), "args", server.subList(1, server.size()), "alwaysLoad", true);
        Sandbox.Finished claude = sandbox.run(
                sandbox.command(List.of(
                        RealPrograms.CLAUDE.toString(),
                        "-p",
                        "--permission-mode=" + permissionMode,
                        "--allowedTools=mcp__agent-bridge",
                        "--mcp-config=" + object("mcpServers", object("agent-bridge", entry)))),
                "Go");
        assertThat(claude.stdout()).as(claude.stderr()).contains("Done.");
    }
}
