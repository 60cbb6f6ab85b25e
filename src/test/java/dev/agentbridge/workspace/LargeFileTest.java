package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.model.WorkspaceReport.Result;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Files that are too large for a snapshot. With these limits that is from 100 bytes. Up to 800 bytes are copied, and
 * up to 5,000 can be stored once the job has destroyed them.
 */
class LargeFileTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @BeforeEach
    void lowerTheLimitsAndTurnCloningOff() {
        scene.limit(new SnapshotLimits(100, 5000, 100, 1 << 20));
        sandbox.write(sandbox.bin().resolve("cp"), "#!/bin/sh\nexit 1\n")
                .toFile()
                .setExecutable(true);
    }

    @ParameterizedTest
    @CsvSource({
        "100, rm -r d",
        "100, echo more >> d/big",
        "100, gzip d/big; rm d/big.gz",
        "1000, rm -r d",
        "1000, echo small > new; mv new d/big"
    })
    void whatTheJobDestroyedGoesBackAndForth(int lines, String agent) {
        scene.sh("mkdir d; seq " + lines + " > d/big; chmod 640 d/big");

        assertThat(scene.roundTrip(agent).files())
                .extracting(Changes.File::path)
                .containsExactly("d/big");
    }

    @Test
    void anIgnoredOneComesBackAndIsInNoPatch() {
        scene.sh("echo big > .gitignore; seq 100 > big");

        assertThat(Scene.summary(scene.roundTrip("rm big"))).containsExactly("D big withheld");
    }

    @Test
    void aLinkedFileThatWasEditedInPlaceIsALossAndIsNeverRestoredWrongly() {
        scene.sh("seq 1000 | tee edited > removed; echo a > a");
        scene.run("echo more | tee -a edited removed >> a; rm removed");

        WorkspaceReport undo = scene.undo();

        assertThat(undo.result()).isEqualTo(Result.INCOMPLETE);
        assertThat(undo.lost()).extracting(WorkspaceReport.Item::path).containsExactly("edited", "removed");
        assertThat(scene.sh("cat a; ls")).isEqualTo("a\na\nedited\n");
        assertThat(scene.undo("a").lost()).isEmpty();
    }

    @Test
    void aCloneSurvivesAnEditInPlace() {
        sandbox.write(sandbox.bin().resolve("cp"), "#!/bin/sh\nshift\nexec /bin/cp \"$@\"\n");
        scene.sh("seq 1000 > big");

        assertThat(Scene.summary(scene.roundTrip("echo more >> big"))).containsExactly("M big binary");
    }

    @Test
    void oneThatIsTooLargeToStoreIsMovedBack() {
        scene.sh("mkdir d; seq 2000 > d/huge");
        Map<String, String> original = scene.files();

        assertThat(Scene.summary(scene.run("rm -r d"))).containsExactly("D d/huge binary");

        assertThat(scene.undo("d/huge").result()).isEqualTo(Result.UNDONE);
        assertThat(scene.files()).isEqualTo(original);
        assertThat(scene.undo().result()).isEqualTo(Result.NOTHING_TO_UNDO);
    }

    @Test
    void noLinkOutlastsAJobThatLeftTheFileAlone() {
        scene.sh("seq 1000 > big");

        scene.run("test -n \"$(find big -links 2)\"");

        assertThat(scene.sh("find big -links 1")).isEqualTo("big\n");
    }

    @Test
    void neitherAPipeNorOurOwnLogIsALoss() {
        sandbox.set("AGENT_BRIDGE_LOG", "calls.jsonl");
        scene.sh("mkfifo pipe; echo row > calls.jsonl");
        scene.run("rm pipe; echo row >> calls.jsonl; echo a > a");

        assertThat(scene.undo().result()).isEqualTo(Result.UNDONE);
    }
}
