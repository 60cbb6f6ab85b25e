package dev.agentbridge.agents.codex;

import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.PlanUser;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A conversation that is capped in Cursor goes on in the real Claude Code or Codex, by {@code handoff}. */
class FromCursorInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @BeforeEach
    void beCappedInCursor() {
        sandbox.withoutClassArchive().cursor(CursorStream.hitsLimit());
        sandbox.commitAll();
        String project = sandbox.workspace().toString().substring(1).replace('/', '-');
        sandbox.write(sandbox.home().resolve(".cursor/projects/" + project + "/agent-transcripts/c1/c1.jsonl"), """
                {"role":"user","message":{"content":[{"type":"text","text":"<user_query>Add a cache.</user_query>"}]}}
                {"type":"turn_ended","status":"error"}
                """);
    }

    @Test
    void withClaudeAlone() throws IOException {
        PlanUser claude = new PlanUser(sandbox);
        sandbox.install("--no-plugin", "--agents", "cursor,claude");
        claude.script(writesTheCache(), says("Cached."));

        assertCarriesOnAndComesBack("claude");
        assertThat(claude.requests().get(0)).contains("Add a cache.");
    }

    @Test
    void withCodexAlone() throws IOException {
        RealCodex codex = RealCodex.start(
                        sandbox, RealCodex.calls(RealCodex.patch("*** Add File: cache.txt\n+cache")), says("Cached."))
                .needingItsSandbox();
        sandbox.install("--no-plugin", "--agents", "cursor,codex");

        assertCarriesOnAndComesBack("codex");
        assertThat(codex.lastRequest()).contains("Add a cache.");
    }

    @Test
    void withBothWhenTheSecondPlanRunsOutToo() throws IOException {
        PlanUser claude = new PlanUser(sandbox);
        RealCodex codex = RealCodex.start(sandbox, says("Cached."));
        sandbox.install("--no-plugin", "--agents", "cursor,claude,codex");
        claude.script(writesTheCache(), PlanUser.limit());

        assertCarriesOnAndComesBack("codex");
        assertThat(codex.lastRequest()).contains("Add a cache.", "+cache", "claude ended with the status usage_limit");
    }

    private ObjectNode writesTheCache() {
        return PlanUser.at(
                0.5,
                uses(
                        "Write",
                        "file_path",
                        sandbox.workspace().resolve("cache.txt").toString(),
                        "content",
                        "cache\n"));
    }

    private void assertCarriesOnAndComesBack(String agent) {
        Sandbox.Finished handoff = sandbox.runJar("handoff", "--write");

        assertThat(handoff.stderr())
                .startsWith("Taking the conversation c1 with Cursor")
                .contains("agent: " + agent, "added cache.txt");
        assertThat(handoff.stdout()).isEqualTo("Cached.\n");
        assertThat(McpClient.start(sandbox, sandbox.jar(), "cursor")
                        .call("job_result", "job_id", "last")
                        .text())
                .contains("Cached.", "+cache");
    }
}
