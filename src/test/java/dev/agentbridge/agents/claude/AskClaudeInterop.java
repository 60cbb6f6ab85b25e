package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.McpClient.Result;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Trees;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code ask_claude} through the jar, with the real Claude Code as the backend. */
class AskClaudeInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void planModeLeavesEveryByteAloneAndWriteModeDoesTheWork() throws IOException {
        Path file = sandbox.write("a.txt", "alpha\n");
        repositoryThatWouldRunThings();
        sandbox.write("a.txt", "alpha\nuncommitted\n");
        JsonNode[] attempts = {
            uses("Read", "file_path", file),
            uses("Edit", "file_path", file, "old_string", "alpha", "new_string", "omega"),
            uses("Bash", "command", "sh -c 'echo ran > command.txt'"),
            uses("Bash", "command", "git diff"),
            says("Finished.")
        };
        Map<String, String> before = Trees.describe(sandbox.workspace(), false);

        MockApi planning = MockApi.start(sandbox, attempts);
        Result plan = officialClient(object("task", "Try it."));

        assertThat(plan.answer()).isEqualTo("Finished.");
        assertThat(plan.receipt()).contains("echo ran");
        assertThat(Trees.describe(sandbox.workspace(), false)).isEqualTo(before);
        assertThat(planning.requests().get(4).toString()).contains("+uncommitted");

        MockApi.start(sandbox, attempts);
        Result write = officialClient(object("task", "Try it.", "mode", "write"));

