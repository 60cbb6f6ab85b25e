package dev.agentbridge.mcp;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StartUpIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    /** Class loading is most of the time to start, and every editor window pays it. */
    @Test
    void theToolsAreListedBeforeAnyHeavyLibraryLoads() throws IOException {
        sandbox.write(sandbox.state().resolve("config.json"), "{\"require_zdr\": true}");
        Path classes = sandbox.root().resolve("classes.log");
        McpClient client = McpClient.start(
                sandbox, sandbox.command(sandbox.jarCommand(List.of("-Xlog:class+load:file=" + classes))), "Cursor");

        assertThat(client.peer().request("tools/list", object()).at("/result/tools"))
                .hasSize(7);

        assertThat(Files.readAllLines(classes))
                .anyMatch(line -> line.contains(" io.modelcontextprotocol.modern.server.feature.ToolsFeature "))
                .filteredOn(
                        line -> line.matches(
                                ".* (\\S+\\.ObjectMapper|com\\.networknt\\S+|picocli\\S+|org\\.apache\\.commons\\S+|javax\\.crypto\\S+) .*"))
                .isEmpty();
    }
}
