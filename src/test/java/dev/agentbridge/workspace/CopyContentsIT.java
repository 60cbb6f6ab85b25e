package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What only a whole server shows of a copy's files: its locale, and a real build tool's view of their times. */
class CopyContentsIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void aLargeFileWithANameOutsideTheLocaleIsCopied() {
        scene.sh("yes | head -c 400000 > café.png; commit");
        sandbox.set("LC_ALL", "C");

        McpClient.Result job = new ScriptedWriter(sandbox).write("cat caf*.png | wc -c > size", "isolate", true);

        assertThat(job.status()).as(job.text()).isEqualTo("ok");
        assertThat(scene.sh("cat size")).isEqualToIgnoringWhitespace("400000");
    }

    @Test
    void makeFailsOnTheMergedResultWhenWhatTheJobCallsWasRenamedMeanwhile() {
        assumeTrue(!scene.sh("command -v make || true").isEmpty(), "make is not installed");
        scene.sh("""
            printf 'app: main lib.o\\n\\tgrep -xf main lib.o > app\\nlib.o: lib\\n\\tcp lib lib.o\\n' > Makefile
            printf 'app\\nlib.o\\n' > .gitignore; echo foo > lib; echo nothing > main; commit
            """);
        String renameInWorkspace = "echo bar > \"$HOME/../workspace/lib\"";

        McpClient.Result job = ScriptedWriter.here(sandbox)
                .write("echo foo > main; " + renameInWorkspace, "isolate", true, "verify", "make -r");

        assertThat(job.status()).as(job.text()).isEqualTo("verify_failed");
        assertThat(job.text()).contains("on the merged files");
        assertThat(scene.sh("cat main")).isEqualTo("nothing\n");
    }
}
