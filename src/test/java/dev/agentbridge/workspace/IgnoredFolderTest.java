package dev.agentbridge.workspace;

import static dev.agentbridge.workspace.Scene.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.agentbridge.disk.OpenFiles;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.model.WorkspaceReport.Result;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.workspace.recording.Recording;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** People keep data and secrets in ignored folders. No snapshot holds those, so what a job destroys there is a named loss. */
class IgnoredFolderTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @BeforeEach
    void makeAnIgnoredFolder() {
        scene.sh(
                "printf 'data*\\ndev.*\\nnode_modules\\n' > .gitignore; mkdir -p data/deep; echo rows | tee data/deep/x > data/deep/y; commit");
    }

    @ParameterizedTest
    @CsvSource({
        "true, rm data/deep/x, data/deep/x",
        "true, echo other > data/deep/x, data/deep/x",
        "true, rm -r data/deep, data/deep",
        "true, rm -r data, data",
        "mv data/deep data/build, rm data/build/x, data/build/x",
        "cd data; commit, rm data/deep/x, data/deep/x"
    })
    void whatTheJobDestroyedIsNamedAndTheRestIsUndone(String setUp, String agent, String lost) {
        scene.sh(setUp);
        Changes changes = scene.run(agent + "; echo '# more' >> .gitignore");
        scene.sh("test ! -e data || mkdir data/other");

        assertThat(changes.notes()).anyMatch(note -> note.contains("can't restore") && note.endsWith(" " + lost + "."));
        assertThat(scene.undo(".gitignore").result()).isEqualTo(Result.UNDONE);

        assertThat(scene.undo().lost()).extracting(WorkspaceReport.Item::path).containsExactly(lost);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo new > data/deep/z",
                "mv data data.old",
                "chmod 600 data/deep/x",
                "echo more >> data/run.log"
            })
    void anAdditionAMoveOrALongerLogIsNoLoss(String agent) {
        scene.sh("echo row > data/run.log");
        scene.run(agent + "; echo a > a");

        assertThat(scene.undo().result()).isEqualTo(Result.UNDONE);
        assertThat(scene.sh("cat data/deep/x")).isEqualTo("rows\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"data/deep", "data"})
    void anArchiveOfWhatWasRemovedStaysAndAnEmptyFolderMakesUpForNothing(String folder) {
        scene.run("tar cf deep.tar data/deep; rm -r " + folder);
        scene.sh("mkdir -p data/deep");

        WorkspaceReport undo = scene.undo();

        assertThat(Scene.left(undo)).containsExactly("deep.tar");
        assertThat(undo.lost()).extracting(WorkspaceReport.Item::path).containsExactly("data/deep/x", "data/deep/y");
        assertThat(scene.undo("data/deep/x").lost()).hasSize(1);
    }

    @Test
    void aWriteThatReachedOnlyTheJournalChangedItsDatabase() {
        scene.sh("echo 1 | tee data/app.db > data/app.db-wal");
        scene.run("echo 2 >> data/app.db-wal");

        assertThat(scene.undo().lost()).extracting(WorkspaceReport.Item::path).containsExactly("data/app.db");
    }

    @Test
    void aBuildIsNoLossAndTheResultsBesideItAre() {
        scene.sh("printf 'out\\nbin\\n' >> .gitignore; mkdir out bin; echo 1 | tee out/a.js out/results.csv > bin/app");
        scene.run("echo 22 | tee out/a.js out/results.csv > bin/app");

        assertThat(scene.undo().lost()).extracting(WorkspaceReport.Item::path).containsExactly("out/results.csv");
    }

    @Test
    void whatTheUserHasMadeAgainIsNoLoss() {
        scene.run("rm data/deep/x; echo a > a");
        scene.sh("echo rows > data/deep/x");

        assertThat(scene.undo().result()).isEqualTo(Result.UNDONE);
    }

    @Test
    void onlyWhatTheAgentsStepsDestroyedCounts() {
        scene.sh("mkdir data/mine; echo rows | tee data/mine/removed > data/mine/saved");
        Recording recording = scene.workspaces().begin(Scene.JOB, sandbox.workspace());
        scene.sh("rm data/mine/removed; echo mine > data/mine/saved; echo agent > data/deep/y");
        Scene.letClockTick();
        Footprint.Period command = Footprint.Period.starting();
        scene.sh("rm data/deep/x");

        recording.finish(new Footprint(true, Set.of("data/deep/y"), List.of(command.endingNow())));

        assertThat(scene.undo().lost())
                .extracting(WorkspaceReport.Item::path)
                .containsExactly("data/deep/x", "data/deep/y");
    }

    @Test
    void aLossIsFoundAfterAKill() {
        Recording recording = scene.workspaces().begin(Scene.JOB, sandbox.workspace());
        scene.sh("rm data/deep/x; cp -a ~/.agent-bridge ~/killed");
        recording.finish(Footprint.UNKNOWN);
        scene.sh("rm -r ~/.agent-bridge; mv ~/killed ~/.agent-bridge");

        assertThat(scene.ask(UndoRequest.of(Scene.JOB).withAll(true)).lost())
                .extracting(WorkspaceReport.Item::path)
                .containsExactly("data/deep/x");
    }

    @ParameterizedTest
    @ValueSource(strings = {"node_modules", "data/__pycache__", "data/cache", "data-cache", "data-env"})
    void whatAToolKeepsForItselfIsNoLoss(String folder) {
        scene.sh("mkdir -p data-cache data-env " + folder + "/m; touch data-cache/CACHEDIR.TAG data-env/pyvenv.cfg;"
                + " echo 1 > " + folder + "/m/x");

        assertThat(summary(scene.run("rm " + folder + "/m/x; echo a > a"))).containsExactly("A a +1 -0");
        assertThat(scene.undo().result()).isEqualTo(Result.UNDONE);
    }

    @Test
    void aNewFileThereStaysOutOfThePatchWhateverTheJobDoesToTheRules() {
        assertThat(scene.run(": > .gitignore; sort data/deep/x data/deep/y > data/sorted")
                        .patch())
                .doesNotContain("rows");
    }

    @Test
    void anIgnoredFileInUseIsLeftAndStopsNothing() throws IOException {
        Path log = sandbox.write("dev.out", "start\n");

        try (Writer server = Files.newBufferedWriter(log, StandardOpenOption.APPEND)) {
            assumeTrue(OpenFiles.among(Set.of(log)).contains(log), "open files can't be seen here");
            Recording recording = scene.workspaces().begin(Scene.JOB, sandbox.workspace());
            scene.sh("echo a > a");
            server.append("request\n").flush();

            recording.finish(Footprint.UNKNOWN);

            WorkspaceReport undo = scene.undo();

            assertThat(Scene.paths(undo)).containsExactly("a");
            assertThat(Scene.left(undo)).containsExactly("dev.out");
        }
    }

    @Test
    void aJournalComesBackOnlyWithItsDatabase() {
        scene.sh("echo 1 > dev.db; echo 2 > dev.db-wal");
        scene.roundTrip("cat dev.db-wal >> dev.db; rm dev.db-wal");
        scene.redo();
        scene.sh("echo 3 >> dev.db; sed -i s/2/two/ dev.db");

        assertThat(Scene.left(scene.undo())).containsExactly("dev.db", "dev.db-wal");
        assertThat(sandbox.workspace().resolve("dev.db-wal")).doesNotExist();
    }
}
