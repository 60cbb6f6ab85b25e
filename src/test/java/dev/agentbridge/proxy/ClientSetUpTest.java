package dev.agentbridge.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.model.Access;
import dev.agentbridge.testing.Sandbox;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The port, the token and the workspace header, on which a client and a proxy must agree. */
class ClientSetUpTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @ValueSource(
            strings = {"plain", "a b", "it's \"so\"", "$(touch x) `touch x` \\", "100%20", "ends ", "two\nlines", "é项😀"
            })
    void exportsNameAnyDirectory(String name) throws IOException {
        Path directory = Files.createDirectory(sandbox.workspace().resolve(name));
        String header = afterExports(directory, "printf %s \"$ANTHROPIC_CUSTOM_HEADERS\"");

        assertThat(header).matches("X-Cursor-Workspace: [ -~]*[!-~]");
        assertThat(new WorkspaceHeader(sandbox.workspace(), sandbox.home())
                        .choose(List.of(header.split(": ", 2)[1]), Access.EDIT))
                .isEqualTo(directory);
        assertThat(sandbox.workspace().resolve("x")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            OTHER    | a           | 127.0.0.1
            NO_PROXY | .corp, b    | .corp,b,127.0.0.1
            no_proxy | 127.0.0.1,a | 127.0.0.1,a
            no_proxy | *           | *
            """)
    void exportsKeepTheShellsExemptionsAndDropItsOtherProviders(String name, String value, String exempt) {
        sandbox.set(name, value);
        List.of("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE").forEach(cloud -> sandbox.set("CLAUDE_CODE_USE_" + cloud, 1));

        assertThat(afterExports(sandbox.workspace(), "env").lines())
                .contains("NO_PROXY=" + exempt, "no_proxy=" + exempt)
                .noneMatch(line -> line.startsWith("CLAUDE_CODE_USE_"));
    }

    @Test
    void aBroadBaseNeedsTheHeaderToWrite() {
        for (Path base : List.of(sandbox.home(), sandbox.home().getRoot())) {
            WorkspaceHeader workspace = new WorkspaceHeader(base, sandbox.home());

            assertThatThrownBy(() -> workspace.choose(List.of(), Access.EDIT))
                    .hasMessageContaining(WorkspaceHeader.HEADER);
            assertThat(workspace.choose(List.of(), Access.READ)).isNull();
        }
    }

    @Test
    void everyRacerGetsTheSameOwnerOnlyToken() throws Exception {
        ExecutorService racers = Executors.newFixedThreadPool(8);
        Callable<String> obtain = () -> ProxyToken.obtain(sandbox.environment());
        Set<String> tokens = new HashSet<>();
        for (Future<String> token : racers.invokeAll(Collections.nCopies(8, obtain))) {
            tokens.add(token.get());
        }
        racers.shutdown();

        Path file = sandbox.state().resolve("proxy/token");
        assertThat(tokens).containsExactly(Files.readString(file).strip()).allMatch(token -> token.length() == 64);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
    }

    @Test
    void aProjectsPortIsTheSameInItsWorktrees() {
        sandbox.write(".git/HEAD", "");
        Path worktree = sandbox.write(".claude/worktrees/a/.git", "gitdir: ..").getParent();

        assertThat(ProxySettings.projectPort(worktree, sandbox.home()))
                .isEqualTo(ProxySettings.projectPort(sandbox.workspace(), sandbox.home()));
        assertThat(ProxySettings.projectPort(Path.of("/no-such/a"), sandbox.home()))
                .isBetween(20_000, 29_999)
                .isNotEqualTo(ProxySettings.projectPort(Path.of("/no-such/b"), sandbox.home()));
    }

    @ParameterizedTest
    @CsvSource({"MODE, write", "PORT, 70000", "FORCE, maybe", "TIMEOUT_MS, 0", "WORKSPACE, missing"})
    void aBadSettingIsNamed(String name, String value) {
        sandbox.set("CURSOR_BRIDGE_" + name, value);

        assertThatThrownBy(() -> ProxySettings.read(sandbox.environment()))
                .hasMessageContaining("CURSOR_BRIDGE_" + name);
    }

    private String afterExports(Path directory, String command) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        PrintStream stream = new PrintStream(out, true, UTF_8);
        Environment environment = new Environment(sandbox.environment().variables(), directory);
        new ProxyDoor(environment, new Terminal(InputStream.nullInputStream(), stream, stream, false), null)
                .printExports();
        return sandbox.run(sandbox.command(List.of("/bin/sh")), out.toString(UTF_8) + command)
                .stdout();
    }
}
