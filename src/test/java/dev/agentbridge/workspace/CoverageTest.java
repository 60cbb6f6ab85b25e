package dev.agentbridge.workspace;

import static dev.agentbridge.workspace.Scene.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.recording.Recording;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.MovedInFiles;
import dev.agentbridge.workspace.tree.ObjectStore;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.tree.Stat;
import dev.agentbridge.workspace.tree.TreeScan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which files a write's snapshots cover, and that undo never touches the rest. */
class CoverageTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @ParameterizedTest
    @ValueSource(strings = {"commit", "true"})
    void whatWasIgnoredAtTheStartStaysOutOfThePatch(String setUp) {
        scene.sh(
                "printf '.env\\nbuild/\\n' > .gitignore; mkdir build app; echo key | tee .env > app/.env; echo out > build/x; "
                        + setUp);

        Changes changes = scene.roundTrip(": > .gitignore; cp .env copy; echo new key > app/.env");

        assertThat(summary(changes)).containsExactly("M .gitignore +0 -2", "M app/.env withheld", "A copy withheld");
        assertThat(changes.patch()).doesNotContain("key");
        assertThat(scene.sh("cd ~/.agent-bridge/snapshots/*; git cat-file --batch-all-objects --batch")
                        .lines())
                .contains("build/")
                .doesNotContain("out");
    }

    /** A folder behaves like this on Linux. On Windows, so does a file of which a program has locked a part. */
    @Test
    void aFileThatOpensButCantBeReadIsSkipped() throws IOException {
        Stat file = Stat.of(sandbox.write("a", "text"));

        assertThat(TreeScan.read(sandbox.workspace(), file, new ObjectStore(sandbox.home()), Instant.now()))
                .isEqualTo(Entry.skipped(file));
    }

    @Test
    void anIgnoredFileNeverConflictsAndComesBackWhenNamed() {
        scene.sh("echo .env > .gitignore; echo key > .env; echo 0 > a");
        scene.run("echo agent | tee .env > a");
        scene.sh("echo mine > .env");

        WorkspaceReport undo = scene.undo();

        assertThat(Scene.paths(undo)).containsExactly("a");
        assertThat(Scene.left(undo)).containsExactly(".env");
        scene.undo(".env");
        assertThat(scene.sh("cat .env; echo newer > .env")).isEqualTo("key\n");
        assertThat(Scene.left(scene.undo(".env")))
                .as("that would lose one of the two")
                .containsExactly(".env");
        assertThat(Scene.left(scene.redo(".env"))).containsExactly(".env");
        scene.sh("rm .env");
        scene.redo(".env", "a");
        assertThat(scene.sh("cat .env a")).isEqualTo("mine\nagent\n");
    }

    @Test
    void aBuildsOutputDoesNotCrowdOutASmallIgnoredFile() {
        scene.sh(
                "printf '*.o\\n.env\\n' > .gitignore; mkdir z; echo key > z/.env; for n in $(seq 1100); do echo object > $n.o; done");

        assertThat(summary(scene.roundTrip("rm z/.env"))).containsExactly("D z/.env withheld");
    }

    @Test
    void aFolderGoesBackWithItsRepositoryAndWhatWasIgnored() {
        scene.sh("mkdir -p app/deps; (cd app; echo deps > .gitignore; echo x > deps/x; commit); mkdir services");
        Map<String, String> original = Scene.describe(sandbox.workspace());

        Changes changes = scene.roundTrip("mv app services/");

        assertThat(changes.files()).extracting(Changes.File::movedFrom).contains("app/.git", "app/deps");
        assertThat(Scene.describe(sandbox.workspace())).isEqualTo(original);
    }

    @Test
    void repositoriesThatWouldCostTheSnapshotRefuseAWriteOrAreSkippedAndNamed() {
        scene.limit(new SnapshotLimits(1 << 20, 1 << 20, 10, 1 << 20));
        scene.sh("mkdir big; (cd big; touch $(seq 20); commit)");

        assertThatThrownBy(() -> scene.run("true")).hasMessageContainingAll("more than 10 files", "--no-undo");
        Changes changes = scene.workspaces()
                .beginIfPossible(Scene.JOB, sandbox.workspace())
                .finish(Footprint.UNKNOWN);

        assertThat(changes.recorded()).isTrue();
        assertThat(changes.unseen()).isEqualTo("big");
    }

    @Test
    void whatWasIgnoredAndRenamedIntoViewIsMovedBack() {
        scene.sh("printf '.env\\n/data\\n' > .gitignore; echo key > .env; mkdir data; echo rows > data/x; commit");

        Changes changes = scene.roundTrip("mv .env settings; mv data kept; echo a > a");

        assertThat(summary(changes))
                .containsExactly("D .env withheld", "A a +1 -0", "A kept withheld", "A settings withheld");
        assertThat(changes.patch()).doesNotContain("key", "rows");
    }

    @Test
    void whatWasCoveredAtTheStartStaysIn() {
        scene.sh(
                "mkdir d; echo t > d/tracked; commit; echo tracked > .gitignore; echo u > d/untracked; echo same > d/same");

        Changes changes = scene.roundTrip("echo d/ >> .gitignore; echo 2 | tee -a d/tracked >> d/untracked");

        assertThat(summary(changes)).containsExactly("M .gitignore +1 -0", "M d/tracked +1 -0", "M d/untracked +1 -0");
    }

    @Test
    void aDirectoryOfIgnoredFilesIsNotIgnoredItself() {
        scene.sh("echo '*.log' > .gitignore; commit; mkdir -p logs/old empty; echo x > logs/old/a.log");

        Changes changes = scene.roundTrip("echo a | tee logs/a logs/old/a > empty/a");

        assertThat(summary(changes)).containsExactly("A empty/a +1 -0", "A logs/a +1 -0", "A logs/old/a +1 -0");
    }

    @Test
    void filesThatCrossTheSizeCap() {
        scene.limit(new SnapshotLimits(100, 1000, 100, 1 << 20));
        scene.sh("echo a | tee grows > explodes; seq 100 > shrinks");

        Changes changes = scene.run("seq 100 > grows; seq 1000 > explodes; echo a > shrinks; seq 100 > large");

        assertThat(summary(changes)).containsExactly("M grows binary", "M shrinks binary");
        assertThat(changes.notes()).singleElement().asString().endsWith("undo: explodes, large.");
        assertThat(scene.undo().lost()).extracting(WorkspaceReport.Item::path).containsExactly("explodes");
        assertThat(scene.sh("cat grows; tail -n 1 shrinks; tail -n 1 large; tail -n 1 explodes"))
                .isEqualTo("a\n100\n100\n1000\n");
    }

    @Test
    void aNestedRepositoryHasItsOwnRulesAndKeepsItsHistory() {
        scene.sh(
                "echo '*.txt' > .gitignore; commit; mkdir lib; (cd lib; echo out > .gitignore; echo a > a.txt; commit); mkfifo pipe");

        Changes changes =
                scene.run("cd lib; echo b > a.txt; mkdir out; echo x > out/x; commit; cd ..; git clone -q lib clone");

        assertThat(summary(changes))
                .containsExactly("A clone/.gitignore +1 -0", "A clone/a.txt +1 -0", "M lib/a.txt +1 -1");
        assertThat(String.join("\n", changes.notes()))
                .contains("new git repository in clone", "HEAD in lib moved", "undo: lib/out.");
        WorkspaceReport undo = scene.undo();
        assertThat(Scene.left(undo)).containsExactly("clone/.git", "lib/out");
        assertThat(undo.notes()).last().asString().contains("HEAD in lib", "uncommitted changes: lib/a.txt.");
        assertThat(scene.sh("cat lib/a.txt lib/out/x; ls -A clone")).isEqualTo("a\nx\n.git\n");
    }

    @Test
    void aSubdirectoryCoversItsWholeRepository() {
        scene.sh("mkdir sub; echo a > sub/a; commit");

        Changes changes = scene.run(sandbox.workspace().resolve("sub"), "echo b | tee top > sub/a");

        assertThat(summary(changes)).containsExactly("M sub/a +1 -1", "A top +1 -0");
    }

    @Test
    void aLinkedWorktreeIsItsOwnWorkspace() {
        scene.sh("echo a > a; commit; git worktree add -q ../linked; echo x > .git/info/exclude");
        Map<String, String> main = Scene.describe(sandbox.workspace());

        Changes changes = scene.run(sandbox.root().resolve("linked"), "echo b | tee ../linked/x > ../linked/a");

        assertThat(summary(changes)).containsExactly("M a +1 -1");
        assertThat(Scene.paths(scene.undo())).containsExactly("a");
        assertThat(Scene.describe(sandbox.workspace())).isEqualTo(main);
    }

    @Test
    void anIgnoredDirectoryIsItsOwnWorkspace() {
        scene.sh("echo out > .gitignore; commit; mkdir -p out/try; echo a > out/try/a");

        Changes changes = scene.run(sandbox.workspace().resolve("out/try"), "echo b > out/try/a");

        assertThat(summary(changes)).containsExactly("M a +1 -1");
        assertThat(changes.notes()).singleElement().asString().contains("covers only", "out/try");
        assertThat(Scene.paths(scene.undo())).containsExactly("a");
    }

    @Test
    void aDotfilesRepositoryDoesNotMakeHomeTheWorkspace() {
        scene.sh("cd ~; echo '*' > .gitignore; commit; mkdir project; echo a > project/a");

        Changes changes = scene.run(sandbox.home().resolve("project"), "echo b | tee ~/other > ~/project/a");

        assertThat(summary(changes)).containsExactly("M a +1 -1");
    }

    @Test
    void ourOwnStateIsNeverInASnapshot() {
        Changes changes = scene.run(sandbox.home(), "echo a > ~/a");

        assertThat(summary(changes)).containsExactly("A a +1 -0");
    }

    @ParameterizedTest
    @CsvSource({
        "commit, echo b > a; commit, uncommitted changes: a.",
        "commit, git checkout -q -b other; echo b > a, to other (",
        "commit, git checkout -q --detach; echo b > a, HEAD moved from main",
        "git init -q -b main, echo b > a; commit, uncommitted changes: a.",
        "commit, echo b > a; git add a, staged: a."
    })
    void undoLeavesHeadAndTheIndexAndSaysHowTheyDiffer(String setUp, String agent, String note) {
        scene.sh("echo a > a; " + setUp);
        scene.run(agent);
        Map<String, String> git = Scene.describe(sandbox.workspace().resolve(".git"));

        assertThat(scene.undo().notes()).singleElement().asString().contains(note);

        assertThat(sandbox.workspace().resolve("a")).hasContent("a");
        assertThat(Scene.describe(sandbox.workspace().resolve(".git"))).isEqualTo(git);
    }

    @ParameterizedTest
    @CsvSource({
        "true, git init -q; echo b > a, new git repository",
        "commit; echo mine | tee u >> a, git stash -q -u, stash"
    })
    void otherUsesOfGitLeaveUndoWorking(String setUp, String agent, String note) {
        scene.sh("mkdir d; echo a | tee d/a > a; " + setUp);

        assertThat(scene.roundTrip(agent).notes()).first().asString().contains(note);
    }

    @Test
    void aRemovedWorkspaceComesBackAndItsHistoryIsALoss() {
        scene.sh("mkdir d; echo a | tee d/a > a; commit; chmod 750 .");
        Map<String, String> original = scene.files();

        assertThat(scene.run("rm -r \"$PWD\"").notes()).first().asString().contains("not the history");

        assertThat(scene.undo().lost()).extracting(WorkspaceReport.Item::path).containsExactly(".git");
        assertThat(scene.files()).isEqualTo(original);
        assertThat(scene.redo().result()).isEqualTo(WorkspaceReport.Result.REDONE);
        assertThat(sandbox.workspace()).doesNotExist();
    }

    @Test
    void whatCannotBeReadIsLeftOutAndNotMistakenForDeleted() {
        scene.sh("mkdir closed; echo a | tee a closed/a > locked; chmod 0 locked");
        assumeFalse(Files.isReadable(sandbox.workspace().resolve("locked")), "root can read anything");

        Changes changes = scene.run("echo b > a; chmod 0 closed; chmod 600 locked");

        assertThat(Scene.paths(scene.undo())).containsExactly("a");
        assertThat(scene.sh("chmod 700 closed; cat a closed/a locked")).isEqualTo("a\na\na\n");
        assertThat(changes.notes()).singleElement().asString().endsWith("undo: closed.");
    }

    @Test
    void anOldGitListsIgnoredFilesOneByOne() {
        scene.sh("""
                cat > ../bin/git <<SCRIPT
                #!/bin/sh
                case "\\$*" in
                  *' version') echo git version 2.30.2 ;;
                  *' --directory') ;;
                  *) exec $(command -v git) "\\$@" ;;
                esac
                SCRIPT
                chmod +x ../bin/git; echo .env > .gitignore; mkdir app; echo key > app/.env
                """);

        assertThat(summary(scene.run("echo a | tee app/.env > app/a")))
                .containsExactly("M app/.env withheld", "A app/a +1 -0");
    }

    @Test
    void norIsALogThatLiesInTheWorkspace() {
        sandbox.set("AGENT_BRIDGE_LOG", "calls.jsonl");

        assertThat(summary(scene.run("echo row >> calls.jsonl; echo a > a"))).containsExactly("A a +1 -0");
    }

    @Test
    @DisabledOnOs(value = OS.MAC, disabledReason = "There, cp -p also copies the birth time")
    void undoNeverRemovesTheOnlyCopyOfAFileThatWasMovedIn() {
        scene.sh("mkdir data; echo mine > data/f; echo key > .env; echo a > a; printf 'data\\n.env' > .gitignore");
        Waits.until(
                "the files are old",
                () -> Stat.of(sandbox.workspace().resolve(".gitignore"))
                        .isSettledAt(Instant.now().minusMillis(20)));
        scene.sh("commit");
        assumeTrue(MovedInFiles.knowsBirthTimes(sandbox.workspace()));

        Changes changes = scene.run("""
                mkdir new; cp -p data/f copy; mv data/f new/f
                echo more >> .env; mv .env env.txt; mv a b; echo edited >> b
                """);

        assertThat(changes.notes()).anyMatch(note -> note.endsWith("leaves them in place: env.txt, new/f."));
        assertThat(changes.patch()).doesNotContain("b/new/f", "key");
        assertThat(Scene.paths(scene.undo())).containsExactly(".env", "a", "b", "copy");
        assertThat(scene.sh("cat new/f env.txt a")).isEqualTo("mine\nkey\nmore\na\n");
    }

    @Test
    void aMovedAndEditedSecretIsWithheldAndAFileFromItsOwnBackupIsNot() {
        scene.sh(
                "printf '/app/local\\n*~\\n' > .gitignore; mkdir app; echo key > app/local; echo old > c~; echo new > c");

        Changes changes = scene.run("mv app lib; { cat lib/local; echo more; } > x; mv x lib/local; cp c~ c");

        assertThat(summary(changes)).containsExactly("D app/local withheld", "M c +1 -1", "A lib/local withheld");
    }

    @Test
    void undoNamesWhatItUncoversAndWhatItCannotBringBack() {
        scene.sh("echo deps > .gitignore; mkdir deps; echo x > deps/x");
        scene.run("echo .secrets >> .gitignore; echo key > .secrets; rm -r deps");

        WorkspaceReport undo = scene.undo();

        assertThat(Scene.left(undo)).containsExactly(".secrets");
        assertThat(Scene.text(undo)).contains("can't restore deps", "may no longer ignore");
    }

    @Test
    void aLargeFileThatWasMovedOverAnotherGoesBackAndForth() {
        scene.limit(new SnapshotLimits(100, 1000, 100, 1 << 20));
        scene.sh("seq 100 > large; echo a > a");

        scene.roundTrip("mv large a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rm", "cp /dev/null"})
    void aFileWhoseObjectWasRemovedOrEmptiedIsStoredAgain(String damage) throws IOException {
        scene.sh("echo precious > a; echo other > b");
        scene.waitUntilSettled("b");
        scene.run("true");
        Path objects = SnapshotStore.of(sandbox.workspace(), sandbox.state())
                .directory()
                .resolve("objects");
        String id = scene.sh("git hash-object a").strip();
        scene.sh(
                damage + " " + StandIn.quote(objects.resolve(id.substring(0, 2)).resolve(id.substring(2))));

        scene.run("rm a");

        assertThat(scene.undo().result()).isEqualTo(WorkspaceReport.Result.UNDONE);
        assertThat(scene.sh("cat a")).isEqualTo("precious\n");
    }

    @Test
    void aLastSnapshotThatFailedIsTakenLaterAndNotReplacedByAnEarlierOne() {
        Recording recording = scene.workspaces().begin(Scene.JOB, sandbox.workspace());
        scene.sh("echo 1 > a");
        recording.beforeCheck(Footprint.UNKNOWN);
        scene.sh("echo 2 > b; cd ~/.agent-bridge/snapshots/*; mkdir objects/draft");
        assertThat(recording.finish(Footprint.UNKNOWN).recorded()).isFalse();
        scene.sh("rmdir ~/.agent-bridge/snapshots/*/objects/draft");

        assertThat(scene.diff(0, 1000).text()).contains("b/a", "b/b");
        assertThat(Scene.paths(scene.ask(UndoRequest.of(Scene.JOB).withAll(true))))
                .containsExactly("a", "b");
    }
}
