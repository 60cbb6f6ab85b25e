package dev.agentbridge.install;

import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The lone jar installs itself into the real Claude Code, whose model is a scripted mock. */
class InstallInterop {
    private static final String ASK_CURSOR = "mcp__agent-bridge__ask_cursor";
    private static final String SUBAGENT_PROMPT = "You pass one task to Cursor";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox("hé me");

    @Test
    void theMainAgentReachesCursorThroughTheSubagentWithOnlyThePrintedPermission() throws IOException {
        StandIn cursor = sandbox.cursor(CursorStream.answers("It is in Retry.java."));
        MockApi api = MockApi.start(
                sandbox,
                uses(ASK_CURSOR, "task", "Rewrite it.", "mode", "write").put("match", SUBAGENT_PROMPT),
                uses(ASK_CURSOR, "task", "Find the retry logic.").put("match", SUBAGENT_PROMPT),
                says("Cursor found Retry.java.").put("match", "It is in Retry.java"),
                uses(
                        "Agent",
                        "subagent_type",
                        "cursor-delegate",
                        "description",
                        "Find",
                        "prompt",
                        "Find it.",
                        "run_in_background",
                        false),
                says("Back in the main agent.").put("match", "Cursor found Retry.java"));
        JsonNode otherServers =
                Jsons.object("other", Jsons.object("type", "stdio", "command", "true", "args", List.of()));
        sandbox.write(
                sandbox.home().resolve(".claude.json"),
                Jsons.object("mcpServers", otherServers).toString());
        Path settings = sandbox.write(sandbox.home().resolve(".claude/settings.json"), "{}");

        Finished install = sandbox.runJar("install");
        assertThat(install.exitCode()).as("%s", install).isZero();
        assertThat(JsonFile.read(settings).get("permissions")).isEmpty();
        String printed = install.stdout()
                .substring(
                        install.stdout().indexOf("     {\n"), install.stdout().indexOf("\n2. "));
        assertThat(sandbox.runJar("install", "--allow", "--no-self-test").stdout())
                .doesNotContain("Let Claude Code");
        assertThat(JsonFile.read(settings).get("permissions"))
                .isEqualTo(Jsons.parse(printed).get("permissions"));
        int callsBefore = cursor.calls().size();

        sandbox.unset("CURSOR_AGENT_BIN").set("PATH", "/usr/bin:/bin");
        Finished claude = sandbox.run(
                sandbox.command(List.of(RealPrograms.CLAUDE.toString(), "-p")), "Where is the retry logic?");

        assertThat(claude.stdout()).as("%s", claude).contains("Back in the main agent.");
        assertThat(cursor.calls().stream().skip(callsBefore))
                .singleElement()
                .satisfies(call -> assertThat(call.stdin()).contains("Find the retry logic."));
        JsonNode subagent = api.requests().stream()
                .filter(request -> request.toString().contains(SUBAGENT_PROMPT))
                .findFirst()
                .orElseThrow();
        assertThat(subagent.get("model").asText()).contains("haiku");
        assertThat(subagent.get("tools")
                        .valueStream()
                        .map(tool -> tool.get("name").asText()))
                .filteredOn(name -> !name.equals("DeferredToolPlaceholder"))
                .containsExactlyInAnyOrder(ASK_CURSOR, "mcp__agent-bridge__job_result");

        Finished uninstall = sandbox.run(
                sandbox.command(List.of(Path.of("uninstall.sh").toAbsolutePath().toString())), "");
        assertThat(uninstall.exitCode()).as("%s", uninstall).isZero();
        assertThat(JsonFile.read(sandbox.home().resolve(".claude.json")).get("mcpServers"))
                .isEqualTo(otherServers);
        assertThat(JsonFile.read(settings).get()).isEmpty();
        assertThat(sandbox.home().resolve(".claude/agents/cursor-delegate.md")).doesNotExist();
        assertThat(sandbox.home().resolve(".cursor")).doesNotExist();
    }

    /** Under {@code -p} nobody can answer, so a call that would ask is denied. */
    @Test
    void aWriteRunsUnaskedOnlyWhileWritesAreAllowed() throws IOException {
        sandbox.commitAll();
        StandIn cursor = sandbox.cursor("echo new > made.txt\n" + CursorStream.answers("Written."));
        JsonNode write = uses(ASK_CURSOR, "task", "Write it.", "mode", "write");
        MockApi.start(sandbox, write, says("Done."), write, says("Done."));
        // This is the rule that Claude Code's own "don't ask again" would save.
        sandbox.write(".claude/settings.local.json", "{\"permissions\": {\"allow\": [\"" + ASK_CURSOR + "\"]}}");
        List<String> claude = List.of(RealPrograms.CLAUDE.toString(), "-p");

        sandbox.withoutClassArchive().install("--no-plugin", "--allow-writes");
        sandbox.run(sandbox.command(claude), "Go");
        assertThat(sandbox.workspace().resolve("made.txt")).hasContent("new");

        sandbox.install("--no-plugin", "--no-allow-writes");
        int calls = cursor.calls().size();
        assertThat(sandbox.run(sandbox.command(claude), "Go").stdout()).contains("Done.");
        assertThat(cursor.calls()).hasSize(calls);
    }
}
