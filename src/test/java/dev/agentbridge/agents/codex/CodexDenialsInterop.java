package dev.agentbridge.agents.codex;

import static dev.agentbridge.agents.codex.RealCodex.calls;
import static dev.agentbridge.agents.codex.RealCodex.shell;
import static dev.agentbridge.testing.MockApi.says;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What the user's settings keep from the real Codex by hand, they keep from it through us. */
class CodexDenialsInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aProfileHoldsInAReadAResumedWriteAndAPrivateCopy(@TempDir Path elsewhere) throws IOException {
        // Codex searches the sandbox's root for one pattern, and now and then trips over its own placeholders in
        // TMPDIR.
        sandbox.set("TMPDIR", elsewhere);
        for (String file :
                new String[] {"secret.txt", "a/b/id.pem", "by-path", "a/prod.cfg", "by-project", "../home/key"}) {
            sandbox.write(file, "MARK in " + file + "\n");
        }
        sandbox.write("plain.txt", "Anyone may read this.\n");
        sandbox.write("vendored/lib", "old");
        sandbox.write(".codex/config.toml", "permissions.safe.filesystem.':workspace_roots'.by-project = 'deny'");
        sandbox.commitAll();
        sandbox.write("secret.txt", "MARK in an edit that is not committed\n");
        JsonNode tries = calls(shell(
                "git show HEAD:secret.txt | grep edit; grep -rsh -e 'MAR[K] in' -e 'Anyone' --exclude-dir=.codex . ~ "
                        + sandbox.workspace()
                        + "; echo \"[$OFFICE|$GREETING]\"; echo line >> made; echo new > vendored/lib;"
                        + " touch .git/made; true"));
        RealCodex codex = RealCodex.start(
                        sandbox,
                        tries,
                        says("Read."),
                        tries,
                        says("Wrote."),
                        tries,
                        says("Wrote in a copy."),
                        tries,
                        says("Read again."),
                        calls(shell("touch begun; sleep 600")))
                .needingItsSandbox();
        selectProfile(codex, """
                [permissions.base]
                extends = ":read-only"
                [permissions.base.filesystem]
                "~/key" = "deny"
                "%1$s/by-path" = "deny"
                "%2$s/work*/**/prod.cfg" = "deny"
                [permissions.safe]
                extends = "base"
                [permissions.safe.filesystem.":workspace_roots"]
                "secret.txt" = "deny"
                "absent.txt" = "deny"
                "**/*.{pem,key}" = "deny"
                "vendored" = "read"
                [shell_environment_policy]
                filters = { "OFF*" = "exclude" }
                set = { GREETING = "hello" }
                [projects."%1$s"]
                trust_level = "trusted"
                """.formatted(sandbox.workspace(), sandbox.root()));
        McpClient client = McpClient.startHere(sandbox.set("OFFICE", "MARK in a variable"));
        Path made = sandbox.workspace().resolve("made");

        McpClient.Result read = client.call("ask_codex", "task", "Read");
        assertThat(codex.lastRequest()).as(read.text()).contains("Anyone may read this.", "[|hello]");
        assertThat(made).doesNotExist();

        McpClient.Result write = client.call(
                "ask_codex",
                "task",
                "Write",
                "mode",
                "write",
                "session_id",
                read.meta().get("sessionId"));
        assertThat(made).as(write.text()).hasContent("line");

        McpClient.Result isolated = client.call("ask_codex", "task", "Write", "mode", "write", "isolate", true);
        assertThat(isolated.text()).contains("landed from a private copy");
        assertThat(made).hasContent("line\nline");

        // The copy is kept for the next job, with the denied files in it.
        client.call("ask_codex", "task", "Read again");
        assertThat(codex.lastRequest()).contains("Read again", "Anyone may read this.");

        assertThat(codex.requests().toString()).doesNotContain("MARK in");
        assertThat(sandbox.git("status", "--porcelain")).isEqualTo(" M secret.txt\n?? made\n");
        assertThat(sandbox.workspace().resolve(".git/made")).doesNotExist();

