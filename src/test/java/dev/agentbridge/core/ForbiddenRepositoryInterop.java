package dev.agentbridge.core;

import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.PlanUser;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Claude Code reads a repository that forbids Cursor, and its conversation must then stay with it. */
class ForbiddenRepositoryInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void neitherItsOwnReadNorASubagentsReachesCursor() throws IOException {
        StandIn cursor = sandbox.cursor(CursorStream.answers("Cursor is done."));
        Path rules = sandbox.write(
                sandbox.root().resolve("client/.agent-bridge.json"), "{\"allowed_agents\": [\"claude\"]}");
        Path file = sandbox.write(rules.resolveSibling("a.c"), "their code\n");
        String added = "--add-dir=" + rules.getParent();
        sandbox.commitAll();
        PlanUser user = new PlanUser(sandbox.withoutClassArchive());
        user.install();

        user.script(uses("Read", "file_path", file.toString()), says("It says: their code"));
        assertThat(user.prompts(added, "--permission-mode=default", "Look at it."))
                .contains("their code");
        assertThat(sandbox.runJar("handoff").stderr()).contains(rules.toString());
        assertThat(user.prompts("--continue", "/cursor Carry on.")).contains(rules.toString());

        user.script(
                uses(
                        "Agent",
                        "description",
                        "Look",
                        "prompt",
                        "Look around.",
                        "subagent_type",
                        "general-purpose",
                        "run_in_background",
                        false),
                uses("Read", "file_path", file.toString()),
                says("Found their code"),
                says("It says: their code"));
        assertThat(user.prompts(added, "--permission-mode=default", "Have it looked at."))
                .contains("It says");
        assertThat(sandbox.runJar("handoff").stderr()).contains("Have it looked at.", rules.toString());
        assertThat(cursor.calls()).isEmpty();

        user.script(says("I read nothing."));
        user.prompts(added, "--permission-mode=default", "Only talk.");
        assertThat(sandbox.runJar("handoff").stdout()).isEqualTo("Cursor is done.\n");
    }
}
