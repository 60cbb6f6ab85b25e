package dev.agentbridge.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PolicyIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theHomeDirectoryIsNobodysProject() throws IOException {
        StandIn cursor = sandbox.cursor(CursorStream.answers("done"));
        sandbox.write(sandbox.home().resolve("project/a.txt"), "a");
        McpClient client =
                McpClient.start(sandbox, sandbox.jar().directory(sandbox.home().toFile()), "Cursor");

        assertRefused(client.call("ask_cursor", "task", "t", "mode", "write"), "Pass the project's folder as cwd");
        assertRefused(
                client.call("ask_cursor", "task", "t", "mode", "write", "cwd", "/"), "Write mode is refused in /");
        assertRefused(
                client.call("ask_cursor", "task", "t", "mode", "write", "cwd", "~/project/.."),
                "Write mode is refused");
        assertThat(cursor.calls()).isEmpty();

        assertThat(client.call("ask_cursor", "task", "t").receipt()).contains("empty scratch directory");
        assertThat(cursor.call(1).workingDirectory()).isEmptyDirectory();
        assertRefused(
                client.call("ask_cursor", "task", "t", "mode", "write", "session_id", CursorStream.SESSION), "scratch");
        for (String cwd : List.of("~/project", "project")) {
            assertThat(client.call("ask_cursor", "task", "t", "cwd", cwd).status())
                    .isEqualTo("ok");
        }
        assertThat(cursor.calls().subList(1, 3))
                .allMatch(call -> call.workingDirectory().equals(sandbox.home().resolve("project")));
    }

    @Test
    void badBriefsStartNothingAndAreLogged() {
        StandIn cursor = sandbox.cursor(CursorStream.answers("done"));
        McpClient client = McpClient.startHere(sandbox);

        assertRefused(client.call("ask_cursor", "task", " \n"), "task");
        assertRefused(client.call("ask_cursor", "task", "é".repeat((2 << 20) + 1)), "4 MB");
        assertRefused(client.call("ask_cursor", "task", "t", "model", " --force"), "model");
        assertRefused(client.call("ask_cursor", "task", "t", "cwd", "nowhere"), "cwd");
        assertRefused(client.call("ask_cursor", "task", "t", "verify", "true"), "verify");
        assertRefused(client.call("ask_cursor", "task", "t", "files", List.of("../x")), "outside the job's directory");

        assertThat(cursor.calls()).isEmpty();
        assertThat(sandbox.logRows())
                .hasSize(6)
                .allMatch(row -> row.get("status").asText().equals("refused"));
    }

    @Test
    void theStrictestRuleWinsFromAnySubdirectory() {
        StandIn cursor = sandbox.cursor(CursorStream.answers("done"));
        StandIn claude = sandbox.claude(ClaudeStream.answers("done"));
        sandbox.write(".agent-bridge.json", "{\"read_only\": true, \"allowed_agents\": [\"cursor\"]}");
        sandbox.write("a/.agent-bridge.json", "{\"read_only\": false, \"allowed_agents\": [\"cursor\", \"claude\"]}");
        sandbox.write("a/b/file", "");
        Path config = sandbox.write(
                sandbox.state().resolve("config.json"),
                Jsons.object(
                                "allowed_roots",
                                List.of(sandbox.workspace() + "/a"),
                                "default_model",
                                Map.of("cursor", "usual"))
                        .toString());
        McpClient client = McpClient.startHere(sandbox.set("AGENT_BRIDGE_READ_ONLY", "off"));

        assertRefused(client.call("ask_claude", "task", "t", "cwd", "a/b"), "allowed_agents");
        assertRefused(client.call("ask_cursor", "task", "t", "cwd", "a/b", "mode", "write"), "read_only");
        assertRefused(client.call("ask_cursor", "task", "t"), "allowed_roots");
        assertThat(client.call("second_opinion", "question", "q", "cwd", "a/b").answer())
                .isEqualTo("## cursor\n\ndone");
        assertThat(cursor.call(1).arguments()).anyMatch(argument -> argument.endsWith("usual"));

        sandbox.write(config, "{\n\"fallbak\": []}");
        assertRefused(client.call("ask_cursor", "task", "t", "cwd", "a/b"), config + ", line 2");
        assertThat(claude.calls()).isEmpty();
        assertThat(cursor.calls()).hasSize(1);
    }

    @Test
    void requireZdrPassesOnlyAModelListedWithoutTheLabel() {
        Path listing = sandbox.root().resolve("listing");
        StandIn cursor = sandbox.cursor(
                "case $1 in *models) exec cat " + StandIn.quote(listing) + ";; esac\n" + CursorStream.answers("done"));
        sandbox.write(".agent-bridge.json", "{\"require_zdr\": true}");
        McpClient client = McpClient.startHere(sandbox);

        assertRefused(client.call("ask_cursor", "task", "t", "model", "safe"), "list is unavailable");
        sandbox.write(
                listing,
                "Available models\n\nauto - Auto\nsafe - Safe\nkeeper - Keeper (NO ZDR)\n\nTip: use --model\n");
        assertRefused(client.call("ask_cursor", "task", "t"), "no model was given");
        assertRefused(client.call("ask_cursor", "task", "t", "model", "Auto"), "any model");
        assertRefused(client.call("ask_cursor", "task", "t", "model", "other"), "not in the model list");
        for (String model : List.of("keeper", "KEEPER", "keeper[fast=true]")) {
            assertRefused(client.call("ask_cursor", "task", "t", "model", model), "is labelled (NO ZDR)");
        }
        assertThat(cursor.calls()).noneMatch(call -> call.stdin().contains("t"));
        assertThat(client.call("ask_cursor", "task", "t", "model", "safe[fast=true]")
                        .status())
                .isEqualTo("ok");
    }

    static void assertRefused(McpClient.Result result, String cause) {
        assertThat(result.status()).as(result.text()).isEqualTo("refused");
        assertThat(result.answer()).contains(cause);
    }
}