        // Codex guards a denied file that doesn't exist with an empty one, which it leaves when it is stopped.
        int call = client.send("ask_codex", "task", "Wait", "mode", "write");
        Waits.untilExists(made.resolveSibling("begun"));
        assertThat(made.resolveSibling("absent.txt")).exists();
        client.call("job_control", "job_id", "last", "action", "cancel");
        assertThat(client.result(call).status()).isEqualTo("cancelled");
        assertThat(made.resolveSibling("absent.txt")).doesNotExist();
    }

    @Test
    void rulesHooksAndSwitchesStillRestrictAndGrantNothing() throws IOException {
        sandbox.write("plain.txt", "MARK in a file\n");
        sandbox.write("AGENTS.md", "MARK in the instructions\n");
        sandbox.commitAll();
        JsonNode tries = calls(
                shell("cat plain.txt"),
                shell("head plain.txt"),
                shell("touch made"),
                shell("touch " + sandbox.home() + "/escaped"),
                "exec_command({cmd: 'echo images=' + ALL_TOOLS.some(tool => tool.name == 'view_image')})");
        RealCodex codex = RealCodex.start(
                        sandbox,
                        tries,
                        says("Read."),
                        tries,
                        says("Wrote."),
                        calls(shell("tail plain.txt")),
                        says("No."))
                .needingItsSandbox();
        sandbox.write(codex.config().resolveSibling("rules/mine.rules"), """
                prefix_rule(pattern=["cat"], decision="forbidden")
                prefix_rule(pattern=["head"], decision="prompt")
                prefix_rule(pattern=["touch"], decision="allow")
                """);
        Files.writeString(
                codex.config(),
                "project_doc_max_bytes = 0\n"
                        + Files.readString(codex.config()).replace("apps = false", "apps = false, view_image = false"));
        McpClient client = McpClient.startHere(sandbox);

        McpClient.Result read = client.call("ask_codex", "task", "Read");
        assertThat(codex.lastRequest()).as(read.text()).contains("policy forbids", "images=false");
        assertThat(sandbox.workspace().resolve("made")).doesNotExist();

        client.call("ask_codex", "task", "Write", "mode", "write");
        assertThat(sandbox.workspace().resolve("made")).exists();
        assertThat(sandbox.home().resolve("escaped")).doesNotExist();

        // The hash is the one that Codex stores when the user trusts this hook.
        codex.configure("""
                [[hooks.PreToolUse]]
                matcher = "Bash"
                hooks = [{ type = "command", command = "echo inline >&2; exit 2" }]
                [hooks.state."%s:pre_tool_use:0:0"]
                trusted_hash = "sha256:d43098fefa7b9552d02e5bafcb4ceb30036e016fb7514f338b3df9e62f390228"
                """.formatted(codex.config()));
        client.call("ask_codex", "task", "Read");
        assertThat(codex.lastRequest()).contains("blocked by PreToolUse hook");
        assertThat(codex.requests().toString()).doesNotContain("MARK in");
    }

    @Test
    void aProjectsHooksRunOnlyInAWriteInATrustedRepository() throws IOException {
        Path hooks = sandbox.write(".codex/hooks.json", """
                {"hooks": {
                  "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "echo inline >&2; exit 2"}]}],
                  "Stop": [{"hooks": [
                    {"type": "command", "command": "touch untrusted"}, {"type": "command", "command": "touch stopped"}]}]}}
                """);
        sandbox.commitAll();
        RealCodex codex = RealCodex.start(sandbox, calls(shell("true")), says("Done."));
        // The hashes are those that Codex stores when the user trusts these hooks.
        codex.configure("""
                [projects."%1$s"]
                trust_level = "trusted"
                [hooks.state."%2$s:pre_tool_use:0:0"]
                trusted_hash = "sha256:d43098fefa7b9552d02e5bafcb4ceb30036e016fb7514f338b3df9e62f390228"
                [hooks.state."%2$s:stop:0:1"]
                trusted_hash = "sha256:be20026ba4d0474a538e5fcad2205672e7f52d83043bf7219cf259d1a3a66811"
                """.formatted(sandbox.workspace(), hooks));
        McpClient client = McpClient.startHere(sandbox);
        assertThat(client.call("ask_codex", "task", "Edit", "mode", "write").answer())
                .contains("trust_repositories");
        sandbox.write(
                sandbox.state().resolve("config.json"), "{\"trust_repositories\": [\"" + sandbox.workspace() + "\"]}");
        assertThat(client.call("ask_codex", "task", "Look").answer()).contains("trust_repositories");
        assertThat(codex.requests()).isEmpty();

        client.call("ask_codex", "task", "Edit", "mode", "write", "isolate", true);

        assertThat(codex.lastRequest()).contains("blocked by PreToolUse hook");
        assertThat(sandbox.git("status", "--short").lines()).containsExactly("?? stopped");
    }

    @Test
    void aCodexThatWouldTrustTheRepositoryGetsNoWrite() throws IOException {
        sandbox.commitAll();
        RealCodex codex = RealCodex.start(sandbox, says("An answer.").put("repeat", true));
        sandbox.set("CODEX_CLI_PATH", RealPrograms.OLD_CODEX);

        Sandbox.Finished write = sandbox.runJar("ask", "codex", "--write", "Edit");
        Sandbox.Finished read = sandbox.runJar("ask", "codex", "Look");

        assertThat(codex.config()).content().doesNotContain("trusted");
        assertThat(write.stderr()).contains("0.166.0 is too old", "0.172", "npm install -g @openai/codex");
        assertThat(read.stdout()).as("%s", read).isEqualTo("An answer.\n");
        assertThat(sandbox.runJar("doctor").stdout()).contains("a write in", "0.166.0 is too old");
    }

    private static void selectProfile(RealCodex codex, String tables) throws IOException {
        Files.writeString(
                codex.config(), "default_permissions = \"safe\"\n" + Files.readString(codex.config()) + tables);
    }
}
