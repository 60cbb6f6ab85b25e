package dev.agentbridge.workspace;

import static dev.agentbridge.testing.StandIn.quote;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Uninstalling leaves no copy of the user's files, and loses no work that has yet to land. */
class UninstallIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox("Ann Lee");

    private final Scene scene = new Scene(sandbox);

    @BeforeEach
    void createRepository() {
        scene.sh("echo .env > .gitignore; echo PASSWORD=hunter2 > .env; echo 1 > a; commit");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void snapshotsAndCopiesGoAndHeldResultsBecomePatches(boolean purge) throws IOException {
        ScriptedWriter writer = new ScriptedWriter(sandbox);
        writer.write("echo in place > b");
        McpClient.Result held = writer.write(
                "echo stashed > s; git add s; git -c user.name=A -c user.email=a@b stash -q\n"
                        + "echo 2 > a; printf '\\000\\377' > binary",
                "hold",
                true);
        writer.control("discard", writer.write("echo unwanted > c", "hold", true));
        Path token = sandbox.write(sandbox.state().resolve("proxy/token"), "secret");

        Sandbox.Finished uninstall = purge ? sandbox.runJar("uninstall", "--purge") : sandbox.runJar("uninstall");

        assertThat(uninstall.exitCode()).as("%s", uninstall).isZero();
        assertThat(
                        scene.sh(
                                "find .. -path '*bridge/snapshots/*' -o -path '*bridge/copies/*' -o -name '.agent-bridge-copy-*'"))
                .isEmpty();
        assertThat(token).doesNotExist();
        Path patch = saved().resolve(held.jobId() + ".patch");
        Path commits = saved().resolve(held.jobId() + "-commits.patch");
        assertThat(saved().toFile().list()).hasSize(2);
        assertThat(commits).content().contains("+stashed");
        assertThat(uninstall.stdout())
                .contains(
                        patch.toString(),
                        commits.toString(),
                        sandbox.workspace().toString());
        assertThat(Files.getPosixFilePermissions(saved())).isEqualTo(PosixFilePermissions.fromString("rwx------"));
        assertThat(scene.sh("git apply " + quote(patch) + "; cat a; wc -c < binary"))
                .isEqualToIgnoringWhitespace("2 2");
    }

    @Test
    void workThatACrashLeftInACopyIsSavedToo() {
        try (IsolatedJob job = scene.isolate(Scene.JOB)) {
            job.sh("echo unsaved > a");
        }

        assertThat(sandbox.runJar("uninstall").exitCode()).isZero();

        assertThat(saved().resolve(Scene.JOB + ".patch")).content().contains("+unsaved");
    }

    @Test
    void nothingIsRemovedWhileAJobRuns() {
        ScriptedWriter writer = new ScriptedWriter(sandbox);
        Path gate = sandbox.root().resolve("gate");
        int call = writer.send("echo 2 > a; until test -e " + quote(gate) + "; do sleep 0.05; done", "isolate", true);
        writer.agent().call(1);

        Sandbox.Finished uninstall = sandbox.runJar("uninstall", "--purge");
        sandbox.write(gate, "");

        McpClient.Result job = writer.client().result(call);
        assertThat(uninstall.exitCode()).isNotZero();
        assertThat(uninstall.stderr()).contains(job.jobId(), "cancel");
        assertThat(job.receipt()).contains("landed from a private copy");
    }

    @Test
    void aResultThatCannotBeSavedStaysAndSoDoesTheProgram() {
        scene.hold("echo 2 > a");
        Path jar = sandbox.write(sandbox.state().resolve("bridge.jar"), "");
        sandbox.write(saved(), "a file where the folder should go");

        Sandbox.Finished uninstall = sandbox.runJar("uninstall", "--purge");

        assertThat(uninstall.exitCode()).isNotZero();
        assertThat(jar).exists();
        scene.land();
        assertThat(scene.sh("cat a")).isEqualTo("2\n");
    }

    private Path saved() {
        return sandbox.home().resolve("agent-bridge-held-results");
    }
}
