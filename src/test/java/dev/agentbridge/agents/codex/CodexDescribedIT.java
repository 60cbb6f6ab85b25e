package dev.agentbridge.agents.codex;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Sandbox;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A caller is told what Codex can't do. */
class CodexDescribedIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void itsToolSaysThatItCantCommit() {
        sandbox.standIn("codex", "");
        String requests = """
                {"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}
                {"jsonrpc":"2.0","method":"notifications/initialized"}
                {"jsonrpc":"2.0","id":2,"method":"tools/list"}
                """;

        assertThat(sandbox.run(sandbox.jar(), requests).stdout())
                .containsPattern("Delegate to Codex[^\"]*can't commit");
    }

    @Test
    void anEditorIsNotOfferedSse() {
        sandbox.standIn("codex", "");
        String request =
                "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"initialize\",\"params\":{\"protocolVersion\":1}}\n";

        assertThat(sandbox.run(sandbox.jar("acp", "--agent", "codex"), request).stdout())
                .contains("\"http\":true,\"sse\":false");
    }
}
