package dev.agentbridge.workspace;

import static dev.agentbridge.workspace.Scene.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Undo;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which files a run's snapshots cover, and that undo never touches the rest. */
class CoverageTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @ParameterizedTest
    @ValueSource(strings = {"commit", "true"})
    void whatWasIgnoredAtTheStartStaysOut(String setUp) {
        scene.sh("printf '.env\\nbuild/\\n' > .gitignore; mkdir build app; echo key | tee .env app/.env > build/x; "
                + setUp);

        Changes changes = scene.roundTrip(": > .gitignore");

        assertThat(summary(changes)).containsExactly("M .gitignore +0 -2");
        assertThat(scene.sh("cd ~/.agent-bridge/snapshots/*; git cat-file --batch-all-objects --batch"))
                .contains("build/")
                .doesNotContain("key");
    }

    @Test
    void anIgnoredFileThatWasRenamedIntoViewIsNotDeleted() {
        scene.sh("printf '.env\\n/data\\n' > .gitignore; echo key > .env; mkdir data; echo rows > data/x; commit");

        Changes changes = scene.run("mv .env settings; mv data kept; echo a > a");

        assertThat(summary(changes)).containsExactly("A a +1 -0");
        assertThat(changes.notes()).singleElement().asString().endsWith("undo: .env, data, kept, settings.");
        assertThat(scene.undo().paths()).containsExactly("a");
        assertThat(scene.sh("cat settings kept/x")).isEqualTo("key\nrows\n");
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

        assertThat(summary(changes)).containsExactly("M grows binary");
        assertThat(changes.notes()).singleElement().asString().endsWith("undo: explodes, large, shrinks.");
        assertThat(scene.undo().paths()).containsExactly("grows");
        assertThat(scene.sh("cat grows shrinks; tail -n 1 large; tail -n 1 explodes"))
                .isEqualTo("a\na\n100\n1000\n");
    }

    @Test
    void nestedRepositoriesAndPipesAreLeftAlone() {
        scene.sh("mkdir lib plain; echo a > plain/a; (cd lib; echo a > a; commit); commit; mkfifo pipe");

        Changes changes = scene.run("echo b > lib/a; git init -q plain; echo b > plain/a; git clone -q lib clone");

        assertThat(summary(changes)).containsExactly("M plain/a +1 -1");
        assertThat(changes.notes())
                .containsExactly("Submodules and nested repositories are outside the diff and undo: clone, lib.");
        assertThat(scene.undo().paths()).containsExactly("plain/a");
        assertThat(scene.sh("cat lib/a plain/a clone/a")).isEqualTo("b\na\na\n");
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
        assertThat(scene.undo().paths()).containsExactly("a");
        assertThat(Scene.describe(sandbox.workspace())).isEqualTo(main);
    }

    @Test
    void anIgnoredDirectoryIsItsOwnWorkspace() {
        scene.sh("echo out > .gitignore; commit; mkdir -p out/try; echo a > out/try/a");

        Changes changes = scene.run(sandbox.workspace().resolve("out/try"), "echo b > out/try/a");

        assertThat(summary(changes)).containsExactly("M a +1 -1");
        assertThat(changes.notes()).singleElement().asString().contains("covers only", "out/try");
        assertThat(scene.undo().paths()).containsExactly("a");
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
        "commit, echo b > a; commit, committed or moved HEAD",
        "commit, git checkout -q -b other; echo b > a, switched branch from main to other",
        "commit, git checkout -q --detach; echo b > a, switched branch from main to",
        "git init -q -b main, echo b > a; commit, from no commit to",
        "true, echo b > a; commit, created a repository and committed"
    })
    void movingHeadRulesOutUndo(String setUp, String agent, String note) {
        scene.sh("echo a > a; " + setUp);

        Changes changes = scene.run(agent);

        assertThat(changes.coverage()).isEqualTo(Changes.Coverage.DIFF_ONLY);
        assertThat(summary(changes)).containsExactly("M a +1 -1");
        assertThat(changes.notes()).singleElement().asString().contains(note, "no undo");
        assertThat(scene.undo()).isEqualTo(Undo.refused(changes.notes().get(0)));
        assertThat(sandbox.workspace().resolve("a")).hasContent("b");
    }

    @ParameterizedTest
    @CsvSource({
        "true, git init -q; echo b > a, created a git repository",
        "commit; echo mine | tee u >> a, git stash -q -u, stash",
        "commit; chmod 750 ., rm -r \"$PWD\", not the history"
    })
    void otherUsesOfGitLeaveUndoWorking(String setUp, String agent, String note) {
        scene.sh("mkdir d; echo a | tee d/a > a; " + setUp);

        assertThat(scene.roundTrip(agent).notes()).singleElement().asString().contains(note);
    }

    @Test
    void whatCannotBeReadIsLeftOutAndNotMistakenForDeleted() {
        scene.sh("mkdir closed; echo a | tee a closed/a > locked; chmod 0 locked");
        assumeFalse(Files.isReadable(sandbox.workspace().resolve("locked")), "root can read anything");

        Changes changes = scene.run("echo b > a; chmod 0 closed; chmod 600 locked");

        assertThat(scene.undo().paths()).containsExactly("a");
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

        assertThat(summary(scene.run("echo a | tee app/.env > app/a"))).containsExactly("A app/a +1 -0");
    }

    @Test
    void norIsALogThatLiesInTheWorkspace() {
        sandbox.set("AGENT_BRIDGE_LOG", "calls.jsonl");

        assertThat(summary(scene.run("echo row >> calls.jsonl; echo a > a"))).containsExactly("A a +1 -0");
    }

    @Test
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
        assertThat(changes.patch()).contains("b/new/f");
        assertThat(scene.undo().paths()).containsExactly("a", "b", "copy");
        assertThat(scene.sh("cat new/f env.txt a")).isEqualTo("mine\nkey\nmore\na\n");
    }
}
