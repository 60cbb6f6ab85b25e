package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UninstallLeftoversIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void whatTheUserAddedIsSavedAndNothingStillStartsTheLauncher() throws IOException {
        sandbox.cursor(CursorStream.answers("Done."));
        sandbox.standIn("codex", "");
        sandbox.write("a", "a");
        sandbox.commitAll();
        String excludes = Files.readString(sandbox.workspace().resolve(".git/info/exclude"));
        sandbox.withoutClassArchive().install("--no-plugin");
        assertThat(sandbox.runHere("init").exitCode()).isZero();
        Path codex = replace(".codex/config.toml", "env = { ", "env = { MINE = \"for Codex\", ");
        Path cursor = replace(".cursor/mcp.json", "\"env\": {", "\"env\": {\"MINE\": \"for Cursor\",");
        Object entry = Jsons.object(
                "command", sandbox.state().resolve("bin/agent-bridge"), "env", Jsons.object("MINE", "for Claude"));
        Path claude = sandbox.write(
                sandbox.home().resolve(".claude.json"),
                Jsons.object("mcpServers", Jsons.object("agent-bridge", entry)).toString());

        Sandbox.Finished uninstall = sandbox.runHere("uninstall", "--purge");

        assertThat(uninstall.exitCode()).as("%s", uninstall).isZero();
        Path saved = sandbox.home().resolve("agent-bridge-saved-settings");
        assertThat(saved.resolve("config.toml")).content().contains("for Codex");
        assertThat(saved.resolve("mcp.json")).content().contains("for Cursor");
        assertThat(saved.resolve("claude.json")).content().contains("for Claude");
        assertThat(uninstall.stdout()).contains(saved.resolve("config.toml").toString());
        assertThat(codex).doesNotExist();
        assertThat(List.of(cursor, claude))
                .allSatisfy(file -> assertThat(file).content().doesNotContain("agent-bridge"));
        assertThat(sandbox.workspace().resolve(".cursor")).doesNotExist();
        assertThat(sandbox.workspace().resolve(".git/info/exclude")).hasContent(excludes);
    }

    /** Cursor's CLI gives a server only the entry's variables, and may leave the placeholder of one that isn't set. */
    @Test
    void cursorsEntryPassesTheVariablesOnAndItsPlaceholdersAreNoValues() throws IOException {
        StandIn cursor = sandbox.cursor(CursorStream.answers("Done."));
        sandbox.withoutClassArchive().install("--no-plugin");
        Jsons.parse(Files.readString(sandbox.home().resolve(".cursor/mcp.json")))
                .at("/mcpServers/agent-bridge/env")
                .forEachEntry((name, value) -> sandbox.set(name, value.asText().replace("${env:AWS_PROFILE}", "work")));
        String launcher = sandbox.state().resolve("bin/agent-bridge").toString();

        Sandbox.Finished asked = sandbox.run(sandbox.command(List.of(launcher, "ask", "cursor", "Hello.")), "");

        assertThat(asked.stdout()).as("%s", asked).isEqualTo("Done.\n");
        assertThat(cursor.call(cursor.calls().size()).environment())
                .containsEntry("AWS_PROFILE", "work")
                .doesNotContainKeys("HTTPS_PROXY", "CLAUDE_CONFIG_DIR");
    }

    private Path replace(String name, String old, String mine) throws IOException {
        Path file = sandbox.home().resolve(name);
        return Files.writeString(file, Files.readString(file).replace(old, mine));
    }
}
