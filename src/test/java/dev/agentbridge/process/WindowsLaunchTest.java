package dev.agentbridge.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WindowsLaunchTest {
    private static final String AWKWARD = "{\"a\": \"%PATH% & calc | ^\"}\n-X";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void startsTheExecutableBehindAnNpmShim() throws IOException {
        Path real = sandbox.write("node_modules/@vendor/cli/bin/cli.exe", "");
        Path shim =
                sandbox.write("cli.CMD", "@ECHO off\r\n\"%dp0%\\node_modules\\@vendor\\cli\\bin\\cli.exe\"   %*\r\n");
        sandbox.write("cli.ps1", "");

        assertThat(launch(shim, AWKWARD, "")).containsExactly(real.toString(), AWKWARD, "");
    }

    @Test
    void startsNodeOnTheScriptBehindAnNpmShim() throws IOException {
        Path script = sandbox.write("node_modules/cli/cli.js", "");
        Path node = sandbox.write(sandbox.bin().resolve("node.exe"), "");
        Path shim = sandbox.write(
                "cli.cmd",
                "IF EXIST \"%dp0%\\node.exe\" (\r\n)\r\n\"%_prog%\"  \"%dp0%\\node_modules\\cli\\cli.js\" %*");
        sandbox.set("PATH", sandbox.bin());

        assertThat(launch(shim, AWKWARD)).containsExactly(node.toString(), script.toString(), AWKWARD);
    }

    @Test
    void startsPowerShellOnTheScriptBesideAnyOtherBatchFile() throws IOException {
        Path script = sandbox.write("cursor-agent.ps1", "");
        sandbox.set("SYSTEMROOT", "D:\\Win");

        assertThat(launch(sandbox.write("cursor-agent.cmd", ""), "--workspace", "C:\\R&D 100%"))
                .startsWith("D:\\Win\\System32\\WindowsPowerShell\\v1.0\\powershell.exe")
                .endsWith("-File", script.toString(), "--workspace", "C:\\R&D 100%");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-", "--%", "say \"hi\"", "two\nlines", "C:\\my folder\\"})
    void refusesWhatPowerShellWouldChange(String argument) {
        assertThatThrownBy(() -> launch(sandbox.write("cli.ps1", ""), argument))
                .hasMessageContaining("PowerShell would change an argument");
    }

    @Test
    void refusesALoneBatchFileAndQuotesThatWouldBeLost() {
        assertThatThrownBy(() -> launch(sandbox.write("cli.bat", "other %*"))).hasMessageContaining("cmd.exe");
        assertThatThrownBy(() -> launch(sandbox.write("cli.exe", ""), "\"quoted\""))
                .hasMessageContaining("outer quotes");
    }

    @Test
    void aShellLineIsPartOfOneArgument() {
        List<String> arguments = WindowsLaunch.shell(AWKWARD, sandbox.environment());

        assertThat(arguments.get(arguments.size() - 2)).isEqualTo("-Command");
        assertThat(arguments.get(arguments.size() - 1)).contains("\n" + AWKWARD + "\n");
    }

    private List<String> launch(Path program, String... arguments) throws IOException {
        return WindowsLaunch.arguments(
                Stream.concat(Stream.of(program.toString()), Stream.of(arguments))
                        .toList(),
                sandbox.environment());
    }
}
