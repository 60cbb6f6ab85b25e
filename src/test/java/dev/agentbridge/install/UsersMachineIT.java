package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Installs from a terminal's shell, and then checks that the installation works from an editor, after an upgrade and
 * after a commit.
 */
class UsersMachineIT {
    private static final String RULE = ".cursor/rules/agent-bridge.mdc";
    private static final String SERVERS = ".cursor/mcp.json";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void anEditorFindsWhatTheTerminalFoundAfterThatShellHasGone() throws IOException {
        StandIn cursor = sandbox.cursor(CursorStream.answers("Done."));
        Path asdf = program(
                "asdf/bin/asdf",
                "[ -d \"$ASDF_DATA_DIR\" ] && shift 2 && exec %s \"$@\""
                        .formatted(StandIn.quote(
                                Files.move(cursor.executable(), sandbox.root().resolve("real-cli")))));
        Path node = program("fnm/v22/bin/cursor-agent", "exec asdf exec cursor-agent \"$@\"")
                .getParent();
        program("fnm/v22/bin/make", "echo 'my own make'");
        program("fnm/v22/bin/git", ": > ~/my-git-ran; exec /usr/bin/git \"$@\"");
        Path shell = Files.createSymbolicLink(
                Files.createDirectories(sandbox.home().resolve(".local/state/fnm_multishells"))
                        .resolve("41_1"),
                node.getParent());
        sandbox.commitAll();
        sandbox.unset("CURSOR_AGENT_BIN")
                .set("ASDF_DATA_DIR", asdf.getParent().getParent())
                .set("PATH", shell + "/bin:" + asdf.getParent() + ":/usr/bin:/bin");
        install();
        Files.delete(shell);
        sandbox.unset("ASDF_DATA_DIR").set("PATH", "/usr/bin:/bin");
        Files.deleteIfExists(sandbox.home().resolve("my-git-ran"));

        Path launcher = new Layout(sandbox.environment()).launcher();
        McpClient.Result result = McpClient.start(sandbox, sandbox.command(List.of(launcher.toString())), "editor")
                .call("ask_cursor", "task", "Go", "mode", "write", "verify", "make | grep -q 'my own make'");

        assertThat(result.status()).as(result.text()).isEqualTo("ok");
        assertThat(sandbox.home().resolve("my-git-ran")).exists();
        String before = Files.readString(launcher);
        install();
        assertThat(launcher).as("after an upgrade from a poor shell").content().contains(node + ":" + asdf.getParent());
        assertThat(before).doesNotContain("fnm_multishells");
    }

    @Test
    void theNewestShellWithAPathOfItsOwnIsTheOneRemembered() {
        Path project = program("projA/bin/tool", "").getParent();
        String usual = program("tools/tool", "").getParent() + ":/usr/bin:/bin";
        for (String path : List.of(project + ":" + usual, usual, "/usr/bin:/bin")) {
            sandbox.set("PATH", path);
            install();
        }
        assertThat(new Layout(sandbox.environment()).launcher())
                .content()
                .contains(usual)
                .doesNotContain("projA");
    }

    @Test
    void cursorsCliCountsUnderTheNameAgentButAnotherVendorsDoesNot() throws IOException {
        StandIn stranger = sandbox.standIn("agent", CursorStream.answers("From a stranger."));
        sandbox.unset("CURSOR_AGENT_BIN");
        assertThat(McpClient.start(sandbox).call("ask_cursor", "task", "Go").status())
                .isEqualTo("not_installed");

        Path version = Files.createDirectories(sandbox.home().resolve(".local/share/cursor-agent/versions/V"));
        Files.createSymbolicLink(
                Files.createDirectories(sandbox.home().resolve(".local/bin")).resolve("agent"),
                Files.move(
                        sandbox.cursor(CursorStream.answers("From Cursor.")).executable(),
                        version.resolve("cursor-agent")));

        assertThat(McpClient.start(sandbox).call("ask_cursor", "task", "Go").answer())
                .isEqualTo("From Cursor.");
        install();
        assertThat(new Layout(sandbox.environment()).launcher()).content().doesNotContain("CURSOR_AGENT_BIN");
        Files.move(
                stranger.executable(), sandbox.home().resolve(".local/bin/agent"), StandardCopyOption.REPLACE_EXISTING);
        assertThat(install()).containsPattern("cursor-agent +not found");
        assertThat(stranger.calls()).isEmpty();
    }

