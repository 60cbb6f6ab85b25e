package dev.agentbridge.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A scripted model API on loopback, which lets a real CLI run offline. See each script for its turns. */
public final class MockApi {
    private final Path requests;
    private final String url;

    private MockApi(Path requests, String url) {
        this.requests = requests;
        this.url = url;
    }

    /** Starts the mock, and points the sandbox at the real Claude Code, the mock and a dummy key. */
    public static MockApi start(Sandbox sandbox, JsonNode... turns) throws IOException {
        MockApi api = serve(sandbox, "mock-anthropic.mjs", turns);
        sandbox.set("CLAUDE_CLI_PATH", RealPrograms.CLAUDE)
                .set("ANTHROPIC_BASE_URL", api.url)
                .set("ANTHROPIC_API_KEY", "dummy")
                .set("CLAUDE_BRIDGE_USE_API_KEY", "1")
                // Claude Code's screen would otherwise try to clone its vendor's plugins.
                .set("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1")
                .set("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        return api;
    }

    /** Starts the mock in this test resource. */
    public static MockApi serve(Sandbox sandbox, String mock, JsonNode... turns) throws IOException {
        Path directory = Files.createTempDirectory(sandbox.root(), "mock-api");
        Path script = Files.writeString(
                directory.resolve("turns.json"), List.of(turns).toString());
        Path requests = Files.createFile(directory.resolve("requests.jsonl"));
        Process server = sandbox.start(
                sandbox.command(RealPrograms.script(sandbox, mock, script.toString(), requests.toString())));
        String url = "http://127.0.0.1:" + server.inputReader(UTF_8).readLine();
        return new MockApi(requests, url);
    }

    public static ObjectNode says(String text) {
        return Jsons.object("text", text);
    }

    public static ObjectNode uses(String tool, Object... input) {
        return Jsons.object("tool_use", Jsons.object("name", tool, "input", Jsons.object(input)));
    }

    public String url() {
        return url;
    }

    /** The bodies of the requests for messages so far. */
    public List<JsonNode> requests() throws IOException {
        return Files.readAllLines(requests).stream()
                .map(Jsons::parse)
                .filter(row -> !row.path("turn").isNull())
                .map(row -> row.get("body"))
                .toList();
    }

    /** The {@code authorization} header of each request of any kind. */
    public List<String> authorizations() throws IOException {
        return Files.readAllLines(requests).stream()
                .map(row -> Jsons.parse(row).at("/headers/authorization").asText())
                .toList();
    }

    /** When the script's turn with this index was first asked for. */
    public long millisOfTurn(int index) throws IOException {
        return Files.readAllLines(requests).stream()
                .map(Jsons::parse)
                .filter(row -> row.path("turn").asInt(-1) == index)
                .findFirst()
                .orElseThrow()
                .get("time")
                .asLong();
    }

    /** When each request for messages came. */
    public List<Long> requestMillis() throws IOException {
        return Files.readAllLines(requests).stream()
                .map(Jsons::parse)
                .filter(row -> !row.path("turn").isNull())
                .map(row -> row.get("time").asLong())
                .toList();
    }
}