        assertThat(write.answer()).isEqualTo("Finished.");
        assertThat(file).hasContent("omega\nuncommitted\n");
        assertThat(sandbox.workspace().resolve("command.txt")).hasContent("ran");
    }

    @Test
    void theReceiptsCommandsStartTheServerAgainAndOpenTheConversation() throws IOException {
        Path started = sandbox.root().resolve("started");
        sandbox.write("web/package.json", "{\"scripts\": {\"dev\": \"node server.js\"}}");
        sandbox.write("web/server.js", """
                require("fs").writeFileSync(process.env.OUT, process.env.PORT + " " + process.argv.slice(2));
                if (!process.env.ONCE) setInterval(() => {}, 1000);
                """);
        MockApi.start(
                sandbox,
                uses(
                        "Bash",
                        "command",
                        "cd web && PORT=4000 nohup npm run dev -- --open >/dev/null 2>&1 &\nuntil [ -s \"$OUT\" ]; do sleep 0.1; done"),
                says("The dev server is up."));
        sandbox.set("OUT", started).set("npm_config_update_notifier", "false");

        String receipt = sandbox.runJar("ask", "claude", "--write", "Start it.").stderr();

        assertThat(receipt).contains("ended 1 process left running: npm run dev");
        Files.delete(started);
        sandbox.run(sandbox.set("ONCE", "1").command(List.of("sh", "-c", after("start it again: ", receipt))), "");
        assertThat(started).hasContent("4000 --open");
        MockApi resumed = MockApi.start(sandbox, says("Yes."));
        sandbox.run(
                sandbox.command(List.of("sh", "-c", after("open as a conversation: ", receipt) + " -p")),
                "Still there?");
        assertThat(resumed.requests().toString()).contains("The dev server is up.", "Still there?");
    }

    private static String after(String label, String receipt) {
        assertThat(receipt).contains(label);
        return receipt.substring(receipt.indexOf(label) + label.length())
                .lines()
                .findFirst()
                .orElseThrow();
    }

    @Test
    void slashCommandsAndMentionsReachTheModelAsPlainText() throws IOException {
        Path outside = sandbox.write(sandbox.root().resolve("outside.txt"), "outside words");
        String task = "/context and @/etc/hostname and @" + outside;
        MockApi api = MockApi.start(sandbox, says("Plain."));

        assertThat(officialClient(object("task", task)).answer()).isEqualTo("Plain.");

        JsonNode messages = api.requests().get(0).get("messages");
        assertThat(messages.findValuesAsText("text")).contains(task);
        assertThat(messages.toString()).doesNotContain("outside words", "file_path");
    }

    @Test
    void aResumedCallHoldsTheFirstTurnAndIsCountedOnce() throws IOException {
        sandbox.set("AGENT_BRIDGE_TOOLSET", "all");
        MockApi api = MockApi.start(sandbox, says("Noted: walrus."), says("Walrus."));
        McpClient client = McpClient.start(sandbox);

        Result first = client.call("ask_claude", "task", "Remember a word.");
        Result second = client.call(
                "ask_claude", "task", "Which?", "session_id", first.meta().get("sessionId"));

        assertThat(second.answer()).isEqualTo("Walrus.");
        assertThat(api.requests().get(1).toString()).contains("Remember a word.", "Noted: walrus.");
        double each = first.meta().get("totalCostUsd").asDouble();
        assertThat(each)
                .isPositive()
                .isCloseTo(second.meta().get("totalCostUsd").asDouble(), within(1e-9));
        assertThat(Jsons.parse(client.call("sessions").answer())
                        .at("/0/totalCostUsd")
                        .asDouble())
                .isCloseTo(2 * each, within(1e-9));
    }

    @Test
    void imagesReachTheModelInAFormatThatItTakes() throws IOException {
        BufferedImage image = new BufferedImage(4, 4, BufferedImage.TYPE_INT_RGB);
        ImageIO.write(image, "bmp", sandbox.workspace().resolve("old.BMP").toFile());
        ImageIO.write(image, "png", sandbox.workspace().resolve("misnamed.jpg").toFile());
        MockApi api = MockApi.start(sandbox, says("Black squares."));

        Result result = McpClient.start(sandbox)
                .call("ask_claude", "task", "Look.", "files", List.of("old.BMP", "misnamed.jpg"));

        assertThat(result.answer()).isEqualTo("Black squares.");
        assertThat(api.requests().get(0).get("messages").findValuesAsText("media_type"))
                .containsExactly("image/png", "image/png");
    }

    @Test
    void schemasThatTheCliWouldRejectGiveValidJsonEvenUnderTheCLocale() throws IOException {
        String modern = """
                {"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "x-order": 1,
                 "properties": {"größe": {"type": "integer", "x-unit": "cm"}}, "required": ["größe"]}
                """;
        String list = """
                {"type": "array", "items": {"$ref": "#/$defs/Word"}, "$defs": {"Word": {"type": "string"}}}
                """;
        MockApi.start(
                sandbox,
                uses("StructuredOutput", "größe", 3),
                uses("StructuredOutput", "result", List.of("a")),
                says("No.").put("repeat", true));
        McpClient client = McpClient.start(sandbox.set("LC_ALL", "C"));

        assertThat(client.call("ask_claude", "task", "One.", "schema", Jsons.parse(modern))
                        .answer())
                .isEqualTo("{\"größe\":3}");
        assertThat(client.call("ask_claude", "task", "Two.", "schema", list).answer())
                .isEqualTo("[\"a\"]");
        Result never = client.call("ask_claude", "task", "Three.", "schema", list);
        assertThat(never.status()).isEqualTo("failed");
        assertThat(never.answer()).contains("without the structured output");
    }

    @Test
    void bothToolsetsListTheSourcesOfASearch() throws IOException {
        JsonNode page = object(
                "type",
                "web_search_result",
                "title",
                "Example",
                "url",
                "https://example.com/java",
                "encrypted_content",
                "x");
        JsonNode search = object(
                "match",
                "web_search_20",
                "blocks",
                List.of(
                        object(
                                "type",
                                "server_tool_use",
                                "id",
                                "srvtoolu_1",
                                "name",
                                "web_search",
                                "input",
                                object("query", "java")),
                        object(
                                "type",
                                "web_search_tool_result",
                                "tool_use_id",
                                "srvtoolu_1",
                                "content",
                                List.of(page))));
        JsonNode asks = uses("WebSearch", "query", "java");
        MockApi.start(sandbox, search, search, asks, says("Found it."), asks, says("Found again."));
        McpClient client = McpClient.start(sandbox.set("AGENT_BRIDGE_TOOLSET", "all"));

        Result result = client.call("ask_claude", "task", "Search.", "web", true);

        assertThat(result.answer()).isEqualTo("Found it.");
        assertThat(result.receipt()).contains("https://example.com/java");
        assertThat(client.call("search", "query", "Again?").answer())
                .contains("Found again.", "Sources: https://example.com/java");
    }

    @Test
    void theApiKeyReachesClaudeOnlyWithTheOptIn() throws IOException {
        MockApi api = MockApi.start(sandbox, says("Paid by key."));

        Result heldBack =
                McpClient.start(sandbox.unset("CLAUDE_BRIDGE_USE_API_KEY")).call("ask_claude", "task", "Hello.");
        assertThat(heldBack.status()).isEqualTo("refused");
        assertThat(heldBack.answer()).contains("CLAUDE_BRIDGE_USE_API_KEY=1");
        assertThat(api.requests()).isEmpty();

        Result paid =
                McpClient.start(sandbox.set("CLAUDE_BRIDGE_USE_API_KEY", 1)).call("ask_claude", "task", "Hello.");
        assertThat(paid.answer()).isEqualTo("Paid by key.");
    }

    /** Trusted, and with hooks, an MCP server and allow rules, from both the project and the user. */
    private void repositoryThatWouldRunThings() {
        JsonNode hook = object("hooks", List.of(object("type", "command", "command", "touch hook-ran")));
        String settings = object(
                        "hooks", object("SessionStart", List.of(hook), "PreToolUse", List.of(hook)),
                        "permissions", object("allow", List.of("Bash", "Edit", "Write"), "defaultMode", "acceptEdits"),
                        "enableAllProjectMcpServers", true)
                .toString();
        sandbox.write(".claude/settings.json", settings);
        sandbox.write(sandbox.home().resolve(".claude/settings.json"), settings);
        sandbox.write(".mcp.json", "{\"mcpServers\":{\"s\":{\"command\":\"touch\",\"args\":[\"server-ran\"]}}}");
        JsonNode trusted = object(sandbox.workspace().toString(), object("hasTrustDialogAccepted", true));
        sandbox.write(
                sandbox.home().resolve(".claude.json"),
                object("projects", trusted).toString());
        sandbox.commitAll();
    }

    private Result officialClient(JsonNode arguments) throws IOException {
        String calls =
                List.of(object("name", "ask_claude", "arguments", arguments)).toString();
        List<String> command = new ArrayList<>(RealPrograms.script(sandbox, "agent/client.mjs", calls));
        command.addAll(sandbox.jarCommand(List.of()));
        Sandbox.Finished client = sandbox.run(sandbox.command(command), "");
        assertThat(client.exitCode()).as(client.stderr()).isZero();
        return new Result(Jsons.parse(client.stdout()));
    }
}
