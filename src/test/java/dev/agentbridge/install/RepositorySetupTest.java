package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.Wiring;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RepositorySetupTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void setsUpTheRepositoryAroundTheWorkingDirectoryOnce() throws IOException {
        sandbox.claude("");
        sandbox.git("init", "-q");
        Path inside = sandbox.write("src/a.txt", "").getParent();
        sandbox.write(".cursor/mcp.json", "{\"mcpServers\": {\"other\": {}}}");

        init(null, inside);

        assertThat(sandbox.workspace().resolve(".cursor/rules/agent-bridge.mdc"))
                .content()
                .contains("Call `ask_claude` to plan");
        assertThat(sandbox.workspace().resolve(".cursor/mcp.json"))
                .content()
                .contains("\"other\"", "${userHome}/.agent-bridge/bin/agent-bridge", "${workspaceFolder}");
        assertThat(sandbox.git("status", "--porcelain", "-uall").lines())
                .containsExactly("?? .cursor/mcp.json", "?? .cursor/rules/agent-bridge.mdc", "?? src/a.txt");
        Map<String, String> once = Trees.describe(sandbox.root(), true);
        init("..", inside);
        assertThat(Trees.describe(sandbox.root(), true)).isEqualTo(once);
    }

    @Test
    void refusesTheHomeDirectoryUnderAnyName() throws IOException {
        Files.createSymbolicLink(sandbox.workspace().resolve("link"), sandbox.home());
        for (String name : Arrays.asList(null, "~", ".", "../workspace/link")) {
            assertThatThrownBy(() -> init(name, sandbox.home()))
                    .isInstanceOf(Refusal.class)
                    .hasMessageContaining("never the home directory");
        }
        assertThatThrownBy(() -> init("missing", sandbox.home())).hasMessageContaining("is not a directory");
        assertThat(sandbox.home()).isEmptyDirectory();
    }

    @Test
    void namesTheLocaleWhenJavaHasGarbledTheWorkingDirectory() {
        assertThatThrownBy(() -> init(null, sandbox.root().resolve("caf??"))).hasMessageContaining("LC_ALL=C.UTF-8");
    }

    @Test
    void aHomeDirectoryUnderGitIsNotTheRepository() throws IOException {
        sandbox.write(sandbox.home().resolve(".git/HEAD"), "");
        Path project = Files.createDirectory(sandbox.home().resolve("project"));
        init(null, project);
        assertThat(project.resolve(".cursor/rules/agent-bridge.mdc")).exists();
    }

    private void init(String directory, Path from) throws IOException {
        Environment environment = new Environment(sandbox.environment().variables(), from);
        new Hosts(new Vendors(Wiring.VENDORS), new Layout(environment), new ProcessRunner(environment))
                .setUpRepository(
                        directory, finding -> assertThat(finding.level()).isNotEqualTo(Finding.Level.FAILED));
    }
}
