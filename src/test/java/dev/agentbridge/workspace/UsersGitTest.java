package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Git as people have set it up. */
class UsersGitTest {
    /** {@code .ci/run} installs a recent git here. {@code -Dgit=PATH} names another. */
    private static final Path RECENT_GIT =
            Path.of(System.getProperty("git", "target/git/bin/git")).toAbsolutePath();

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Path seen;

    @BeforeEach
    void prepare() {
        seen = sandbox.root().resolve("seen");
        sandbox.write("in/a.txt", "first\n");
        sandbox.write("out/b.txt", "outside\n");
        sandbox.commitAll();
    }

    @Test
    void hooksThatAreSetInConfigDoNotFireForOurCommitsOrTheAgents() throws IOException {
        assumeTrue(Files.isExecutable(RECENT_GIT), "needs git 2.54 or later");
        Files.createSymbolicLink(sandbox.bin().resolve("git"), RECENT_GIT);
        sandbox.set("PATH", sandbox.bin() + ":/usr/bin:/bin");
        sandbox.nameGitUser();
        sandbox.write(sandbox.home().resolve(".gitconfig"), """
                [hook "mine"]
                event = post-commit
                event = reference-transaction
                event = post-index-change
                command = "touch %s; true"
                """.formatted(seen));
        sandbox.write("in/a.txt", "unfinished\n");
        sandbox.cursor("echo new > new.txt; git add -A; git commit -qm Mine\n" + CursorStream.answers("Done."));

        assertThat(sandbox.runHere("ask", "cursor", "--write", "--hold", "Go.").exitCode())
                .isZero();
        assertThat(sandbox.runHere("apply", "last", "--branch", "result").exitCode())
                .isZero();

        assertThat(seen).doesNotExist();
        sh("git commit -qam 'By hand'");
        assertThat(seen).exists();
    }

    @Test
    void settingsInVariablesApply() {
        sandbox.write("in/a.txt", "changed\n");
        sandbox.write("private.txt", "ignored by a variable\n");
        Path ignored = sandbox.write(sandbox.root().resolve("ignored"), "private.txt\n");
        // Git checks who owns a repository, and only root can give one away.
        if (System.getProperty("user.name").equals("root")) {
            sh("chown -R 12345 .");
        }
        sandbox.set("GIT_CONFIG_COUNT", 2)
                .set("GIT_CONFIG_KEY_0", "safe.directory")
                .set("GIT_CONFIG_VALUE_0", sandbox.workspace())
                .set("GIT_CONFIG_KEY_1", "core.excludesFile")
                .set("GIT_CONFIG_VALUE_1", ignored);
        StandIn cursor =
                sandbox.cursor("git log --oneline > " + StandIn.quote(seen) + "\n" + CursorStream.answers("Done."));

        assertThat(sandbox.runHere("review", "--reviewer", "cursor").exitCode()).isZero();
        assertThat(cursor.call(1).stdin()).contains("+changed").doesNotContain("private.txt");

        assertThat(sandbox.runHere("ask", "cursor", "--write", "--hold", "Go.").exitCode())
                .isZero();
        assertThat(seen).content().hasLineCount(2);
    }

    @Test
    void aPartialCloneIsNamedWithTheCommandThatFetches() {
        becomePartialClone();
        StandIn cursor = sandbox.cursor(CursorStream.answers("Fine."));

        Finished refused = sandbox.runHere("review", "HEAD~1", "--reviewer", "cursor");

        assertThat(refused.stderr()).contains("is a partial clone").doesNotContain("fatal");
        sh(refused.stderr().split("`", -1)[1]);
        assertThat(sandbox.runHere("review", "HEAD~1", "--reviewer", "cursor").exitCode())
                .isZero();
        assertThat(cursor.call(1).stdin()).contains("-first", "+second");
    }

    @Test
    void aSparsePartialCloneIsCopiedAndLandsOnABranch() {
        becomePartialClone();
        sandbox.nameGitUser();
        sandbox.write("in/unfinished.txt", "mine\n");
        StandIn cursor = sandbox.cursor("echo third > in/a.txt; git log -p 2> " + StandIn.quote(seen) + " > /dev/null\n"
                + CursorStream.answers("Done."));

        Finished held = sandbox.runHere("ask", "cursor", "--write", "--hold", "Go.");

        assertThat(held.stderr()).contains("status: ok", "is a partial clone", "git backfill");
        assertThat(cursor.call(1).stdin()).contains("partial clone");
        assertThat(seen).content().contains("partial-clone");
        assertThat(sandbox.runHere("apply", "last", "--branch", "result").exitCode())
                .isZero();
        assertThat(sandbox.git("diff", "--name-only", "HEAD", "result")).isEqualToIgnoringWhitespace("in/a.txt");
    }

    @Test
    void aShallowCloneGivesNoFalseDiff() {
        sandbox.nameGitUser();
        sh("""
                git branch -M main && git checkout -qb work && echo w > w && git add w && git commit -qm Work &&
                git checkout -q main && echo m > m && git add m && git commit -qm Main &&
                mv .git ../origin.git && rm -r * &&
                git clone -q --depth 1 --no-single-branch "file://$PWD/../origin.git" . && git checkout -q work""");
        StandIn cursor = sandbox.cursor(CursorStream.answers("Fine."));

        for (String ref : List.of("main...HEAD", "HEAD~1")) {
            assertThat(sandbox.runHere("review", ref, "--reviewer", "cursor").stderr())
                    .contains("shallow clone", "git fetch --unshallow");
        }
        assertThat(cursor.calls()).isEmpty();
    }

    private void becomePartialClone() {
        sandbox.nameGitUser();
        sh("""
                echo second > in/a.txt && git commit -qam Second && git config uploadpack.allowFilter true &&
                mv .git ../origin.git && rm -r in out &&
                git clone -q --filter=blob:none --sparse "file://$PWD/../origin.git" . && git sparse-checkout set in""");
    }

    private void sh(String script) {
        Finished done = sandbox.run(sandbox.command(List.of("/bin/sh", "-c", script)), "");
        assertThat(done.exitCode()).as("%s", done).isZero();
    }
}
