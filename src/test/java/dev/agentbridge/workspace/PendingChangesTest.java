package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.model.Refusal;
import dev.agentbridge.testing.Sandbox;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PendingChangesTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void showsUncommittedWorkAndRunsNothingOfTheRepositorys() {
        Path ran = sandbox.root().resolve("ran");
        scene.sh("""
                mkdir sub; echo old | tee edited staged touched > sub/deleted; echo .env > .gitignore; commit
                echo one > edited; echo two > staged; git add staged; rm sub/deleted; touch -t 202001010000 touched
                echo three > 'sub/né w'; echo key > .env; git init -q nested
                """);
        scene.armGitConfig("--local", ran);
        scene.sh("printf '* -filter\\ntouched filter=x\\n' >> .git/info/attributes");
        Map<String, String> everything = Scene.describe(sandbox.workspace());

        String patch = scene.workspaces()
                .pendingChanges(sandbox.workspace().resolve("sub"), "uncommitted", 10_000)
                .diff()
                .text();

        assertThat(patch)
                .contains(
                        "-old\n+one\n",
                        "-old\n+two\n",
                        "--- a/sub/deleted",
                        "+++ b/sub/né w",
                        "+three\n",
                        "not shown: nested/")
                .doesNotContain("key", "--- a/touched");
        assertThat(ran).doesNotExist();
        assertThat(Scene.describe(sandbox.workspace())).isEqualTo(everything);
        assertThat(sandbox.temp()).isEmptyDirectory();
    }

    @Test
    void worksBeforeTheFirstCommitAndIsEmptyAfterIt() {
        scene.sh("git init -q; echo one > a; git add a; echo two > b");
        assertThat(since("uncommitted")).contains("+one\n", "+two\n");
        scene.sh("commit");
        assertThat(since("uncommitted")).isEmpty();
    }

    @Test
    void aRefCountsFromWhereTheBranchesParted() {
        scene.sh("""
                commit; git branch work; echo theirs > theirs; commit
                git checkout -q work; echo one > a; commit; echo two > b
                """);

        assertThat(since("main")).contains("+one\n", "+two\n").doesNotContain("theirs");
    }

    @Test
    void showsOnlyTheDirectoryUnderADotfilesRepository() {
        scene.sh(
                "cd ~; mkdir project; echo a | tee .profile > project/a; commit; echo key | tee .netrc > .profile; echo b > project/a");

        assertThat(scene.workspaces()
                        .pendingChanges(sandbox.home().resolve("project"), "uncommitted", 10_000)
                        .diff()
                        .text())
                .contains("+++ b/a\n")
                .doesNotContain("key");
    }

    @Test
    void refusesWhatItCannotShow() {
        assertRefused("uncommitted", "not in a git repository");
        scene.sh("echo a > a; commit");
        for (String ref : List.of("nope", "--output=x", "-p", "", "^HEAD", "HEAD..HEAD", "HEAD:a", "a\0b")) {
            assertRefused(ref, "is not a commit");
        }
        scene.sh("for n in $(seq 30); do seq 100 > small$n; done");
        assertRefused("uncommitted", "over the limit of 10000 bytes");
        scene.sh("git add -A");
        assertRefused("HEAD", "over the limit of 10000 bytes");
    }

    private void assertRefused(String ref, String why) {
        assertThatThrownBy(() -> since(ref), "for %s", ref)
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(why);
    }

    private String since(String ref) {
        return scene.workspaces()
                .pendingChanges(sandbox.workspace(), ref, 10_000)
                .diff()
                .text();
    }
}
