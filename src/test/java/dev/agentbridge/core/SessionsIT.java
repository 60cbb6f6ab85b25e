package dev.agentbridge.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Session;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SessionsIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aSessionResumesInItsOwnDirectoryWithoutItsMode() {
        StandIn cursor = sandbox.cursor(CursorStream.answers("done"));
        sandbox.write("project/a.txt", "a");
        McpClient.startHere(sandbox)
                .call("ask_cursor", "task", "a", "cwd", "project", "mode", "write", "model", "chosen");
        McpClient otherWindow = McpClient.startHere(sandbox);

        assertThat(otherWindow
                        .call("ask_cursor", "task", "b", "session_id", CursorStream.SESSION)
                        .status())
                .isEqualTo("ok");
        PolicyIT.assertRefused(otherWindow.call("ask_cursor", "task", "b", "session_id", "unknown"), "session_id");
        PolicyIT.assertRefused(
                otherWindow.call("ask_cursor", "task", "b", "session_id", CursorStream.SESSION, "cwd", "."),
                "belongs to");
        PolicyIT.assertRefused(
                otherWindow.call("ask_claude", "task", "b", "session_id", CursorStream.SESSION), "with cursor");

        assertThat(cursor.calls()).hasSize(2);
        assertThat(cursor.call(2).workingDirectory())
                .isEqualTo(sandbox.workspace().resolve("project"));
        assertThat(String.join(" ", cursor.call(2).arguments()))
                .contains(CursorStream.SESSION, "--mode ask", "chosen")
                .doesNotContain("--force");
    }

    @Test
    void twoCallsOnOneSessionRunInTurnAndACumulativeCostCountsOnce() {
        Path gate = sandbox.root().resolve("gate");
        StandIn claude = sandbox.claude(StandIn.print(ClaudeStream.init(), ClaudeStream.message("done"))
                + StandIn.waitFor(gate) + "if [ $N = 1 ]; then\n" + StandIn.print(ClaudeStream.result("done"))
                + "else\n" + StandIn.print(ClaudeStream.result("done").put("total_cost_usd", 0.35)) + "fi");
        McpClient first = McpClient.startHere(sandbox);
        McpClient second = McpClient.startHere(sandbox);
        int opening = first.send("ask_claude", "task", "a");
        Waits.until(
                "the session is stored",
                () -> !new SessionStore(sandbox.state()).newest(1).isEmpty());

        int following = second.send("ask_claude", "task", "b", "session_id", ClaudeStream.SESSION);
        second.progress("waiting for another call on this session");
        assertThat(claude.calls()).hasSize(1);
        sandbox.write(gate, "");

        assertThat(first.result(opening).meta().get("totalCostUsd").asDouble()).isEqualTo(0.25);
        assertThat(second.result(following).meta().get("totalCostUsd").asDouble())
                .isEqualTo(0.1);
        Session session = new SessionStore(sandbox.state()).newest(1).get(0);
        assertThat(session.costUsd()).isEqualTo(0.35);
        assertThat(session.turns()).isEqualTo(2);
    }
}
