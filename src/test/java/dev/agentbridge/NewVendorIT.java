package dev.agentbridge;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.RpcPeer;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The built jar, with {@link Acme} added to its list of vendors and nothing else changed. */
class NewVendorIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private StandIn acme;

    @BeforeEach
    void installAcme() {
        acme = sandbox.standIn("acme", "echo '{\"says\": \"Acme 1.2.3 here.\"}'");
    }

    @Test
    void hasAToolWithItsOwnOptionsAndReviewsOnlyWhenNamed() {
        StandIn cursor = sandbox.cursor(CursorStream.answers("Fine."));
        sandbox.set("ACME_SESSION", "1");
        McpClient client = McpClient.start(sandbox, product(), "test-client");

        JsonNode tool = client.peer().request("tools/list", Jsons.object()).at("/result/tools/2");
        client.call("second_opinion", "question", "Well?");

        assertThat(tool.get("name").asText()).isEqualTo("ask_acme");
        assertThat(tool.at("/inputSchema/properties").fieldNames())
                .toIterable()
                .contains("task", "effort")
                .doesNotContain("schema");
        assertThat(cursor.call(1).environment()).doesNotContainKey("ACME_SESSION");
        assertThat(acme.calls()).isEmpty();
        assertThat(client.call("ask_acme", "task", "Hello.").answer()).isEqualTo("Acme 1.2.3 here.");
        assertThat(client.call("second_opinion", "question", "Well?", "reviewers", List.of("acme"))
                        .answer())
                .isEqualTo("## acme\n\nAcme 1.2.3 here.");
    }

    @Test
    void canBeAskedFromATerminal() {
        assertThat(run("ask", "acme", "Hello.").stdout()).isEqualTo("Acme 1.2.3 here.\n");
        assertThat(acme.call(1).stdin()).isEqualTo("Hello.");
        assertThat(run("ask", "--help").stdout()).contains("ask cursor|claude|codex|acme");
        assertThat(run("ask", "cursor", "--effort", "low", "Hello.").stderr())
                .contains("for claude, codex and acme only");
    }

    @Test
    void servesAnEditor() {
        RpcPeer editor = new RpcPeer(sandbox, product("acp", "--agent", "acme", "--force"));
        String chat = editor.request("session/new", Jsons.object("cwd", sandbox.workspace()))
                .at("/result/sessionId")
                .asText();

        JsonNode turn = editor.request(
                "session/prompt",
                Jsons.object("sessionId", chat, "prompt", List.of(Jsons.object("type", "text", "text", "Hello."))));

        assertThat(turn.at("/result/stopReason").asText()).isEqualTo("end_turn");
        assertThat(editor.received().toString()).contains("Acme 1.2.3 here.");
    }

    @Test
    void isInstalledCheckedAndUninstalled() {
        Path launcher = sandbox.state().resolve("bin/agent-bridge");
        Path servers = sandbox.home().resolve(".acme-servers");
        sandbox.withoutClassArchive();

        Sandbox.Finished install = run("install", "--no-self-test");

        assertThat(install.exitCode()).as("%s", install).isZero();
        assertThat(install.stdout())
                .containsPattern("ok +acme +" + acme.executable())
                .contains("Restart Acme.");
        assertThat(servers).hasContent(launcher.toString());
        assertThat(launcher).content().contains("export ACME_CLI=" + acme.executable());
        assertThat(run("doctor").stdout())
                .containsPattern("ok +acme +1.2.3 .*anvil subscription")
                .containsPattern("Acme server +registered");
        run("uninstall");
        assertThat(servers).doesNotExist();
    }

    private Sandbox.Finished run(String... arguments) {
        return sandbox.run(product(arguments), "");
    }

    private ProcessBuilder product(String... arguments) {
        String tests = Path.of(URI.create(Acme.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toString()))
                .toString();
        List<String> usual = sandbox.jarCommand(List.of());
        List<String> command = new ArrayList<>(usual.subList(0, usual.indexOf("-jar")));
        command.addAll(List.of("-cp", Sandbox.JAR + File.pathSeparator + tests, Acme.class.getName()));
        command.addAll(List.of(arguments));
        return sandbox.command(command);
    }
}