    @Test
    void anUpgradeRefreshesRepositoriesAndPrintsOnlyTheOpenSteps() throws IOException {
        sandbox.claude(ClaudeMcp.SCRIPT);
        sandbox.cursor("");
        sandbox.commitAll();
        assertThat(install()).contains("1. Let Claude Code", "2. In each repository", "3. Restart");
        for (String name : List.of(".", "../edited", "../emptied", "../gone")) {
            Files.createDirectories(sandbox.workspace().resolve(name));
            assertThat(sandbox.runHere("init", name).exitCode()).isZero();
        }
        Path edited = sandbox.write("../edited/" + RULE, "my own words");
        PrivateFiles.deleteTree(sandbox.root().resolve("emptied/.cursor"));
        PrivateFiles.deleteTree(sandbox.root().resolve("gone"));
        Path stale = sandbox.write(RULE, "an earlier release");
        new InstallRecord(new Layout(sandbox.environment()).recordFile())
                .put(InstallRecord.Section.TEXTS, stale, InstallRecord.digest(Files.readAllBytes(stale)));
        Files.delete(sandbox.workspace().resolve(".git/info/exclude"));

        assertThat(install()).contains("1. Let Claude Code", "2. Restart").doesNotContain("In each repository");

        assertThat(stale).hasSameBinaryContentAs(sandbox.home().resolve(RULE));
        assertThat(staged()).doesNotContain(sandbox.home().toString());
        assertThat(edited).hasContent("my own words");
        assertThat(sandbox.root().resolve("emptied")).isEmptyDirectory();
        assertThat(sandbox.root().resolve("gone")).doesNotExist();
        assertThat(install("--allow")).doesNotContain("Let Claude Code");
        assertThat(install()).doesNotContain("left to you", "Restart", "Let Claude Code");
    }

    @ParameterizedTest
    @ValueSource(strings = {"untracked", "tracked", "linked", "worktree", "subfolder", "no repository yet"})
    void initKeepsThisMachinesPathOutOfTheNextCommit(String state) throws IOException {
        Path root = sandbox.workspace();
        if (state.equals("tracked")) {
            sandbox.write(SERVERS, "{\"mcpServers\": {\"other\": {}}}");
        } else if (state.equals("linked")) {
            Files.createDirectory(root.resolve(".cursor"));
            Files.createSymbolicLink(
                    root.resolve(SERVERS), root.resolve(".cursor").relativize(sandbox.write(".mcp.json", "{}")));
        }
        if (!state.equals("no repository yet")) {
            sandbox.commitAll();
        }
        if (state.equals("worktree")) {
            root = sandbox.root().resolve("tree");
            sandbox.git("worktree", "add", "-q", root.toString());
        } else if (state.equals("subfolder")) {
            root = Files.createDirectory(root.resolve("[web] *"));
        }

        assertThat(sandbox.runHere("init", root.toString()).exitCode()).isZero();

        sandbox.git("init", "-q");
        sandbox.git("-C", root.toString(), "add", "-A");
        assertThat(sandbox.git("-C", root.toString(), "diff", "--cached"))
                .contains(RULE)
                .doesNotContain(sandbox.home().toString());
        assertThat(ServerEntry.in(JsonFile.read(root.resolve(SERVERS)))
                        .path("command")
                        .asText()
                        .replace("${userHome}", sandbox.home().toString()))
                .isEqualTo(new Layout(sandbox.environment()).launcher().toString());
    }

    @Test
    void anEmptyFolderNamedGitIsNoRepository() throws IOException {
        sandbox.cursor("");
        sandbox.claude("");
        Files.createDirectory(sandbox.root().resolve(".git"));

        assertThat(sandbox.runHere("doctor").stdout()).contains("launcher").doesNotContain("has no rule");
        sandbox.runHere("init");

        assertThat(sandbox.workspace().resolve(RULE)).exists();
        assertThat(sandbox.root().resolve(".cursor")).doesNotExist();
    }

    @Test
    void theDoctorIsNotFooledByAGitThatOnlyAsksForDeveloperTools() {
        assertThat(sandbox.runJar("doctor").stdout()).containsPattern("ok +git");
        sandbox.standIn("git", "echo 'xcode-select: note: No developer tools were found' >&2; exit 1");

        assertThat(sandbox.runJar("doctor").stdout()).contains("git doesn't run", "xcode-select --install");
    }

    @Test
    void claudeLearnsWhoseKeychainToOpenThoughTheEditorPassedNoName() {
        StandIn claude = sandbox.claude(ClaudeStream.answers("Hi."));

        sandbox.runJar("ask", "claude", "Hello");

        assertThat(claude.call(1).environment()).containsEntry("USER", System.getProperty("user.name"));
    }

    private String staged() {
        sandbox.git("add", "-A");
        return sandbox.git("diff", "--cached");
    }

    private Path program(String name, String script) {
        Path file = sandbox.write(sandbox.home().resolve(name), "#!/bin/sh\n" + script + "\n");
        assertThat(file.toFile().setExecutable(true)).isTrue();
        return file;
    }

    private String install(String... flags) {
        Sandbox.Finished install = sandbox.withoutClassArchive()
                .runJar(Stream.concat(Stream.of("install", "--no-self-test"), Stream.of(flags))
                        .toArray(String[]::new));
        assertThat(install.exitCode()).as("%s", install).isZero();
        return install.stdout();
    }
}
