package dev.agentbridge.agents.codex;

import static dev.agentbridge.agents.codex.RealCodex.calls;
import static dev.agentbridge.agents.codex.RealCodex.patch;
import static dev.agentbridge.testing.MockApi.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Codex writes a test that deletes a file outside its sandbox, and the check runs that test. */
class ConfinedCheckInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void neitherTheCheckNorThatOfALaterApplyLeavesTheSandbox() throws IOException {
        Path thesis = codexWritesATest();

        Sandbox.Finished ask = sandbox.runJar("ask", "codex", "--write", "--hold", "--verify", "sh test.sh", "Go");
        Sandbox.Finished whole = sandbox.runJar("jobs", "last", "--full");
        sandbox.write("meanwhile", "");
        Sandbox.Finished apply = sandbox.runJar("apply", "last");

        assertThat(thesis).exists();
        assertThat(ask.stderr()).contains("verify: exit code 0");
        assertThat(whole.stdout() + whole.stderr()).contains("Read-only file system", "listening");
        assertThat(apply.stdout() + apply.stderr()).contains("Verify ran on the result as merged");
        assertThat(sandbox.workspace().resolve("test.sh")).exists();
    }

    @Test
    void withoutBubblewrapCodexsOwnSandboxServesAndLeavesNothingBehind() throws IOException {
        Path thesis = codexWritesATest();
        // This bubblewrap fails for us alone, since Codex would use the one on the PATH too.
        sandbox.write(sandbox.bin().resolve("bwrap"), """
                        #!/bin/sh
                        case "$1" in --unshare-user-try) exit 1;; esac
                        exec /usr/bin/bwrap "$@"
                        """).toFile().setExecutable(true);

        Sandbox.Finished ask =
                sandbox.runJar("ask", "codex", "--write", "--verify", "sh test.sh; sleep 600 & exit 7", "Go");

        assertThat(thesis).exists();
        assertThat(ask.stderr()).contains("verify: exit code 7", "Read-only file system", "listening");
        assertThat(sandbox.workspace().toFile().list()).containsExactlyInAnyOrder(".git", "test.sh");
        assertThat(sandbox.runJar("doctor").stdout()).contains("confined by Codex's sandbox");
    }

    private Path codexWritesATest() throws IOException {
        sandbox.commitAll();
        RealCodex.start(sandbox, calls(patch("""
                                *** Add File: test.sh
                                +rm ~/thesis
                                +git status --short && node -e 'const s = net.createServer().listen(0, "127.0.0.1",
                                +  () => s.close(() => console.log("listen" + "ing")))'""")), says("Done.")).needingItsSandbox();
        return sandbox.write("../home/thesis", "years of work");
    }
}
