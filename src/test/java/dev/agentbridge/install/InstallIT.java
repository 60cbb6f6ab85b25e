package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.config.Version;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Trees;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Installs from a clone, uses the server and uninstalls it, with stand-ins for Maven and both CLIs. */
class InstallIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox("hé me");

    private Layout layout;

    @BeforeEach
    void prepare() {
        layout = new Layout(sandbox.environment());
        sandbox.set("JAVA_HOME", System.getProperty("java.home"));
    }

    @Test
    void installsServesWhateverHappensToItsSurroundingsAndUninstalls() throws IOException {
        sandbox.standIn("mvn", "mkdir -p target && cp " + StandIn.quote(Sandbox.JAR) + " target/bridge.jar");
        sandbox.claude(ClaudeMcp.SCRIPT);
        StandIn cursor = sandbox.cursor("""
                case $1 in
                  --version) echo 2026.08.31-4057e58; exit ;;
                  status) echo '{"isAuthenticated":true,"userInfo":{"email":"me@example.invalid"}}'; exit ;;
                esac
                """ + CursorStream.answers("Found it."));
        sandbox.set(
                "CURSOR_AGENT_BIN",
                Files.move(cursor.executable(), sandbox.root().resolve("unusual place")));
        sandbox.write(sandbox.home().resolve(".cursor/mcp.json"), "{\"mcpServers\": {\"other\": {},},} // mine\r\n");
        sandbox.write(sandbox.home().resolve(".claude.json"), "{\"mcpServers\":{}}");
        Map<String, String> before = Trees.describe(sandbox.home(), false);
        sandbox.unset("LC_ALL");

        Finished install = script("install.sh", "--no-self-test");
        assertThat(install.exitCode()).as("%s", install).isZero();
        assertThat(install.stdout())
                .contains("trained", "mcp__agent-bridge__ask_cursor(mode:write)")
                .doesNotContain("\u001b");

        Map<String, String> installed = Trees.describe(sandbox.home(), true);
        sandbox.unset("CURSOR_AGENT_BIN");
        assertThat(script("install.sh", "--no-self-test").exitCode()).isZero();
        assertThat(Trees.describe(sandbox.home(), true)).isEqualTo(installed);

        PrivateFiles.deleteTree(sandbox.root().resolve("a clöne"));
        sandbox.set("PATH", "/nowhere")
                .unset("JAVA_HOME")
                .unset("CURSOR_AGENT_BIN")
                .unset("CLAUDE_CLI_PATH");
        servesFromTheArchive();
        commandsStartLightly();
        doctorIsContent();
        startsWithADamagedArchiveOrAnotherCollector();

        sandbox.set("PATH", "/usr/bin:/bin");
        assertThat(script("uninstall.sh").exitCode()).isZero();
        assertThat(layout.launcher()).doesNotExist();
        assertThat(sandbox.logRows()).hasSize(2);
        assertThat(script("uninstall.sh", "--purge").exitCode()).isZero();
        assertThat(Trees.describe(sandbox.home(), false)).isEqualTo(before);
    }

    private void servesFromTheArchive() throws IOException {
        ProcessBuilder server = launcher();
        server.environment().put("AGENT_BRIDGE_JAVA_OPTS", "-Xlog:class+load:file=loaded.txt");
        McpClient client = McpClient.start(sandbox, server, "test-client");
        assertThat(client.call("ask_cursor", "task", "Find it.").answer()).isEqualTo("Found it.");
        client.peer().closeStdin();
        client.peer().process().onExit().join();
        List<String> loaded = Files.readAllLines(sandbox.workspace().resolve("loaded.txt"));
        // Only a call loads this class, and the JDK's own archive lacks it.
        assertThat(loaded)
                .filteredOn(line -> line.contains(" java.lang.ProcessImpl "))
                .singleElement()
                .asString()
                .endsWith("source: shared objects file");
        // One run makes this lambda twice.
        assertThat(loaded)
                .filteredOn(line -> line.contains(".FindOps$FindSink$OfRef$$Lambda"))
                .isNotEmpty()
                .allMatch(line -> line.endsWith("source: shared objects file"));
    }

    private void commandsStartLightly() throws IOException {
        for (ProcessBuilder command : List.of(launcher("jobs"), launcher("ask", "cursor", "Find it."))) {
            command.environment().put("AGENT_BRIDGE_JAVA_OPTS", "-Xlog:class+load:file=loaded.txt");
            assertThat(sandbox.run(command, "").exitCode()).isZero();
            List<String> loaded = Files.readAllLines(sandbox.workspace().resolve("loaded.txt"));
            // Only picocli loads this class, and the JDK's own archive lacks it.
            assertThat(loaded)
                    .anyMatch(line -> line.endsWith(" java.util.Currency source: shared objects file"))
                    .noneMatch(line -> line.contains(".ObjectMapper "));
        }
    }

    private void doctorIsContent() {
        Finished doctor = sandbox.run(launcher("doctor", "--json"), "");
        JsonNode report = Jsons.parse(doctor.stdout());
        assertThat(doctor.exitCode()).as("%s", doctor).isZero();
        assertThat(report.get("checks")
                        .valueStream()
                        .filter(check -> !check.get("status").asText().equals("ok"))
                        .map(check -> check.get("name").asText()))
                .as("%s", report)
                .containsExactly("permission");
        assertThat(doctor.stdout())
                .contains("2026.08.31-4057e58", "subscription pays")
                .doesNotContain("example.invalid");
    }

    private void startsWithADamagedArchiveOrAnotherCollector() throws IOException {
        String version = "agent-bridge " + Version.NUMBER + "\n";
        ProcessBuilder withG1 = launcher("--version");
        withG1.environment().put("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC");
        assertThat(sandbox.run(withG1, "").stdout()).isEqualTo(version);
        ProcessBuilder withLittleMemory = launcher("--version");
        withLittleMemory.environment().put("JAVA_TOOL_OPTIONS", "-Xmx32m");
        assertThat(sandbox.run(withLittleMemory, "").stdout()).isEqualTo(version);

        Files.setLastModifiedTime(layout.jar(), FileTime.fromMillis(0));
        assertThat(sandbox.run(launcher("--version"), "").stdout()).isEqualTo(version);

        try (FileChannel archive = FileChannel.open(layout.archive(), StandardOpenOption.WRITE)) {
            archive.truncate(archive.size() / 2);
        }
        assertThat(sandbox.run(launcher("--version"), "").stdout()).isEqualTo(version);
    }

    private ProcessBuilder launcher(String... arguments) {
        return sandbox.command(Stream.concat(Stream.of(layout.launcher().toString()), Stream.of(arguments))
                .toList());
    }

    private Finished script(String name, String... arguments) throws IOException {
        Path script = Files.createDirectories(sandbox.root().resolve("a clöne")).resolve(name);
        Files.copy(Path.of(name), script, StandardCopyOption.REPLACE_EXISTING);
        assertThat(script).isExecutable();
        sandbox.write(script.resolveSibling("install/tools.sh"), Files.readString(Path.of("install/tools.sh")));
        return sandbox.run(
                sandbox.command(Stream.concat(Stream.of("/bin/sh", script.toString()), Stream.of(arguments))
                        .toList()),
                "");
    }
}
