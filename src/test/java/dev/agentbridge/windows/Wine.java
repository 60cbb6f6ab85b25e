package dev.agentbridge.windows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The Windows that {@code .ci/windows} has set up, with a sandbox as its drive S: and stand-ins for the CLIs and git. */
final class Wine implements AutoCloseable {
    static final String USER = "Zoë Müller";
    static final String HOME = "S:\\" + USER;
    static final String JAVA = "C:\\Program Files\\jdk\\bin\\java.exe";

    private static final Path PREFIX = Path.of("target/windows/prefix").toAbsolutePath();
    private static final Path STAND_INS = Path.of("src/test/resources/windows");

    private final Sandbox sandbox;

    Wine(Sandbox sandbox) throws IOException {
        this.sandbox = sandbox;
        Path drive = PREFIX.resolve("dosdevices/s:");
        Files.deleteIfExists(drive);
        Files.createSymbolicLink(drive, sandbox.root());
        sandbox.unset("CURSOR_AGENT_BIN")
                .unset("CLAUDE_CLI_PATH")
                .unset("CODEX_CLI_PATH")
                .unset("TMPDIR");
        sandbox.set("WINEPREFIX", PREFIX).set("WINEDEBUG", "-all").set("USER", "ci");
        sandbox.set("WINEPATH", "S:\\bin;C:\\Program Files\\jdk\\bin;C:\\Program Files\\nodejs");
        succeed(sandbox.command(List.of("wineserver", "--persistent")));
        Files.createDirectories(sandbox.home().resolve("AppData/Local/Temp"));
        setVariable("USERPROFILE", HOME);
        setVariable("TMP", HOME + "\\AppData\\Local\\Temp");

        Files.copy(Sandbox.JAR, sandbox.root().resolve("bridge.jar"));
        copyStandIn(sandbox.root(), "host");
        copyStandIn(sandbox.root(), "reader");
        copyStandIn(sandbox.root(), "locker");
        npmShim(sandbox.bin(), "git");
        npmShim(sandbox.home().resolve("AppData/Roaming/npm"), "claude");
        Path cursor = sandbox.home().resolve("AppData/Local/cursor-agent");
        copyStandIn(cursor, "cursor");
        sandbox.write(cursor.resolve("cursor-agent.cmd"), "@powershell -File \"%~dp0cursor-agent.ps1\" %*\r\n");
        sandbox.write(cursor.resolve("cursor-agent.ps1"), "& node.exe \"$PSScriptRoot\\cursor.mjs\" @args\r\n");
    }

    /** Killing this process kills the program outright. */
    ProcessBuilder command(String... words) {
        ProcessBuilder wine = sandbox.command(new ArrayList<>(List.of("wine", "node.exe", "S:\\host.mjs")));
        wine.command().addAll(List.of(words));
        return wine;
    }

    /** The jar as it was built, and not installed. */
    ProcessBuilder jar(String... arguments) {
        ProcessBuilder java = command(JAVA, "-XX:TieredStopAtLevel=1", "-jar", "S:\\bridge.jar");
        java.command().addAll(List.of(arguments));
        return java;
    }

    /** Returns what it printed. */
    String succeed(ProcessBuilder program) {
        Sandbox.Finished run = sandbox.run(program, "");
        assertThat(run.exitCode()).as("%s: %s", program.command(), run).isZero();
        return run.stdout();
    }

    /** Which of the processes that {@code cursor.mjs} starts are running. Each is also a Linux process. */
    List<String> idlers() {
        return ProcessHandle.allProcesses()
                .map(process -> read(Path.of("/proc/" + process.pid() + "/cmdline")))
                .filter(line -> line.contains("node.exe\0"))
                .flatMap(line -> line.replace('\0', '\n').lines())
                .filter(word -> word.startsWith("idle-"))
                .toList();
    }

    /** Ends all that runs in this Windows. */
    @Override
    public void close() {
        succeed(sandbox.command(List.of("wineserver", "--kill")));
    }

    /** For those that Wine takes from its registry, whatever the caller's own say. */
    void setVariable(String name, String value) {
        succeed(sandbox.command(
                List.of("wine", "reg", "add", "HKCU\\Volatile Environment", "/v", name, "/d", value, "/f")));
    }

    void npmShim(Path folder, String name) throws IOException {
        copyStandIn(folder, name);
        sandbox.write(folder.resolve(name + ".cmd"), "@node \"%~dp0\\" + name + ".mjs\" %*\r\n");
    }

    private void copyStandIn(Path folder, String name) throws IOException {
        sandbox.write(folder.resolve(name + ".mjs"), Files.readString(STAND_INS.resolve(name + ".mjs")));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException gone) {
            return "";
        }
    }
}
