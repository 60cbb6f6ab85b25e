package dev.agentbridge.mcp;

import static dev.agentbridge.testing.Jsons.object;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.Wiring;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.json.Json;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import io.modelcontextprotocol.json.schema.jackson2.DefaultJsonSchemaValidator;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tool names, arguments and hints are public API, and every conversation pays for the words. */
class ToolListTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @BeforeEach
    void installTheUsualAgents() {
        sandbox.cursor("");
        sandbox.claude("");
    }

    /** After a deliberate change, copy the file that the failure names over the snapshot. */
    @ParameterizedTest
    @ValueSource(strings = {"bridge", "claude-mcp-bridge"})
    void matchesItsSnapshot(String toolset) throws IOException {
        sandbox.set("AGENT_BRIDGE_TOOLSET", toolset);
        JsonNode tools = tools();
        String name = "tools-" + toolset + ".json";
        Path actual = Files.writeString(Path.of("target", name), tools.toPrettyString() + "\n");

        assertThat(tools)
                .as("%s against src/test/resources/mcp/%s", actual, name)
                .isEqualTo(Jsons.parse(Files.readString(Path.of("src/test/resources/mcp", name))));
    }

    @Test
    void theDefaultReplyFitsItsBudget() {
        assertThat(reply().getBytes(UTF_8)).hasSizeLessThanOrEqualTo(6500);
    }

    @Test
    void everyToolHasAValidSchemaAndSaysWhetherItWrites() {
        sandbox.set("AGENT_BRIDGE_TOOLSET", "All").set("CLAUDE_QUERY_TOOLS", "Read Edit");
        DefaultJsonSchemaValidator validator = new DefaultJsonSchemaValidator();
        JsonNode tools = tools();

        assertThat(tools).hasSize(14).allSatisfy(tool -> {
            Map<String, Object> schema = Json.mapper().convertValue(tool.get("inputSchema"), new TypeReference<>() {});
            assertThat(validator.validateSchema(schema).errorMessage()).isNull();
            assertThat(tool.at("/annotations/readOnlyHint").isBoolean()).isTrue();
            assertThat(tool.has("outputSchema")).isFalse();
        });
        assertThat(validator.validateSchema(Map.of("type", "text")).valid()).isFalse();
        assertThat(tools)
                .filteredOn(tool -> !tool.at("/annotations/readOnlyHint").asBoolean())
                .extracting(tool -> tool.get("name").asText())
                .containsExactly("ask_cursor", "ask_claude", "job_control", "query");
    }

    @Test
    void aReadOnlyServerOffersNeitherModeNorVerify() {
        sandbox.set("AGENT_BRIDGE_READ_ONLY", "Yes");
        JsonNode tools = tools();

        for (JsonNode ask : List.of(tools.get(0), tools.get(1))) {
            assertThat(ask.at("/inputSchema/properties").fieldNames())
                    .toIterable()
                    .contains("task")
                    .doesNotContain("mode", "verify");
        }
    }

    private JsonNode tools() {
        return Jsons.parse(reply()).at("/result/tools");
    }

    private String reply() {
        byte[] request = object("jsonrpc", "2.0", "id", 1, "method", "tools/list")
                .toString()
                .getBytes(UTF_8);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(
                new ByteArrayInputStream(request),
                new PrintStream(out),
                new PrintStream(OutputStream.nullOutputStream()),
                false);
        McpDoor.serve(sandbox.environment(), terminal, new Wiring(Wiring.VENDORS).bridge(sandbox.environment()));
        return out.toString(UTF_8);
    }

    @Test
    void codexAddsItsToolOnlyWhereItIsInstalled() {
        assertThat(reply()).doesNotContainIgnoringCase("codex");
        sandbox.standIn("codex", "");

        JsonNode tool = tools().get(2);

        assertThat(tool.get("name").asText()).isEqualTo("ask_codex");
        assertThat(tool.at("/inputSchema/properties").fieldNames())
                .toIterable()
                .contains("session_id", "files", "effort", "schema", "web")
                .doesNotContain("max_budget_usd");
        assertThat(reply()).contains("Each cursor, claude, codex or agent:model");
        assertThat(reply().getBytes(UTF_8)).hasSizeLessThanOrEqualTo(8000);
    }
}
