package dev.agentbridge.mcp;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WorktreeInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void afterTheRealClaudeCodeEntersAWorktreeItsCallsGoThere() throws IOException {
        sandbox.commitAll();
        sandbox.cursor("echo x > made$N\n" + CursorStream.answers("Made."));
        JsonNode write = uses("mcp__agent-bridge__ask_cursor", "task", "Make a file", "mode", "write");
        MockApi api = MockApi.start(
                sandbox,
                write,
                uses("EnterWorktree", "name", "side"),
                uses("mcp__agent-bridge__job_control", "job_id", "last", "action", "undo"),
                uses(
                        "mcp__agent-bridge__ask_cursor",
                        "task",
                        "More",
                        "mode",
                        "write",
                        "session_id",
                        CursorStream.SESSION),
                write,
                says("Done."));
        List<String> server = sandbox.jarCommand(List.of());
        JsonNode entry = object("command", server.get(0), "args", server.subList(1, server.size()), "alwaysLoad", true);

        Sandbox.Finished claude = sandbox.run(
                sandbox.command(List.of(
                        RealPrograms.CLAUDE.toString(),
                        "-p",
                        "--allowedTools=mcp__agent-bridge,EnterWorktree",
                        "--add-dir=" + sandbox.root(),
                        "--mcp-config=" + object("mcpServers", object("agent-bridge", entry)))),
                "Go");

        assertThat(claude.stdout()).as(claude.stderr()).contains("Done.");
        assertThat(sandbox.workspace().resolve(".claude/worktrees/side/made2")).exists();
        assertThat(sandbox.workspace().resolve("made1"))
                .as("the main checkout's write is not undone")
                .exists();
        assertThat(sandbox.workspace().resolve("made2")).doesNotExist();
        assertThat(api.requests().get(4).get("messages").toString())
                .contains("There is no job in this workspace yet", "another worktree");
    }
}
