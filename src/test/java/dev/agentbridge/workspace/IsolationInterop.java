package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Private copies with the real npm, pip and Claude Code. */
class IsolationInterop {
    /** Makes an editable install as flit and hatchling do, by a path file, so that pip needs no index. */
    private static final String BUILD_BACKEND = """
            import os, zipfile
            def build_editable(folder, *unused):
                name = "sums-1-py3-none-any.whl"
                with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
                    wheel.writestr("sums.pth", os.path.abspath("src"))
                    wheel.writestr("sums-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: sums\\nVersion: 1")
                    wheel.writestr("sums-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
                    wheel.writestr("sums-1.dist-info/entry_points.txt", "[console_scripts]\\ncheck = sums:check")
                    wheel.writestr("sums-1.dist-info/RECORD", "")
                return name
            """;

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

    @Test
    void aBrokenEditableInstallFailsTheCheckAndStaysInTheCopy() {
        sandbox.set("PIP_NO_INDEX", 1).set("PIP_CONFIG_FILE", "/dev/null");
        sandbox.write("backend.py", BUILD_BACKEND);
        sandbox.write(
                "pyproject.toml", "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n");
        sandbox.write("src/sums.py", "def add(a, b): return a + b\ndef check(): assert add(2, 3) == 5\n");
        scene.sh(
                "printf '.venv\\n__pycache__\\n' > .gitignore; python3 -m venv .venv; .venv/bin/pip -q install -e .; .venv/bin/check; commit");
        sandbox.set("PATH", sandbox.workspace().resolve(".venv/bin") + ":/usr/bin:/bin")
                .set("VIRTUAL_ENV", sandbox.workspace().resolve(".venv"));

        assertOnlyTheCopyBreaks("src/sums.py", "check", ". .venv/bin/activate; pip -q uninstall -y sums");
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
            earlier.save();
        }
        MockApi api = MockApi.start(
                sandbox,
                MockApi.uses("Write", "file_path", sandbox.workspace() + "/escaped", "content", "1\n"),
                MockApi.uses("Read", "file_path", copy + "/secret"),
                MockApi.uses("Write", "file_path", copy + "/first", "content", "1\n"),
                MockApi.says("Wrote " + copy + "/first"),
                MockApi.uses("Bash", "command", "cp first second"),
                MockApi.says("Copied it."));
        McpClient client = McpClient.startHere(sandbox);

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
        ScriptedWriter writer = ScriptedWriter.here(sandbox);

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
