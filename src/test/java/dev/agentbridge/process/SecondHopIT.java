package dev.agentbridge.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SecondHopIT {
    private static final String MESSAGES = """
            {"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25",\
            "capabilities":{},"clientInfo":{"name":"Cursor","version":"1.0.0"}}}
            {"jsonrpc":"2.0","method":"notifications/initialized"}
            {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"ask_claude","arguments":{"task":"Again"}}}""";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aServerThatAnAgentStartsWithAnEmptyEnvironmentRefuses() {
        StandIn claude = sandbox.claude(ClaudeStream.answers("a second hop"));
        // The inner server gets one variable, which keeps it from the user's real CLI if the guard fails.
        String innerServer = Stream.concat(
                        Stream.of("env", "-i", "CLAUDE_CLI_PATH=" + claude.executable()),
                        sandbox.jarCommand(List.of()).stream())
                .map(StandIn::quote)
                .collect(Collectors.joining(" "));
        StandIn cursor = sandbox.cursor("{\n" + StandIn.print(MESSAGES)
                + "until grep -qs '\"id\":2' \"$CALL/replies\"; do sleep 0.05; done\n"
                + "} | " + innerServer + " > \"$CALL/replies\"\n" + CursorStream.answers("tried"));

        McpClient.Result first = McpClient.start(sandbox).call("ask_cursor", "task", "Delegate");

        assertThat(first.status()).isEqualTo("ok");
        assertThat(cursor.call(1).environment()).containsEntry("AGENT_BRIDGE_DEPTH", "1");
        assertThat(cursor.call(1).read("replies")).contains("\"refused\"", "second hop");
        assertThat(claude.calls()).isEmpty();
    }
}
