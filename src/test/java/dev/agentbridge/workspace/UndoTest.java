package dev.agentbridge.workspace;

import static dev.agentbridge.workspace.Scene.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.workspace.history.WriteFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UndoTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void restoresEveryKindOfChange() {
        scene.sh("""
                mkdir dir empty private gone; echo a | tee file old script secret dir/a private/a plain > loose
                head -c 3000000 /dev/urandom > binary; ln -s dir/ link; ln -s nowhere dangling
                chmod 600 secret loose; chmod 700 private; commit
                """);

        Changes changes = scene.roundTrip("""
                rm -r file dir secret private link plain dangling; rmdir gone
                mkdir -p file/deep new/empty; echo b | tee dir file/deep/a empty/a > dangling
                mv old new/name; chmod +x script; chmod 644 loose; printf '\\0' >> binary
                ln -s file link; ln -s script plain; chmod 700 empty
                """);

        assertThat(summary(changes)).contains("M script +0 -0", "M loose +0 -0", "D old +0 -1", "A new/name +1 -0");
    }

    @Test
    void keepsLaterEditsThatMerge() {
        scene.sh("seq 9 > a; echo b > b");
        scene.run("sed s/1/agent/ a > x; mv x a; echo agent > b; mkdir d; echo agent > d/new");
        scene.sh("echo mine >> a; chmod 600 a b; echo mine > d/mine");

        assertThat(Scene.paths(scene.undo())).containsExactly("a", "b", "d/new");

        assertThat(scene.files())
                .containsEntry("a", "rw------- 1\n2\n3\n4\n5\n6\n7\n8\n9\nmine\n")
                .containsEntry("b", "rw------- b\n")
                .containsKey("d/mine")
                .doesNotContainKey("d/new");
    }

    @Test
    void writesNothingOnAnyConflict() {
        scene.sh("echo a | tee clean line deleted removed swapped > binary");
        scene.run("echo b | tee clean line added > removed; rm deleted swapped; printf '\\0' > binary; mkdir swapped");
        scene.sh("echo c | tee line deleted swapped/mine > added; rm removed; echo c >> binary");

        scene.assertUndoConflictsOn("added", "binary", "deleted", "line", "removed", "swapped");
    }

    @Test
    void neverRevertsASimilarBlockElsewhere() {
        scene.sh("{ seq 3; echo old; seq 3; echo; seq 3; echo new; seq 3; } > a");
        scene.run("sed s/old/new/ a > x; mv x a");
        scene.sh("sed 4s/new/mine/ a > x; mv x a");

        scene.assertUndoConflictsOn("a");
    }

    @Test
    void takesAwayALinkThatTheAgentPutInADirectorysPlace() {
        scene.sh("mkdir d ../outside; echo mine > d/a; echo outside > ../outside/a");

        scene.roundTrip("rm -r d; ln -s ../outside d");

        assertThat(sandbox.root().resolve("outside/a")).hasContent("outside");
    }

    @Test
    void neverWritesThroughALinkThatCameLater() {
        scene.sh("mkdir d; echo a | tee d/edited > d/deleted");
        scene.run("echo b | tee d/added > d/edited; rm d/deleted");
        scene.sh("mv d ../outside; ln -s ../outside d");
        Map<String, String> outside = Scene.describe(sandbox.root().resolve("outside"));

        scene.assertUndoConflictsOn("d", "d/edited");
        scene.sh("cd ..; rm -r workspace; ln -s outside workspace");

        assertThat(Scene.text(scene.undo())).contains("symbolic link", "Nothing was written");
        assertThat(Scene.describe(sandbox.root().resolve("outside"))).isEqualTo(outside);
    }

    @Test
    void aSecondUndoIsJudgedFromTheFiles() {
        scene.roundTrip("echo a > a");
        assertThat(Scene.text(scene.undo())).contains("already undone");
        scene.sh("echo a > a");

        assertThat(Scene.paths(scene.undo())).containsExactly("a");
    }

    @Test
    void redoKeepsWhatWasEditedSinceTheUndo() {
        scene.sh("seq 9 | tee a > b");
        scene.run("echo agent | tee -a a >> b");
        assertThat(Scene.text(scene.redo())).contains("has not been undone");
        scene.undo();
        scene.sh("{ echo mine; cat a; } > x; mv x a; echo mine >> b");

        assertThat(scene.redo().result()).isEqualTo(WorkspaceReport.Result.CONFLICT);
        assertThat(Scene.paths(scene.redo("a"))).containsExactly("a");
        assertThat(scene.sh("cat a")).isEqualTo(scene.sh("echo mine; seq 9; echo agent"));
        assertThat(scene.workspaces().standing(Scene.JOB)).contains(Changes.Standing.PARTLY_UNDONE);
    }

    @Test
    void pathsGetPastAConflictAndOneRedoReversesSeveralUndos() {
        scene.sh("mkdir d; echo 0 | tee a b > d/c");
        scene.run("mkdir -p d/new; echo 1 | tee a b d/c > d/new/e");
        scene.sh("echo mine > a");
        Map<String, String> edited = scene.files();
        scene.assertUndoConflictsOn("a");

        assertThat(Scene.text(scene.undo("nope"))).contains("\"nope\" is not among the changed paths", "a, b, d/c");
        assertThat(Scene.paths(scene.undo("./d/"))).containsExactly("d/c", "d/new/e");
        assertThat(sandbox.workspace().resolve("d/new")).doesNotExist();
        assertThat(Scene.paths(scene.undo(sandbox.workspace().resolve("b").toString())))
                .containsExactly("b");
        assertThat(scene.workspaces().standing(Scene.JOB)).contains(Changes.Standing.PARTLY_UNDONE);

        assertThat(Scene.paths(scene.redo())).containsExactly("b", "d/c", "d/new/e");
        assertThat(scene.files()).isEqualTo(edited);
        assertThat(scene.workspaces().standing(Scene.JOB)).contains(Changes.Standing.MADE);
    }

    @Test
    void aNestedRepositoryThatHasMovedIsNotMadeAgain() {
        scene.sh("mkdir lib; (cd lib; echo a > a; commit)");
        scene.run("rm lib/a");
        scene.sh("mv lib other");

        scene.assertUndoConflictsOn("lib");
    }

    /** Runs where the temporary directory ignores case, as on a Mac, or in the directory that the property names. */
    @Test
    void aFolderThatWasRespeltOnADiskThatIgnoresCase() throws IOException {
        Path root = Files.createTempDirectory(
                Path.of(System.getProperty("caseless", sandbox.root().toString())), "case");
        String in = "cd " + root + "; ";
        scene.sh(in + "mkdir Src; echo .DS_Store > .gitignore; echo a | tee Src/a Src/.DS_Store > Readme");
        assumeTrue(Files.exists(root.resolve("src")));
        scene.run(root, in + "mv Src x; mv x src; mv Readme x; mv x README");
        scene.sh(in + "echo mine > src/mine");

        assertThat(scene.undo("Readme").result()).isEqualTo(WorkspaceReport.Result.CONFLICT);
        assertThat(Scene.text(scene.undo())).startsWith("Undid");
        assertThat(scene.sh(in + "ls; ls -A Src").lines())
                .containsExactlyInAnyOrder("Readme", "Src", ".DS_Store", "a", "mine");
        assertThat(Scene.text(scene.redo())).startsWith("Redid");
        assertThat(scene.sh(in + "ls; ls -A src").lines())
                .containsExactlyInAnyOrder("README", "src", ".DS_Store", "a", "mine");
    }

    @Test
    void nothingIsDeletedWhenAFolderCannotBeWritten() {
        scene.sh("mkdir d; echo a > d/a");
        scene.run("mv d/a b");
        scene.sh("chmod 555 d");
        assumeFalse(Files.isWritable(sandbox.workspace().resolve("d")), "root can write anywhere");

        scene.assertUndoConflictsOn("d/a");
    }

    @Test
    void anUndoThatStoppedHalfWayCanBeRunAgain() {
        scene.sh("mkdir z; seq 9 | tee a > z/b");
        scene.run("echo agent | tee -a a >> z/b");
        scene.sh("{ echo mine; cat a; } > x; mv x a; mkdir -p z/.agent-bridge-undo.tmp/obstacle");
        assertThat(scene.undo().result()).isEqualTo(WorkspaceReport.Result.FAILED);
        scene.sh("rm -r z/.agent-bridge-undo.tmp; echo half > z/.agent-bridge-undo.tmp");

        assertThat(Scene.paths(scene.undo())).containsExactly("z/b");

        assertThat(scene.sh("cat a z/b; ls -A z")).isEqualTo(scene.sh("echo mine; seq 9; seq 9; echo b"));
    }

    @Test
    void aDamagedStoreWritesNothing() {
        scene.sh("echo a > a; echo b > b");
        scene.run("echo c | tee a > b");
        scene.sh("""
                object() { echo "$1" | git hash-object --stdin | sed 's,..,&/,'; }
                cd ~/.agent-bridge/snapshots/*/objects; cp "$(object a)" "$(object b)"
                """);

        assertThat(Scene.text(scene.undo())).contains("damaged", "Nothing was written");
        assertThat(scene.sh("cat a b")).isEqualTo("c\nc\n");
    }

    @Test
    void getsPastDirectoriesThatTheAgentMadeReadOnly() {
        scene.sh("mkdir old; echo a > old/a");

        scene.roundTrip("mkdir new; echo b | tee new/a old/b > old/a; chmod 555 old new");
    }

    @Test
    void aDamagedRecordWritesNothing() throws IOException {
        scene.sh("echo a > a");
        scene.run("echo b | tee a > b");
        WriteFolder run = WriteFolder.find(Scene.JOB, sandbox.state()).orElseThrow();
        Random random = new Random(1);
        for (Path file : List.of(
                run.directory().resolve("before"),
                run.directory().resolve("after"),
                run.directory().resolve("run.json"))) {
            byte[] whole = Files.readAllBytes(file);
            for (int i = 0; i < 20; i++) {
                byte[] damaged = Arrays.copyOf(whole, i % 2 == 0 ? random.nextInt(whole.length) : whole.length);
                if (damaged.length == whole.length) {
                    damaged[random.nextInt(whole.length)] = 1;
                }
                if (!Arrays.equals(damaged, whole)) {
                    Files.write(file, damaged);
                    assertThat(scene.undo().result()).isEqualTo(WorkspaceReport.Result.REFUSED);
                }
            }
            Files.write(file, whole);
        }

        assertThat(Scene.paths(scene.undo())).containsExactly("a", "b");
    }

    @Test
    void aRepositoryInAFilesPlaceIsAConflict() {
        scene.sh("echo a | tee a > b");
        scene.run("rm a b; git init -q b");

        scene.assertUndoConflictsOn("b");
    }

    @Test
    void anUndoThatFoundNothingToDoIsNotUsedUp() {
        scene.sh("echo 0 > a; commit");
        scene.run("echo 1 > a");
        scene.sh("git stash -q");
        assertThat(scene.undo().result()).isEqualTo(WorkspaceReport.Result.NOTHING_TO_UNDO);
        scene.sh("git stash pop -q");

        assertThat(Scene.paths(scene.undo())).containsExactly("a");
    }
}
