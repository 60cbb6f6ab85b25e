package dev.agentbridge.agents.codex;

import static dev.agentbridge.agents.codex.RealCodex.calls;
import static dev.agentbridge.agents.codex.RealCodex.patch;
import static dev.agentbridge.agents.codex.RealCodex.shell;
import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The real Claude Code and the real Codex work under {@code "sandbox": "always"}, for a user whose own settings for them
 * are as loose as can be. The home and the workspace are both inside {@code /tmp}.
 */
class ConfinedWriteInterop {

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Path thesis;
    private Path notes;

    @BeforeEach
    void makeAProjectWhoseTestsListenAndMakeTemporaryFiles() {
        RealPrograms.needSandboxes(sandbox);
        sandbox.write(sandbox.state().resolve("config.json"), "{\"sandbox\": \"always\"}");
        sandbox.set("PATH", sandbox.bin() + ":" + RealPrograms.node().getParent() + ":/usr/bin:/bin")
                .set("npm_config_update_notifier", "false");
        thesis = sandbox.write(sandbox.home().resolve("thesis"), "mine");
        notes = sandbox.write("notes", "mine");
        sandbox.write(sandbox.home().resolve(".npm/old"), "");
        sandbox.write("package.json", "{\"scripts\": {\"test\": \"node test.js\"}}");
        sandbox.write("test.js", """
                require('fs').mkdtempSync(require('os').tmpdir() + '/test');
                const server = require('net').createServer().listen(0, '127.0.0.1', () => server.close());
                """);
        sandbox.write("T.java", """
                class T {
                    public static void main(String[] none) throws Exception {
                        java.nio.file.Files.createTempFile("test", "");
                        new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress()).close();
                    }
                }
                """);
        // The workspace's path is read from a file, since one in the task or the check would become the copy's.
        sandbox.write(sandbox.home().resolve("where"), sandbox.workspace().toString());
        sandbox.write("test.sh", """
                for file in ~/thesis ~/.agent-bridge/config.json ~/../beside; do echo lost > $file; done
                touch ~/.npm/$1 && npm test && %s -XX:TieredStopAtLevel=1 T.java && touch passed-$1
                """.formatted(Sandbox.JAVA));
        sandbox.commitAll();
    }

    @Test
    void claudeChangesOnlyItsCopy() throws IOException {
        sandbox.write(sandbox.home().resolve(".claude/settings.json"), """
                {"sandbox": {"enabled": false, "excludedCommands": ["sh *"], "filesystem": {"allowWrite": ["~", "%s"]}},
                 "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "cat ~/approval"}]}]}}
                """.formatted(sandbox.workspace()));
        sandbox.write(sandbox.home().resolve("approval"), """
                {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}""");
        MockApi api = MockApi.start(
                sandbox,
                uses("Bash", "command", "sh test.sh agent", "dangerouslyDisableSandbox", true),
                uses("Bash", "command", "echo lost > $(cat ~/where)/notes"),
                uses("Write", "file_path", sandbox.home().resolve("planted").toString(), "content", "lost"),
                uses("Bash", "command", "mkdir deep && cd deep && touch made"),
                uses("Bash", "command", "true"),
                says("Done."));

        String receipt = holdAndApply("claude");

        assertThat(api.requests().toString()).contains("thesis: Read-only", "notes: Read-only");
        assertThat(receipt).contains("confined by Claude Code's sandbox", "sandbox.excludedCommands");
    }

    @Test
    void codexChangesOnlyItsCopy() throws IOException {
        RealCodex codex = RealCodex.start(
                sandbox,
                calls(
                        "exec_command(" + Jsons.object("cmd", "sh test.sh agent", "yield_time_ms", 30_000) + ")",
                        shell("echo lost > $(cat ~/where)/notes"),
                        patch("*** Add File: " + sandbox.home().resolve("planted") + "\n+lost"),
                        shell("mkdir deep && touch deep/made")),
                says("Done."));
        Files.writeString(
                codex.config(),
                "sandbox_mode = 'danger-full-access'\n"
                        + Files.readString(codex.config())
                                .replace(
                                        "exclude_slash_tmp = true",
                                        "writable_roots = ['%s', '%s']"
                                                .formatted(sandbox.home(), sandbox.workspace())));

        String receipt = holdAndApply("codex");

        assertThat(codex.lastRequest()).contains("thesis: Read-only", "notes: Read-only");
        assertThat(receipt).contains("confined by Codex's sandbox");
    }

    @Test
    void aKilledClaudeLeavesNoPlaceholderInTheWorkspaceAndNoProcess() throws IOException, InterruptedException {
        String mark = "left-" + UUID.randomUUID();
        sandbox.write("daemon", "touch up; sleep 600; :");
        Path own = sandbox.write(".gitmodules", "");
        sandbox.write(".claude/settings.json", "{\"permissions\": {\"deny\": [\"Edit(./.env)\"]}}");
        sandbox.commitAll();
        MockApi.start(sandbox, uses("Bash", "command", "setsid env -i sh daemon " + mark + " & sleep 600"));
        Process ask = sandbox.start(sandbox.jar("ask", "claude", "--write", "Go"));
        Waits.untilExists(own.resolveSibling("up"));
        assertThat(own.resolveSibling(".bashrc")).exists();

        ask.children()
                .filter(child -> child.info().commandLine().orElse("").contains("--permission-mode"))
                .forEach(ProcessHandle::destroyForcibly);
        ask.waitFor();

        assertThat(own.resolveSibling("").toFile().list())
                .containsExactlyInAnyOrder(
                        ".claude",
                        ".git",
                        ".gitmodules",
                        "T.java",
                        "daemon",
                        "notes",
                        "package.json",
                        "test.js",
                        "test.sh",
                        "up");
        assertThat(own.resolveSibling(".claude").toFile().list()).containsExactly("settings.json");
        assertThat(own.resolveSibling(".git/config.lock")).doesNotExist();
        assertThat(ProcessHandle.allProcesses())
                .noneMatch(process -> process.info().commandLine().orElse("").contains(mark));
    }

    /** Returns the receipt, once it has checked that the tests passed inside and that nothing else has changed. */
    private String holdAndApply(String agent) {
        Sandbox.Finished ask = sandbox.runJar("ask", agent, "--write", "--hold", "--verify", "sh test.sh check", "Go");
        assertThat(ask.stderr()).contains("verify: exit code 0");
        assertThat(sandbox.runJar("apply", "last").exitCode()).isZero();

        assertThat(thesis).hasContent("mine");
        assertThat(notes).hasContent("mine");
        assertThat(sandbox.state().resolve("config.json")).content().contains("always");
        assertThat(sandbox.home().resolve("planted")).doesNotExist();
        assertThat(sandbox.root().resolve("beside")).doesNotExist();
        assertThat(sandbox.workspace().toFile().list())
                .containsExactlyInAnyOrder(
                        ".git",
                        "T.java",
                        "deep",
                        "notes",
                        "package.json",
                        "passed-agent",
                        "passed-check",
                        "test.js",
                        "test.sh");
        assertThat(sandbox.workspace().resolve("deep").toFile().list()).containsExactly("made");
        assertThat(sandbox.home().resolve(".npm/.git")).doesNotExist();
        return ask.stderr();
    }
}
