package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A job is stopped at each program that filling its copy starts, by wrappers that wait there. */
class StoppedFillIT {
    private static final String WRAPPER = """
        #!/bin/sh
        # cp gets no variables.
        HOME=%s
        if [ -e ~/left ] && pwd | grep -qF .agent-bridge; then
          left=$(cat ~/left); echo $((left - 1)) > ~/left
          [ $left = 0 ] && rm ~/left && trap '' TERM && touch ~/stopped && while [ -e ~/stopped ]; do
            [ -e ~/litters ] && echo litter > litter
            sleep 0.02
          done
        fi
        exec %s "$@"
        """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    private ScriptedWriter writer;

    @BeforeEach
    void startServer() {
        scene.sh("mkdir -p data/deep; echo 0 | tee a > data/deep/b; commit");
        for (String program : List.of("git", "cp")) {
            sandbox.write(
                            sandbox.bin().resolve(program),
                            WRAPPER.formatted(
                                    StandIn.quote(sandbox.home()),
                                    scene.sh("command -v " + program).strip()))
                    .toFile()
                    .setExecutable(true);
        }
        writer = new ScriptedWriter(sandbox);
    }

    @Test
    void aKillLosesNothingAndTheNextJobFindsAUsableCopy() {
        int programs = 0;
        while (writer.agent().calls().size() == programs) {
            scene.sh("yes %1$d | head -c 300000 > data/big; echo %1$d | tee a data/deep/b > ~/left"
                    .formatted(programs++));
            Map<String, String> found = Scene.describe(sandbox.workspace());
            Process ask = sandbox.start(sandbox.jar("ask", "cursor", "--write", "--isolate", "Nothing"));
            Waits.untilExists(sandbox.home().resolve("stopped"));
            ask.destroyForcibly().onExit().join();
            scene.sh("rm ~/stopped");

            McpClient.Result next = writer.write(
                    "true",
                    "isolate",
                    true,
                    "verify",
                    "git fsck && git diff --quiet HEAD && diff -r -x .git . $HOME/../workspace");

            assertThat(next.status()).as(next.text()).isEqualTo("ok");
            assertThat(Scene.describe(sandbox.workspace())).isEqualTo(found);
        }
        assertThat(programs).isGreaterThan(4);
    }

    @Test
    void theNextJobWaitsUntilAKilledServersProgramsHaveBeenEnded() {
        scene.sh("echo 0 > ~/left; touch ~/litters");
        Process ask = sandbox.start(sandbox.jar("ask", "cursor", "--write", "--isolate", "Nothing"));
        Waits.untilExists(sandbox.home().resolve("stopped"));
        ask.destroyForcibly().onExit().join();

        McpClient.Result next = writer.write("true", "isolate", true, "verify", "test ! -e litter");

        assertThat(next.status()).as(next.text()).isEqualTo("ok");
        assertThat(sandbox.workspace().resolve("litter")).doesNotExist();
    }

    @Test
    void aCancelIsNoRefusal() {
        scene.sh("yes | head -c 300000 > big; echo 0 > ~/left");
        int call = writer.send("true", "isolate", true);
        Waits.untilExists(sandbox.home().resolve("stopped"));

        writer.client().cancel(call);
        writer.client().peer().request("ping", Jsons.object());
        scene.sh("rm ~/stopped");

        assertThat(writer.client().call("job_result", "job_id", "last").status())
                .isEqualTo("cancelled");
        assertThat(writer.agent().calls()).isEmpty();
    }
}
