package dev.agentbridge.windows;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.tomlj.Toml;

/** The jar on a Windows JVM, as its users and hosts meet it. Only {@code .ci/windows} runs this. */
class WindowsCheck {
    private static final String LAUNCHER = Wine.HOME + "\\.agent-bridge\\bin\\agent-bridge.cmd";
    private static final String WORKER = "idle-worker-server";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox(Wine.USER);

    private Wine wine;
    private GitRelay git;

    @BeforeEach
    void boot() throws IOException {
        wine = new Wine(sandbox);
        git = new GitRelay(sandbox);
    }

    @AfterEach
    void shutDown() {
        wine.close();
        git.close();
    }

    @Test
    void theScriptInstallsForBothHosts() throws IOException {
        sandbox.write(sandbox.root().resolve("install/install.ps1"), Files.readString(Path.of("install/install.ps1")));
        sandbox.write(sandbox.bin().resolve("mvn.cmd"), "@mkdir target\r\n@copy bridge.jar target\r\n");

        assertThat(wine.succeed(wine.command("powershell", "-File", "S:\\install\\install.ps1", "--allow")))
                .contains("Self-test passed.");

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(sandbox.state())))
                .as("the mode in which Wine keeps an access list")
                .endsWith("---");
        sandbox.commitAll();
        wine.succeed(wine.command("cmd", "/c", LAUNCHER, "init"));
        for (String host : List.of(".claude.json", ".cursor/mcp.json", "../workspace/.cursor/mcp.json")) {
            assertThat(entry(host).get("command").asText()).isEqualTo(Wine.JAVA);
            assertThat(registeredServer(host)
                            .call("ask_cursor", "task", "Hello")
                            .status())
                    .isEqualTo("ok");
        }
        assertThat(wine.succeed(wine.command("cmd", "/c", LAUNCHER, "doctor")))
                .containsPattern("ok +Claude Code plugin")
                .containsPattern("ok +Claude Code server");
    }

    @Test
    void anUpgradeSparesARunningServerAndAnUninstallLeavesNothing() throws IOException {
        wine.succeed(wine.jar("install", "--no-self-test"));
        McpClient old = registeredServer(".cursor/mcp.json");
        try (FileSystem jar = FileSystems.newFileSystem(sandbox.root().resolve("bridge.jar"))) {
            Files.writeString(jar.getPath("dev/agentbridge/config/version.txt"), "9.9.9");
        }

        wine.succeed(wine.jar("install", "--no-self-test"));

        assertThat(old.call("ask_cursor", "task", "Hello").status()).isEqualTo("ok");
        assertThat(wine.succeed(wine.command("cmd", "/c", LAUNCHER, "--version")))
                .contains("9.9.9");
        assertThat(sandbox.run(wine.command("cmd", "/c", LAUNCHER, "--nonsense"), "")
                        .exitCode())
                .isEqualTo(2);
        old.peer().closeStdin();
        Waits.untilGone(old.peer().process().pid());

        wine.succeed(wine.command("cmd", "/c", LAUNCHER, "uninstall", "--purge"));
        Waits.until("the state directory has gone", () -> !Files.exists(sandbox.state()));
        assertThat(sandbox.home().resolve(".cursor")).doesNotExist();
        assertThat(entry(".claude.json")).isEmpty();
    }

    @Test
    void thePackageInstallsAndUpgradesWithoutJavaAndAnUninstallLeavesNothing() throws IOException {
        sandbox.set("WINEPATH", "S:\\bin;C:\\Program Files\\nodejs");
        String ownPath = "%USERPROFILE%\\mine";
        wine.succeed(sandbox.command(List.of(
                "wine", "reg", "add", "HKCU\\Environment", "/v", "Path", "/t", "REG_EXPAND_SZ", "/d", ownPath, "/f")));
        ProcessBuilder npm = wine.command(
                "node.exe",
                "C:\\Program Files\\nodejs\\node_modules\\npm\\bin\\npm-cli.js",
                "install",
                "--global",
                "--offline",
                "--prefix",
                "S:\\prefix",
                "--cache",
                "S:\\cache");
        for (Path file : PrivateFiles.list(Path.of("target/release"))) {
            if (file.toString().endsWith(".tgz")) {
                npm.command()
                        .add("S:\\"
                                + Files.copy(file, sandbox.root().resolve(file.getFileName()))
                                        .getFileName());
            }
        }
        wine.succeed(npm);
        // Wine's cmd.exe can't run the batch files that npm writes, so the command is started as from PowerShell.
        String command = "S:\\prefix\\agent-bridge.ps1";

        assertThat(wine.succeed(wine.command("powershell", "-File", command, "install", "--add-to-path")))
                .contains("Self-test passed.", "Your first answer");

        assertThat(usersPath()).contains("REG_EXPAND_SZ", ownPath + ";S:", ".agent-bridge\\bin");
        Path old = PrivateFiles.list(sandbox.state().resolve("runtimes")).get(0);
        assertThat(old.resolve("bin/server/classes.jsa")).exists();
        McpClient server = registeredServer(".claude.json");
        sandbox.write(
                sandbox.root().resolve("prefix/node_modules/agent-bridge-win32-x64/runtime/agent-bridge-runtime.txt"),
                "newer");
        assertThat(wine.succeed(wine.command("powershell", "-File", command, "install", "--no-self-test")))
                .contains("kept the old");
        assertThat(wine.succeed(wine.command("powershell", "-File", command, "--version")))
                .contains("agent-bridge");
        PrivateFiles.deleteTree(sandbox.root().resolve("prefix"));
        assertThat(server.call("ask_cursor", "task", "Hello").status()).isEqualTo("ok");
        server.peer().closeStdin();
        Waits.untilGone(server.peer().process().pid());
        assertThat(entry(".claude.json").get("command").asText()).endsWith("runtimes\\newer\\bin\\java.exe");
        Waits.until("the old runtime has gone", () -> {
            wine.succeed(wine.command("cmd", "/c", LAUNCHER, "install", "--no-self-test"));
            return !Files.exists(old);
        });

        wine.succeed(wine.command("cmd", "/c", LAUNCHER, "uninstall", "--purge"));
        Waits.until("the state directory has gone", () -> !Files.exists(sandbox.state()));
        assertThat(usersPath().strip()).endsWith(ownPath);
    }

    @Test
    void codexsEntryFollowsJavaAndItsRunsGetASandbox() throws IOException {
        wine.npmShim(sandbox.home().resolve("AppData/Roaming/npm"), "codex");
        wine.succeed(wine.jar("install", "--no-self-test", "--no-plugin"));
        Path config = sandbox.home().resolve(".codex/config.toml");
        String current = Files.readString(config) + "default_tools_approval_mode = 'approve'\n";
        Files.writeString(config, current.replace("jdk", "old-jdk"));

        wine.succeed(wine.jar("install", "--no-self-test", "--no-plugin"));

        assertThat(config).hasContent(current);
        assertThat(serve(Jsons.parse(Toml.parse(current).toJson()).at("/mcp_servers/agent-bridge"))
                        .call("ask_codex", "task", "Hello")
                        .answer())
                .contains("windows.sandbox=\"unelevated\"");
    }

    @Test
    void whatCannotWorkIsLeftAloneAndNamed() throws IOException {
        Path servers = sandbox.write(sandbox.home().resolve(".cursor/mcp.json"), "{}");
        Files.setPosixFilePermissions(servers, PosixFilePermissions.fromString("r--r--r--"));
        assertThat(sandbox.run(wine.jar("install", "--no-self-test"), "").stdout())
                .contains("read-only");
        assertThat(servers).hasContent("{}");

        Path start = sandbox.state().resolve("start.json");
        Files.writeString(start, Files.readString(start).replace("jdk", "old-jdk"));
        assertThat(sandbox.run(wine.jar("doctor"), "").stdout()).contains("java.exe, which has gone", "install.ps1");

        wine.setVariable("USERPROFILE", "S:\\太郎");
        assertThat(sandbox.run(wine.jar("install"), "").stderr()).contains("code page");
        assertThat(sandbox.root().resolve("太郎")).doesNotExist();
    }

    @Test
    void callsPassThroughBothKindsOfShimWithTheirTextAndAreLogged() {
        String task = "é 日本 * \"quoted\" & %PATH%";
        sandbox.write("my répo/a", "");

        assertThat(wine.succeed(wine.jar("ask", "cursor", "--cwd", "/s/workspace/my répo", task)))
                .contains(task + " in S:\\workspace\\my répo");
        assertThat(wine.succeed(wine.jar("ask", "claude", "--write", "Hello")))
                .containsPattern("--tools=\\S*PowerShell")
                .containsPattern("--allowedTools.*PowerShell");

        assertThat(sandbox.logRows())
                .extracting(row -> row.get("agent").asText())
                .containsExactly("cursor", "claude");
    }

    @Test
    void aTimeoutACancelAndAKilledServerLeaveNothing() {
        McpClient client = serve(wine.jar());

        int timed = startFamily(client, 20);
        assertThat(client.result(timed).status()).isEqualTo("timed_out");
        awaitIdlers();

        client.cancel(startFamily(client, 600));
        awaitIdlers();

        startFamily(client, 600);
        client.peer().process().destroyForcibly();
        awaitIdlers();
    }

    @Test
    void aNormalEndLeavesOnlyCursorsWorker() throws IOException {
        McpClient client = serve(wine.jar());
        int request = startFamily(client, 600);

        sandbox.write(sandbox.root().resolve("go"), "");

        assertThat(client.result(request).status()).isEqualTo("ok");
        client.peer().closeStdin();
        Waits.untilGone(client.peer().process().pid());
        awaitIdlers(WORKER);
    }

    @Test
    void aWriteIsCheckedAndThenUndoneWhileAFileIsOpen() {
        Path kept = sandbox.write("kept.txt", "old\n");
        sandbox.write("gone/a.txt", "old\n");
        sandbox.commitAll();
        McpClient client = serve(wine.jar());

        McpClient.Result write =
                client.call("ask_cursor", "task", "edit", "mode", "write", "verify", "echo (\"日\" + \"本é\"); exit 3");

        assertThat(write.status()).as(write.text()).isEqualTo("verify_failed");
        assertThat(write.text()).contains("3 files changed", "añadido 日本.txt", "日本é");
        assertThat(kept).hasContent("new");

        sandbox.start(wine.command("node.exe", "S:\\reader.mjs", "kept.txt"));
        Waits.untilExists(sandbox.root().resolve("reading"));
        McpClient.Result undo = client.call("job_control", "job_id", write.jobId(), "action", "undo");

        assertThat(undo.status()).as(undo.text()).isEqualTo("ok");
        assertThat(sandbox.git("status", "--porcelain")).isEmpty();
    }

    @Test
    void anIsolatedWriteLandsBesideALockedFileAndItsCopyIsReused() {
        Path kept = sandbox.write("kept.txt", "old\n");
        sandbox.write("gone/a.txt", "old\n");
        sandbox.commitAll();
        McpClient client = serve(wine.jar());

        sandbox.start(wine.command(
                "node.exe",
                "S:\\locker.mjs",
                sandbox.write("index.db", "x").getFileName().toString()));
        Waits.untilExists(sandbox.root().resolve("locked"));

        McpClient.Result held =
                client.call("ask_cursor", "task", "edit", "mode", "write", "hold", true, "wait_seconds", 600);

        assertThat(held.text())
                .contains(" in S:\\workspace", "held", "3 files changed")
                .doesNotContain("copies");
        assertThat(kept).hasContent("old");
        assertThat(client.call("ask_cursor", "task", "edit", "mode", "write", "isolate", true, "wait_seconds", 600)
                        .text())
                .contains("landed from a private copy", "3 files changed");
        assertThat(kept).hasContent("new");
    }

    /** PowerShell 5.1 makes the first of these errors from any line that a program sends through {@code 2>&1}. */
    @Test
    void aCheckFailsForPowerShellsErrorsButNotForAProgramsStderr() {
        McpClient client = serve(wine.jar());
        Function<String, McpClient.Result> checked = line ->
                client.call("ask_cursor", "task", "Hello", "mode", "write", "verify", line, "wait_seconds", 600);

        assertThat(checked.apply("node -e 0; Write-Error warning -ErrorId NativeCommandError")
                        .status())
                .isEqualTo("ok");
        assertThat(checked.apply("node -e 0; no-such-program").text()).contains("verify_failed", "not recognized");
    }

    @Test
    void aBackgroundJobOutlivesItsCommand() {
        String id = wine.succeed(wine.jar("ask", "cursor", "--background", "wait for 日本"))
                .strip();
        assertThat(sandbox.logRows()).isEmpty();

        sandbox.write(sandbox.root().resolve("go"), "");

        Waits.until("the job is logged", () -> sandbox.logRows().size() == 1);
        assertThat(wine.succeed(wine.jar("jobs", id))).contains("wait for 日本 in S:\\workspace");
    }

    private String usersPath() {
        return wine.succeed(sandbox.command(List.of("wine", "reg", "query", "HKCU\\Environment", "/v", "Path")));
    }

    private int startFamily(McpClient client, int seconds) {
        int request =
                client.send("ask_cursor", "task", "fork and wait", "timeout_seconds", seconds, "wait_seconds", 600);
        awaitIdlers("idle-child", "idle-orphan", WORKER);
        return request;
    }

    private void awaitIdlers(String... names) {
        Waits.until(
                "just these run: " + List.of(names),
                () -> wine.idlers().stream().sorted().toList().equals(List.of(names)));
    }

    private JsonNode entry(String hostFile) throws IOException {
        return Jsons.parse(Files.readString(sandbox.home().resolve(hostFile))).at("/mcpServers/agent-bridge");
    }

    private McpClient registeredServer(String hostFile) throws IOException {
        return serve(entry(hostFile));
    }

    private McpClient serve(JsonNode entry) {
        ProcessBuilder server = wine.command(entry.get("command").asText());
        entry.get("args").forEach(argument -> server.command().add(argument.asText()));
        return serve(server);
    }

    private McpClient serve(ProcessBuilder server) {
        return McpClient.start(sandbox, server, "test-client");
    }
}
