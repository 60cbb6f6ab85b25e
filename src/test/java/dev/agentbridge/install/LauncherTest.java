package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.Wiring;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the launcher with a stand-in for Java, which shows exactly what it hands over. */
class LauncherTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox("it's $HOME `é` @JAR@ *");

    private StandIn java;
    private Layout layout;

    @BeforeEach
    void prepare() {
        java = sandbox.standIn("recorded-java", "");
        layout = new Layout(sandbox.environment());
    }

    @Test
    void becomesJavaWithItsArgumentsAndInputIntact() throws IOException {
        write();
        Process process = sandbox.start(
                sandbox.command(List.of("/bin/sh", layout.launcher().toString(), "ask", "a  b", "*", "")));
        process.getOutputStream().write('x');
        process.getOutputStream().close();

        StandIn.Call call = java.call(1);
        assertThat(call.pid()).isEqualTo(process.pid());
        assertThat(call.stdin()).isEqualTo("x");
        assertThat(call.read("argv"))
                .endsWith(String.join("\0", "-jar", layout.jar().toString(), "ask", "a  b", "*", "", ""));
    }

    @Test
    void recordedPlacesAreDefaultsThatTheUsersVariablesBeat() throws IOException {
        Path node = sandbox.write("node versions/bin/shim-node", "");
        Path claude = sandbox.write(sandbox.home().resolve(".local/bin/claude"), "#!/usr/bin/env shim-node\n");
        Path cursor = sandbox.cursor("").executable();
        sandbox.set("PATH", node.getParent()).unset("CLAUDE_CLI_PATH").set("CLAUDE_CONFIG_DIR", "/my//profile/");
        write();

        sandbox.set("PATH", "/bin").unset("CURSOR_AGENT_BIN").unset("CLAUDE_CONFIG_DIR");
        assertThat(launch().environment())
                .containsEntry("CLAUDE_CLI_PATH", claude.toString())
                .containsEntry("CURSOR_AGENT_BIN", cursor.toString())
                .containsEntry("CLAUDE_CONFIG_DIR", "/my//profile/")
                .containsEntry("PATH", node.getParent() + ":/bin:/usr/bin");

        Files.delete(cursor);
        sandbox.set("CLAUDE_CLI_PATH", "/mine").set("PATH", "/bin:/mine");
        assertThat(launch().environment())
                .containsEntry("CLAUDE_CLI_PATH", "/mine")
                .containsEntry("PATH", "/bin:/mine:" + node.getParent() + ":/usr/bin")
                .doesNotContainKey("CURSOR_AGENT_BIN");
    }

    @Test
    void keepsNoDirectoryThatBelongsToOneShellOrProject() throws IOException {
        Path python = sandbox.workspace().resolve("venv");
        List<String> path =
                new ArrayList<>(List.of(".", "", "/missing", sandbox.bin().toString()));
        for (Path directory : List.of(
                python.resolve("bin"),
                sandbox.temp().resolve("yarn-1"),
                sandbox.workspace().resolve("node_modules/.bin"))) {
            path.add(Files.createDirectories(directory).toString());
        }
        sandbox.set("VIRTUAL_ENV", python).set("PATH", String.join(":", path));
        write();
        sandbox.set("PATH", "/bin");

        assertThat(launch().environment()).containsEntry("PATH", sandbox.bin() + ":/bin:/usr/bin");
    }

    @ParameterizedTest
    @CsvSource({"LANG,C", "LC_ALL,POSIX", "LANG,xx_XX.UTF-8", "LC_ALL,xx_XX.UTF-8", "OTHER,none"})
    void replacesALocaleThatIsNotAnInstalledUtf8One(String variable, String value) throws IOException {
        write();
        sandbox.unset("LC_ALL").set(variable, value);
        assertThat(launch().environment()).containsEntry("LC_ALL", "C.UTF-8");
    }

    @Test
    void keepsTheUsersWorkingLocaleAndExportsNothingOfItsOwn() throws IOException {
        write();
        sandbox.standIn("locale", "echo UTF-8");
        sandbox.unset("LC_ALL").set("LANG", "de_DE.UTF-8");
        assertThat(launch().environment())
                .containsEntry("LANG", "de_DE.UTF-8")
                .doesNotContainKeys("LC_ALL", "java", "heap");
    }

    @ParameterizedTest
    @ValueSource(strings = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "AGENT_BRIDGE_JAVA_OPTS"})
    void leavesTheCollectorToAUserWhoPicksOne(String variable) throws IOException {
        write();
        assertThat(launch().arguments()).contains("-XX:+UseSerialGC");
        sandbox.set(variable, "-Xmx1g -XX:+UseG1GC");
        assertThat(launch().arguments()).doesNotContain("-XX:+UseSerialGC");
    }

    @Test
    void usesOnlyAWholeArchive() throws IOException {
        write();
        String flag = "-XX:SharedArchiveFile=" + layout.archive();
        assertThat(launch().arguments()).doesNotContain(flag);
        Files.writeString(layout.archive(), "whole");
        assertThat(launch().arguments()).contains(flag);
        Files.writeString(layout.archive(), "who");
        assertThat(launch().arguments()).doesNotContain(flag);
    }

    @Test
    void passesOverAJavaThatIsTooOldWhenTheRecordedOneIsGone() throws IOException {
        write();
        Files.delete(java.executable());
        Path old = sandbox.write("jdk8/bin/java", "#!/bin/sh\nexit 1\n");
        assertThat(old.toFile().setExecutable(true)).isTrue();
        sandbox.set("JAVA_HOME", old.getParent().getParent());
        java = sandbox.standIn("java", "");

        assertThat(launch().arguments()).endsWith("-jar", layout.jar().toString());
    }

    @ParameterizedTest
    @CsvSource({
        "CLAUDE_CONFIG_DIR, claude_configs, .claude.json, CLAUDECODE",
        "CLAUDE_CONFIG_DIR, claude_configs, .claude.json, CLAUDE_PROJECT_DIR",
        "CODEX_HOME, codex_configs, config.toml, AGENT_BRIDGE_FROM_CODEX",
        "CODEX_HOME, codex_configs, config.toml, CODEX_THREAD_ID"
    })
    void theFirstInstallsLoginIsTheDefaultForAllButTheVendorsOwnProgram(
            String variable, String section, String file, String mark) throws IOException {
        Path gone = sandbox.root().resolve("gone");
        Path first = Files.createDirectory(sandbox.root().resolve("first"));
        Path later = Files.createDirectory(sandbox.root().resolve("later"));
        // This is all that release 0.1.0 recorded of its installs.
        for (Path folder : List.of(gone, first, later)) {
            new InstallRecord(layout.recordFile()).put(new InstallRecord.Section(section), folder.resolve(file), "");
        }
        sandbox.set(variable, later);
        write();
        assertThat(launch().environment()).containsEntry(variable, later.toString());

        sandbox.unset(variable);
        assertThat(launch().environment()).containsEntry(variable, first.toString());

        sandbox.set(mark, 1);
        assertThat(launch().environment()).doesNotContainKey(variable);
    }

    @ParameterizedTest
    @CsvSource({"CLAUDE_CONFIG_DIR, claude_configs, .claude.json", "CODEX_HOME, codex_configs, config.toml"})
    void anUpgradeLeavesCallersOnTheUsualLogin(String variable, String section, String file) throws IOException {
        Path work = Files.createDirectory(sandbox.root().resolve("work"));
        new InstallRecord(layout.recordFile()).put(new InstallRecord.Section(section), work.resolve(file), "");
        sandbox.write(layout.launcher(), "#!/bin/sh\nexec java -jar bridge.jar\n");

        for (int install = 0; install < 2; install++) {
            sandbox.set(variable, work);
            write();
            sandbox.unset(variable);
            assertThat(launch().environment()).doesNotContainKey(variable);
        }
    }

    private void write() throws IOException {
        Environment environment = sandbox.environment();
        LauncherScript launcher = new LauncherScript(
                new Layout(environment),
                java.executable(),
                new Hosts(new Vendors(Wiring.VENDORS), new Layout(environment), new ProcessRunner(environment)),
                "C.UTF-8",
                new InstallingShell(environment).path(""));
        PrivateFiles.replace(layout.launcher(), launcher.script("whole".length()));
    }

    private StandIn.Call launch() {
        Sandbox.Finished finished =
                sandbox.run(sandbox.command(List.of("/bin/sh", layout.launcher().toString())), "");
        assertThat(finished).isEqualTo(new Sandbox.Finished(0, "", ""));
        return java.call(java.calls().size());
    }
}
