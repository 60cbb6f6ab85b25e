package dev.agentbridge.mcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.Wiring;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.config.Environment;
import dev.agentbridge.mcp.compat.Toolset;
import dev.agentbridge.mcp.tool.Tool.Call;
import dev.agentbridge.model.Refusal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class McpDoorTest {
    @Test
    void onlyClaudeCodeWaitsWithoutLimitAndTheVariableBeatsBoth() {
        assertThat(patience(Map.of(), "Cursor")).hasSeconds(50);
        assertThat(patience(Map.of(), "claude-code")).isEqualTo(Call.UNLIMITED);
        assertThat(patience(Map.of("AGENT_BRIDGE_WAIT_SECONDS", "7"), "claude-code"))
                .hasSeconds(7);
    }

    @ParameterizedTest
    @CsvSource({"AGENT_BRIDGE_WAIT_SECONDS, 1m", "AGENT_BRIDGE_WAIT_SECONDS, -1", "AGENT_BRIDGE_TOOLSET, claude"})
    void aFaultyValueStillListsToolsAndRefusesTheirCalls(String name, String value) {
        assertThat(Toolset.of(new Environment(Map.of(name, value), Path.of("."))))
                .isEqualTo(Toolset.BRIDGE);
        assertThatThrownBy(() -> patience(Map.of(name, value), ""))
                .isInstanceOf(Refusal.class)
                .hasMessageContainingAll(name, value, "Set it to");
    }

    private static Duration patience(Map<String, String> variables, String client) {
        return McpDoor.patience(new Environment(variables, Path.of(".")), new Vendors(Wiring.VENDORS), client);
    }
}
