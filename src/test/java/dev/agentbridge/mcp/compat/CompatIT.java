package dev.agentbridge.mcp.compat;

import static dev.agentbridge.testing.Jsons.object;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.McpClient.Result;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CompatIT {
    private static final String PROBES = """
            case "$1" in
              --version) echo '2.1.358 (Claude Code)'; exit;;
              auth) echo '{"loggedIn":true,"authMethod":"claude.ai","subscriptionType":"max"}'; exit;;
            esac
            """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @BeforeEach
    void chooseTheToolset() {
        // These calls wait to their end, whatever the wait is set to.
        sandbox.set("AGENT_BRIDGE_TOOLSET", "claude-mcp-bridge").set("AGENT_BRIDGE_WAIT_SECONDS", 0);
    }

    @Test
    void queriesSessionsAndStatusKeepTheirShapes() {
        StandIn claude = sandbox.claude(PROBES + ClaudeStream.answers("An answer."));
        sandbox.write("a.txt", "text of a");
        sandbox.write("b.PNG", "pixels");
        sandbox.write("../secret.txt", "outside");
        McpClient client =
                McpClient.startHere(sandbox.set("CLAUDE_MAX_CONCURRENT", 2).set("CLAUDE_MAX_BUDGET_USD", 2));

        Result first = client.call(
                "query",
                "prompt",
                "Why?",
                "files",
                List.of("a.txt", "b.PNG", "gone.txt"),
                "maxResponseLength",
                50,
                "timeout",
                9_000_000);

        assertThat(first.blocks())
                .singleElement()
                .asString()
                .startsWith(
                        "An answer.\n\n---\nFiles included: a.txt\nImages included: b.PNG\nFiles skipped: gone.txt");
        assertThat(first.meta().get("model").asText()).isEqualTo("sonnet");
        assertThat(claude.call(1).stdin()).contains("Why?", "text of a", "50 words");
        assertThat(claude.call(1).arguments())
                .contains(
                        "--model=sonnet", "--fallback-model=haiku", "--tools=Read,Glob,Grep", "--max-budget-usd", "2");

        assertThat(client.call("query", "prompt", "And?", "sessionId", ClaudeStream.SESSION, "model", "haiku")
                        .blocks())
                .containsExactly("An answer.");
        assertThat(claude.call(2).arguments())
                .contains("--resume=" + ClaudeStream.SESSION)
                .doesNotContain("--fallback-model=haiku");
        JsonNode session = Jsons.parse(client.call("listSessions").answer()).get(0);
        assertThat(session.fieldNames())
                .toIterable()
                .containsExactly("sessionId", "model", "createdAt", "lastUsedAt", "turnCount", "totalCostUsd");
        assertThat(session.get("turnCount").asInt()).isEqualTo(2);

        client.call(
                "query",
                "prompt",
                "Anew",
                "sessionId",
                ClaudeStream.SESSION,
                "resetSession",
                true,
                "noSessionPersistence",
                true);
        assertThat(claude.call(3).arguments())
                .contains("--no-session-persistence")
                .noneMatch(flag -> flag.startsWith("--resume"));
        assertThat(Jsons.parse(client.call("sessions").answer())).isEmpty();

        for (Result refused : List.of(
                client.call("query", "prompt", "Read it", "files", List.of("../secret.txt")),
                client.call("search", "prompt", "The wrong name"),
                client.call("structured", "prompt", "Go", "schema", "{not json"))) {
            assertThat(refused.isError()).isTrue();
            assertThat(refused.answer()).startsWith("Error: ");
            assertThat(refused.meta().has("durationMs")).isTrue();
        }
        assertThat(claude.calls()).hasSize(3);

        assertThat(client.call("ping").answer())
                .isEqualTo(client.call("status").answer())
                .contains(
                        "cliFound: true\nversion: 2.1.358",
                        "authMethod: subscription\nsubscriptionType: max",
                        "maxConcurrent: 2");
    }

    @Test
    void structuredGivesBareJsonAndOnlyItsTimeoutIsAnError() throws IOException {
        sandbox.claude("grep -q Hang \"$CALL/stdin\" && {\n"
                + StandIn.waitFor(sandbox.root().resolve("never")) + "}\n"
                + StandIn.print(ClaudeStream.init(), ClaudeStream.result("").set("structured_output", object("n", 1))));
        sandbox.write("a.txt", "a");
        Files.write(sandbox.workspace().resolve("old.txt"), "naïve".getBytes(ISO_8859_1));
        String schema = "{\"type\":\"object\",\"properties\":{\"n\":{\"type\":\"integer\"}}}";
        McpClient client = McpClient.startHere(sandbox);

        assertThat(client.call("structured", "prompt", "Count", "schema", schema, "files", List.of("a.txt"))
                        .blocks())
                .containsExactly("{\"n\":1}", "Files: a.txt");
        assertThat(client.call("structured", "prompt", "Count", "schema", schema, "files", List.of("old.txt"))
                        .receipt())
                .contains("Note: ", "Files: old.txt", "its path");

        Result search = client.call("search", "query", "Hang", "timeout", 200);
        Result structured = client.call("structured", "prompt", "Hang", "schema", schema, "timeout", "200");
        assertThat(search.isError()).isFalse();
        assertThat(search.answer()).endsWith("(timed out)");
        assertThat(structured.isError()).isTrue();
        assertThat(List.of(search, structured))
                .allMatch(result -> result.meta().path("timedOut").asBoolean());
    }

    @Test
    void aWidenedToolListIsAWriteForSnapshotsAndReadOnly() {
        sandbox.claude("echo new > made.txt\n" + ClaudeStream.answers("Made it."));
        McpClient client = McpClient.startHere(sandbox.set("CLAUDE_QUERY_TOOLS", "Read,Write"));

        Result written = client.call("query", "prompt", "Make a file");
        sandbox.write(".agent-bridge.json", "{\"read_only\": true}");

        assertThat(written.answer()).contains("Files changed: made.txt", "agent-bridge undo " + written.jobId());
        assertThat(client.call("query", "prompt", "Again").answer())
                .startsWith("Error: ")
                .contains("read_only");
    }

    @Test
    void aFileThatCanOnlyGoByItsPathIsSkippedWhenClaudeCannotRead() throws IOException {
        sandbox.claude(PROBES + ClaudeStream.answers("An answer."));
        Files.writeString(sandbox.workspace().resolve("a.txt"), "café menu", ISO_8859_1);
        McpClient client = McpClient.startHere(sandbox.set("CLAUDE_QUERY_TOOLS", ""));

        Result result = client.call("query", "prompt", "Why?", "files", List.of("a.txt"));

        assertThat(result.blocks().get(0))
                .contains("Files skipped: a.txt", "not UTF-8")
                .doesNotContain("Files included");
    }
}
