package dev.agentbridge.agents.codex;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.ClaudeFile;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CodexByNameIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void itGetsCodeOnlyWhereItIsNamedAndAllowed() throws IOException {
        StandIn codex = sandbox.standIn(
                "codex",
                "cat "
                        + StandIn.quote(Path.of("src/test/resources/agent/codex/success.jsonl")
                                .toAbsolutePath()));
        sandbox.cursor(CursorStream.hitsLimit());
        ClaudeFile.write(sandbox, "talk", 0, ClaudeFile.user("Go on."));
        McpClient client = McpClient.start(sandbox);

        client.call("second_opinion", "question", "Well?");
        assertThat(client.call("ask_cursor", "task", "Go").status()).isEqualTo("usage_limit");
        assertThat(codex.calls()).isEmpty();

        sandbox.write(
                sandbox.state().resolve("config.json"),
                "{\"fallback\": [\"codex\"], \"default_model\": {\"codex\": \"mine\"}}");
        assertThat(client.call("ask_cursor", "task", "Go").answer()).isEqualTo("Hello from the mock.");
        assertThat(codex.call(1).arguments()).contains("model=\"mine\"");
        assertThat(client.call("second_opinion", "question", "Well?", "reviewers", List.of("codex"))
                        .answer())
                .contains("Hello from the mock.");
        assertThat(sandbox.runJar("handoff", "--to", "codex").stdout()).isEqualTo("Hello from the mock.\n");

        sandbox.write(".agent-bridge.json", "{\"allowed_agents\": [\"claude\"]}");
        assertThat(client.call("ask_codex", "task", "Go").status()).isEqualTo("refused");
    }
}
