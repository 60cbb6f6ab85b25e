package dev.agentbridge.mcp;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.RpcPeer;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each host is told which of the agents is itself. */
class HostTextsIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @CsvSource({"claude-code, ask_claude", "Cursor, ask_cursor", "cursor-vscode, ask_cursor", "gemini-cli,"})
    void aHostsOwnAgentIsTheSameCapInBothProtocols(String client, String own) {
        sandbox.cursor("");
        sandbox.claude("");
        JsonNode info = object("name", client, "version", "1");
        String prefix = "io.modelcontextprotocol/";
        JsonNode modern = object(
                "_meta",
                object(
                        prefix + "protocolVersion",
                        "2026-07-28",
                        prefix + "clientCapabilities",
                        object(),
                        prefix + "clientInfo",
                        info));
        RpcPeer peer = new RpcPeer(sandbox, sandbox.jar());

        JsonNode discovered = peer.response(peer.send("server/discover", modern));
        JsonNode listed = peer.response(peer.send("tools/list", modern));
        JsonNode initialized =
                peer.response(peer.send("initialize", object("protocolVersion", "2025-11-25", "clientInfo", info)));

        String instructions = discovered.at("/result/instructions").asText();
        assertThat(initialized.at("/result/instructions").asText()).isEqualTo(instructions);
        assertThat(peer.response(peer.send("tools/list", object())).at("/result/tools"))
                .isEqualTo(listed.at("/result/tools"));
        for (JsonNode tool : List.of(listed.at("/result/tools/0"), listed.at("/result/tools/1"))) {
            String name = tool.get("name").asText();
            assertThat(tool.get("description").asText())
                    .contains(name.equals(own) ? "your own plan and cap" : "its own subscription");
            assertThat(instructions.contains(name)).isEqualTo(!name.equals(own));
        }
    }

    @Test
    void theModelListSaysWhatMayBeBilled() {
        sandbox.cursor("printf 'Available models\\n\\nbig - Big\\n\\nTip: use it\\n'");

        assertThat(McpClient.startHere(sandbox).call("list_cursor_models").receipt())
                .contains("billed outside the plan");
    }

    @Test
    void aModelCannotChooseAReviewersAccount() {
        StandIn claude = sandbox.claude("");
        sandbox.write(sandbox.state().resolve("config.json"), "{\"accounts\": {\"claude@work\": {\"home\": \"~\"}}}");

        assertThat(McpClient.startHere(sandbox)
                        .call("second_opinion", "question", "Well?", "reviewers", List.of("claude@work"))
                        .text())
                .contains("can't choose an account");
        assertThat(claude.calls()).isEmpty();
    }
}
