package dev.agentbridge.mcp;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Gemini CLI as our host, with a scripted mock as its model. */
class GeminiInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void itGetsAnAnswerThroughTheEntryInTheDocsOnceTheToolIsAllowed() throws IOException {
        StandIn cursor = sandbox.cursor(CursorStream.answers("Marmalade."));

        MockApi api = askThroughGemini("--allowed-tools", "mcp_agent-bridge_ask_cursor");

        assertThat(api.requests().get(1).get("contents").toString()).contains("Marmalade.", "status: ok");
        assertThat(cursor.call(1).environment()).containsEntry("CURSOR_API_KEY", "mine");
    }

    @Test
    void theEntryInTheDocsStartsNoAgentUnasked() throws IOException {
        StandIn cursor = sandbox.cursor(CursorStream.answers("Marmalade."));

        askThroughGemini();

        assertThat(cursor.calls()).isEmpty();
    }

    private MockApi askThroughGemini(String... flags) throws IOException {
        MockApi api = MockApi.serve(
                sandbox,
                "mock-gemini.mjs",
                uses("mcp_agent-bridge_ask_cursor", "task", "Name a spread", "wait_for_previous", true),
                says("Done."));
        String docs = Files.readString(Path.of("docs/other-clients.md"));
        String entry = docs.substring(docs.indexOf("## Gemini CLI")).split("```(json)?", 3)[1];
        ObjectNode settings = (ObjectNode)
                Jsons.parse(entry.replace("/home/you", sandbox.home().toString()));
        settings.setAll(object(
                "security",
                object("auth", object("selectedType", "gemini-api-key")),
                "privacy",
                object("usageStatisticsEnabled", false),
                "general",
                object("enableAutoUpdate", false, "enableAutoUpdateNotification", false)));
        sandbox.write(sandbox.home().resolve(".gemini/settings.json"), settings.toString());
        sandbox.withoutClassArchive().install();
        sandbox.set("GEMINI_API_KEY", "dummy")
                .set("GOOGLE_GEMINI_BASE_URL", api.url())
                .set("CURSOR_API_KEY", "mine");

        List<String> command = new ArrayList<>(List.of(
                RealPrograms.node().toString(), RealPrograms.GEMINI.toString(), "--skip-trust", "--model", "flash"));
        command.addAll(List.of(flags));

        Sandbox.Finished gemini = sandbox.run(sandbox.command(command), "Go");

        assertThat(gemini.stdout()).as("%s", gemini).contains("Done.");
        return api;
    }
}
