package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Private copies with the real npm, pip and Claude Code. */
class IsolationInterop {
    private static final Path PYTHON = Path.of("target/python").toAbsolutePath();

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void aBrokenPackageOfAnNpmWorkspaceFailsTheCheckAndStaysInTheCopy() {
        sandbox.set("PATH", RealPrograms.node().getParent() + ":/usr/bin:/bin")
                .set("npm_config_offline", true)
                .set("npm_config_update_notifier", false);
        sandbox.write("package.json", "{\"workspaces\": [\"packages/*\"]}");
        sandbox.write("packages/sum/package.json", "{\"name\": \"sum\", \"version\": \"1.0.0\"}");
        sandbox.write("packages/sum/index.js", "module.exports = (a, b) => a + b\n");
        sandbox.write(
                "packages/app/package.json",
                "{\"name\": \"app\", \"dependencies\": {\"sum\": \"1.0.0\"}, \"scripts\": {\"test\": \"node test.js\"}}");
        sandbox.write("packages/app/test.js", "require('assert').equal(require('sum')(2, 3), 5)\n");
        scene.sh("echo node_modules > .gitignore; npm install --no-audit; commit");

        assertOnlyTheCopyBreaks(
                "packages/sum/index.js",
                "npm test -w app",
                "npm ci --no-audit; echo >> node_modules/.package-lock.json");
    }

    /** Setuptools writes a path file for the first layout, and a finder module for the second. */
    @ParameterizedTest
    @CsvSource({"src/sums, ''", "lib, 'package-dir = {sums = \"lib\"}'"})
    void aBrokenEditableInstallFailsTheCheckAndStaysInTheCopy(String folder, String layout) {
        sandbox.set("PIP_NO_INDEX", 1)
                .set("PIP_FIND_LINKS", PYTHON.resolve("wheels"))
                .set("PIP_CONFIG_FILE", "/dev/null");
        sandbox.write(
                "pyproject.toml",
                "[project]\nname = 'sums'\nversion = '1'\nscripts = {check = 'sums:check'}\n[tool.setuptools]\n"
                        + layout);
        sandbox.write(folder + "/__init__.py", "def add(a, b): return a + b\ndef check(): assert add(2, 3) == 5\n");
        scene.sh("printf '.venv\\n*.egg-info\\n__pycache__\\n' > .gitignore; "
                + StandIn.quote(PYTHON.resolve("bin/python"))
                + " -m venv .venv; .venv/bin/pip -q install -e .; .venv/bin/check; commit");
        sandbox.set("PATH", sandbox.workspace().resolve(".venv/bin") + ":/usr/bin:/bin")
                .set("VIRTUAL_ENV", sandbox.workspace().resolve(".venv"));

        assertOnlyTheCopyBreaks(folder + "/__init__.py", "check", ". .venv/bin/activate; pip -q uninstall -y sums");
    }

    @Test
    void theRealClaudeCodeWritesInACopyIsDeniedTheOriginalAndResumes() throws IOException {
        scene.sh("mkdir .claude; echo key > secret; commit");
        sandbox.write(
                ".claude/settings.json",
                Jsons.object("permissions", Jsons.object("deny", List.of("Read(/" + sandbox.workspace() + "/secret)")))
                        .toString());
        Path copy;
        try (IsolatedJob earlier = scene.isolate("earlier")) {
            copy = earlier.tree();
            earlier.copy.keep();
        }
        MockApi api = MockApi.start(
                sandbox,
                MockApi.uses("Write", "file_path", sandbox.workspace() + "/escaped", "content", "1\n"),
                MockApi.uses("Read", "file_path", copy + "/secret"),
                MockApi.uses("Write", "file_path", copy + "/first", "content", "1\n"),
                MockApi.says("Wrote " + copy + "/first"),
                MockApi.uses("Bash", "command", "cp first second"),
                MockApi.says("Copied it."));
        McpClient client = McpClient.start(sandbox);

        McpClient.Result first = client.call("ask_claude", "task", "Write the first", "mode", "write", "isolate", true);
        McpClient.Result second = client.call(
                "ask_claude",
                "task",
                "Copy it",
                "mode",
                "write",
                "session_id",
                first.meta().path("sessionId").asText());

        assertThat(first.answer()).isEqualTo("Wrote " + sandbox.workspace() + "/first");
        assertThat(first.receipt()).contains("status: ok", "1 file changed", "denied");
        assertThat(second.receipt()).contains("landed from a private copy", "added second");
        assertThat(api.requests().get(4).toString())
                .contains("Write the first", "Copy it")
                .doesNotContain("\\tkey");
        assertThat(scene.sh("ls")).isEqualTo("first\nsecond\nsecret\n");
    }

    private void assertOnlyTheCopyBreaks(String source, String check, String spoilDependencies) {
        Map<String, String> before = Scene.describe(sandbox.workspace());
        ScriptedWriter writer = new ScriptedWriter(sandbox);

        McpClient.Result spoilt = writer.write("set -e; " + spoilDependencies, "hold", true);
        McpClient.Result broken =
                writer.write("sed -i 's/a + b/a * b * 1/' " + source, "isolate", true, "verify", check);
        McpClient.Result sound = writer.write("true", "isolate", true, "verify", check);

        assertThat(spoilt.status()).as(spoilt.text()).isEqualTo("ok");
        assertThat(broken.text()).contains("status: verify_failed", "AssertionError", "1 file changed");
        assertThat(sound.status()).as(sound.text()).isEqualTo("ok");
        assertThat(Scene.describe(sandbox.workspace())).isEqualTo(before);
    }
}
