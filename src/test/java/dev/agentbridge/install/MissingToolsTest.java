package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.process.Executables;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The README's two commands on a machine that lacks their tools. Its package manager and its sudo are stand-ins. */
class MissingToolsTest {
    private static final String INSTALL = Path.of("install.sh").toAbsolutePath().toString();
    private static final String JAVA =
            "case $1 in -version) echo 'openjdk version \"%s\"' >&2 ;; *) echo \"java $*\" ;; esac";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @BeforeEach
    void emptyThePath() throws IOException {
        for (String tool : List.of("bash", "cat", "cp", "dirname", "grep", "head", "script")) {
            Files.createSymbolicLink(
                    sandbox.bin().resolve(tool),
                    Executables.find(tool, sandbox.environment()).orElseThrow());
        }
        sandbox.set("PATH", sandbox.bin());
        program("bin/id", "echo 1000");
        program("bin/sudo", "echo \"$*\" >> \"$HOME/sudo\"; exec \"$@\"");
        for (String tool : List.of("javac", "mvn", "git", "bwrap", "socat")) {
            program("packages/" + tool, "");
        }
        program("packages/java", JAVA.formatted("17.0.1"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            apt-get | sudo apt-get update && sudo apt-get install -y --no-install-recommends
            dnf     | sudo dnf install -y java-21-openjdk-devel maven git
            pacman  | sudo pacman -S --needed --noconfirm jdk-openjdk maven git
            apk     | sudo apk add openjdk17-jdk maven git
            brew    | brew install temurin maven git
            """)
    void withoutATerminalItOnlyPrintsTheCommand(String manager, String command) {
        packageManager(manager);

        for (String script :
                List.of(INSTALL, Path.of(".ci/test").toAbsolutePath().toString())) {
            Finished refused = sandbox.run(sandbox.command(List.of(script)), "y\n");

            assertThat(refused.exitCode()).isOne();
            assertThat(refused.stderr()).contains("lacks a JDK (version 17 or later), Maven, git", "\n  " + command);
        }
        assertThat(sandbox.home()).isEmptyDirectory();
    }

    @Test
    void onATerminalOnlyAYesInstalls() {
        packageManager("apt-get");

        assertThat(onTerminal("\n").exitCode()).isOne();
        assertThat(sandbox.home()).isEmptyDirectory();
        assertThat(onTerminal("y\n").stdout()).contains("Run it now?", "java -jar target/bridge.jar install");
        assertThat(sandbox.home().resolve("sudo")).content().contains("maven git bubblewrap socat");
    }

    @Test
    void theOptionAgreesToThePackagesAloneAndRootNeedsNoSudo() {
        packageManager("apt-get");
        program("bin/id", "echo 0");

        Finished install = install("--agents", "a b", "--yes", "--no-plugin");

        assertThat(install.stdout()).endsWith("bridge.jar install --agents a b --no-plugin\n");
        assertThat(sandbox.home()).isEmptyDirectory();
    }

    @Test
    void aMissingSandboxStopsNothing() {
        packageManager("apt-get");
        Stream.of("javac", "mvn", "git").forEach(tool -> program("bin/" + tool, ""));
        program("bin/java", JAVA.formatted("25"));

        assertThat(install().stdout()).contains("bridge.jar install");
        assertThat(onTerminal("n\n").stdout()).contains("needs bubblewrap, socat", "bridge.jar install");
        assertThat(sandbox.home()).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"1.8.0_402, true", "11.0.2, true", "21.0.1, false"})
    void anOldJavaOrOneWithoutACompilerIsNamed(String version, boolean hasCompiler) {
        packageManager("apt-get");
        program("jdk/bin/java", JAVA.formatted(version));
        if (hasCompiler) {
            program("jdk/bin/javac", "");
        }
        sandbox.set("JAVA_HOME", sandbox.root().resolve("jdk"));

        Finished install = install("--yes");

        assertThat(install.exitCode()).isOne();
        assertThat(install.stderr()).contains("still lacks a JDK", "jdk/bin/java", "set JAVA_HOME");
    }

    @Test
    void withNoKnownPackageManagerItSaysWhatToGet() {
        Finished install = install("--yes");

        assertThat(install.exitCode()).isOne();
        assertThat(install.stderr()).contains("lacks a JDK", "with your package manager");
    }

    @Test
    void anEmptyUrlIsWrongUsage() {
        assertThat(List.of(install("--from"), install("--from", ""), install("--from=")))
                .allMatch(refused -> refused.exitCode() == 2 && refused.stderr().contains("needs the URL"));
    }

    private void packageManager(String name) {
        program(
                "bin/" + name,
                "cp " + StandIn.quote(sandbox.root().resolve("packages")) + "/* " + StandIn.quote(sandbox.bin()));
    }

    private void program(String path, String script) {
        sandbox.write(sandbox.root().resolve(path), "#!/bin/sh\n" + script + "\n")
                .toFile()
                .setExecutable(true);
    }

    private Finished install(String... arguments) {
        return sandbox.run(
                sandbox.command(
                        Stream.concat(Stream.of(INSTALL), Stream.of(arguments)).toList()),
                "");
    }

    private Finished onTerminal(String typed) {
        return sandbox.run(sandbox.command(List.of("script", "-qec", StandIn.quote(INSTALL), "/dev/null")), typed);
    }
}
