package dev.agentbridge.workspace;

import static dev.agentbridge.workspace.Scene.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.model.WorkspaceReport.Result;
import dev.agentbridge.testing.Sandbox;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** People keep data and secrets in ignored folders. What a job destroys there comes back, or is named as a loss. */
class IgnoredFolderTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @BeforeEach
    void makeAnIgnoredFolder() {
        scene.sh(
                "printf 'data*\\n.env\\nnode_modules\\n' > .gitignore; mkdir -p data/deep; echo rows > data/deep/x; commit");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rm data/deep/x", "echo other > data/deep/x", "rm -r data"})
    void whatTheJobDestroyedComesBackAndIsInNoPatch(String agent) {
        Changes changes = scene.roundTrip(agent + "; echo a > a");

        assertThat(summary(changes)).hasSize(2).last().asString().endsWith(" data/deep/x withheld");
        assertThat(changes.patch()).doesNotContain("rows", "other");
    }

    @Test
    void aNewFileThereStaysAndIsNamed() {
        Changes changes = scene.run("echo new > data/deep/y; echo a > a");

        assertThat(summary(changes)).containsExactly("A a +1 -0");
        assertThat(Scene.left(scene.undo())).containsExactly("data/deep/y");
    }

    @Test
    void itsFilesDoNotCrowdOutOtherIgnoredOnesAndThoseThatDontFitAreALoss() {
        scene.sh("echo a long key > .env; cd data; touch $(seq 1100)");
        scene.run("rm .env data/deep/x");

        WorkspaceReport undo = scene.undo();

        assertThat(undo.lost()).extracting(WorkspaceReport.Item::path).containsExactly("data/deep/x");
        assertThat(scene.sh("cat .env")).isEqualTo("a long key\n");
    }

    @Test
    void oneThatWasRenamedGoesBackWithTheFilesThatWereNotStored() {
        scene.sh("cd data; for n in $(seq 1010); do echo $n > $n; done");

        scene.roundTrip("mv data data.old");
    }

    @Test
    void aFileThatWasNotStoredStaysOutOfThePatchWhenItIsMovedIntoViewAndEdited() {
        scene.sh("cd data; touch $(seq 1010)");

        Changes changes = scene.run("mkdir kept; { cat data/deep/x; echo more; } > kept/x; rm data/deep/x");

        assertThat(summary(changes)).containsExactly("A kept/x withheld");
    }

    @ParameterizedTest
    @ValueSource(strings = {"cd data; touch $(seq 5001)", "cd data; commit"})
    void aChangeInOneThatIsNotCoveredFailsTheUndo(String setUp) {
        scene.sh(setUp);
        Scene.letClockTick();
        scene.run("echo a > a");
        Scene.letClockTick();
        scene.sh("echo mine >> data/deep/x");
        assertThat(scene.undo().result()).isEqualTo(Result.UNDONE);

        Scene.letClockTick();
        scene.run("rm data/deep/x; echo a | tee a > b");

        assertThat(scene.undo("b").result()).isEqualTo(Result.UNDONE);
        assertThat(scene.undo().lost()).extracting(WorkspaceReport.Item::path).containsExactly("data");
        assertThat(scene.sh("ls")).isEqualTo("data\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"node_modules", "data/__pycache__", "data-cache", "data-env"})
    void whatAToolKeepsForItselfIsNeitherStoredNorALoss(String folder) {
        scene.sh("mkdir -p data-cache data-env " + folder + "/m; touch data-cache/CACHEDIR.TAG data-env/pyvenv.cfg;"
                + " echo 1 > " + folder + "/m/x");

        assertThat(summary(scene.run("echo 2 > " + folder + "/m/x; echo a > a")))
                .containsExactly("A a +1 -0");
        assertThat(scene.undo().result()).isEqualTo(Result.UNDONE);
    }
}
