package dev.agentbridge.bench;

import static dev.agentbridge.testing.Jsons.object;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.CodexFile;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;

/** How long Codex's hooks wait for the installed server's answer to an ordinary prompt and to a model request. */
final class HookCost {
    private static final int SERVERS = 7;
    private static final int PROMPTS = 50;
    private static final String MCP = "io.modelcontextprotocol/";

    private HookCost() {}

    static void run() throws IOException, InterruptedException {
        try (Installation installed = new Installation()) {
            CodexFile file = new CodexFile(installed.sandbox());
            while (Files.size(file.path()) < 100L << 20) {
                file.user("a long message ".repeat(20_000));
            }
            Samples first = new Samples();
            Samples later = new Samples();
            Samples requests = new Samples();
            for (int server = 0; server < SERVERS; server++) {
                try (Wire wire = new Wire(installed.sandbox(), installed.launcher())) {
                    wire.request("server/discover", object("_meta", meta()));
                    wire.request("tools/list", object("_meta", meta()));
                    // Codex starts the server when it opens, and nobody types a prompt in less time than this.
                    Thread.sleep(1000);
                    for (int prompt = 0; prompt < PROMPTS; prompt++) {
                        String turn = server + "-" + prompt;
                        file.caps("codex", 40, Instant.now().plusSeconds(3600), false);
                        file.begins(turn, "user", CodexFile.Mode.WORKSPACE);
                        time(
                                wire,
                                prompt == 0 ? first : later,
                                turn,
                                object(
                                        "event",
                                        "UserPromptSubmit",
                                        "transcript",
                                        file.path(),
                                        "cwd",
                                        installed.sandbox().workspace(),
                                        "prompt",
                                        "Go on."));
                        time(wire, requests, turn, object("event", "PostModelRequest", "error", null));
                    }
                }
            }
            System.out.printf(
                    "A hook's answer in a 100 MB conversation, ms: %.1f for a window's first prompt, %.1f for a later one (%.1f at the 99th percentile), %.1f for a model request%n",
                    first.median(), later.median(), later.percentile(99), requests.median());
        }
    }

    private static void time(Wire wire, Samples samples, String turn, ObjectNode arguments) throws IOException {
        JsonNode call = object(
                "name",
                "host_event",
                "_meta",
                meta(),
                "arguments",
                arguments.put("session", CodexFile.ID).put("turn", turn));
        long began = System.nanoTime();
        JsonNode result = wire.request("tools/call", call);
        samples.addMillisSince(began);
        if (!result.at("/content/0/text").asText("missing").isEmpty()) {
            throw new IllegalStateException("The hook's answer is not empty: " + result);
        }
    }

    private static JsonNode meta() {
        return object(
                "threadId",
                CodexFile.ID,
                MCP + "protocolVersion",
                "2026-07-28",
                MCP + "clientInfo",
                object("name", "codex-mcp-client", "version", "1"),
                MCP + "clientCapabilities",
                object("elicitation", object()));
    }
}
