package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.CopyUse;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.workspace.copy.Copies;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a private copy holds, and that nothing done in it reaches the workspace. */
class CopyTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void aCopyHoldsTheWorkspaceAsItIsAndIsItsOwnersAlone() throws IOException {
        scene.sh("""
            printf '.env\\ndeps\\n' > .gitignore; echo 1 | tee edited > gone; commit
            echo 2 >> edited; rm gone; echo key > .env; mkdir -p deps/a empty; echo x > deps/a/x; chmod 750 deps/a/x
            ln -s ../edited deps/link; echo loose > 'naïve name'; printf '\\377' > "$(printf 'bad\\377')"
            """);

        try (IsolatedJob job = scene.isolate("a")) {
            assertThat(job.files()).isEqualTo(scene.files());
            assertThat(job.sh("git status --short; git log --format=%s"))
                    .isEqualTo("The user's unfinished work\nCommit\n");
            assertThat(Files.getPosixFilePermissions(job.tree().getParent()))
                    .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        }
    }

    @Test
    void aReusedCopyLosesTheLastJobsWorkAndKeepsWhatNobodyTouched() throws IOException {
        scene.sh(
                "mkdir deps folder; echo deps > .gitignore; echo 0 | tee same users agents swapped deps/x > folder/a; commit");
        scene.waitUntilSettled("folder/a");
        long untouched;
        try (IsolatedJob first = scene.isolate("a")) {
            untouched = Stat.of(first.tree().resolve("same")).stamp();
            first.sh("""
                cp -p agents ../times; echo 1 > agents; touch -r ../times agents; echo 1 > deps/x
                rm swapped; mkdir -p swapped/locked; touch swapped/locked/in; chmod 500 swapped/locked
                rm -r folder; ln -s %s folder; git checkout -qb mine; commit
                """.formatted(sandbox.temp()));
            first.save();
        }
        scene.sh("echo 2 > users");

        try (IsolatedJob second = scene.isolate("b")) {
            assertThat(second.files()).isEqualTo(scene.files());
            assertThat(second.sh("git branch")).isEqualTo("* main\n");
            assertThat(Stat.of(second.tree().resolve("same")).stamp()).isEqualTo(untouched);
            assertThat(sandbox.temp()).isEmptyDirectory();
        }
    }

    @Test
    void noGitCommandReachesTheUsersRepositoryOrUncommittedWork() {
        scene.sh("""
            echo 1 | tee staged unstaged > agents; commit; git gc -q; git init -q --bare ../remote; git remote add origin ../remote
            git config user.name 'A "User"'; echo 0 >> staged; git stash -q; echo loose > object; commit
            printf '#!/bin/sh\\ntouch %s/hooked\\n' "$PWD" > .git/hooks/post-commit; chmod +x .git/hooks/post-commit
            echo 2 >> staged; git add staged; echo 2 >> unstaged; echo mine > untracked
            """);
        Map<String, String> before = Scene.describe(sandbox.workspace());

        Changes changes = scene.hold("""
            test "$(git config user.name)" = 'A "User"'; test -z "$(git remote; git stash list)"
            echo x > scrap; git stash -qu; git reset -q --hard; git clean -qfdx; git checkout -q .
            git checkout -qb mine; git branch -qD main; git tag t; git config core.editor ed
            echo 2 > agents; commit; git reflog expire --expire=now --all; git gc -q --aggressive --prune=now
            """);

        assertThat(Scene.describe(sandbox.workspace())).isEqualTo(before);
        assertThat(Scene.summary(changes)).containsExactly("M agents +1 -1");
        assertThat(scene.land().result()).isEqualTo(WorkspaceReport.Result.APPLIED);
        assertThat(Scene.describe(sandbox.workspace()))
                .containsOnlyKeys(before.keySet())
                .allSatisfy((path, content) ->
                        assertThat(content.equals(before.get(path))).as(path).isEqualTo(!path.equals("agents")));
    }

    @Test
    void aCheckoutInTheCopyBringsBackWhatTheUserSeesAndRunsNoHook() {
        scene.sh("""
    mkdir -p ~/hooks; printf '#!/bin/sh\\ntouch hooked\\n' > ~/hooks/post-checkout; chmod +x ~/hooks/*
    git init -q; echo 'secret filter=my.rot' > .gitattributes; mkdir -p .git/lfs/objects/ab; echo 1 > .git/lfs/objects/ab/c
    for way in clean smudge; do git config filter.my.rot.$way 'tr a-z n-za-m'; done
    echo password > secret; echo usual > overlooked; commit; git config --global core.hooksPath ~/hooks
    git update-index --assume-unchanged overlooked; echo mine > overlooked
    """);

        assertThat(scene.hold("test -e .git/lfs/objects/ab/c; rm secret; git checkout -q secret; git reset -q --hard")
                        .files())
                .isEmpty();
    }

    @Test
    void gitInTheCopyNeitherHoldsNorLosesTheUncommittedContentOfAWithheldFile() {
        scene.sh("""
            echo old | tee edited.key deleted.key > plain; commit; rm deleted.key; echo ordinary > plain
            echo hidden | tee edited.key staged.key > 'new one.key'; git add staged.key
            """);

        try (IsolatedJob job = new IsolatedJob(scene, sandbox.workspace())) {
            job.copy.keepOutOfGit(file -> file.toString().endsWith(".key"));
            job.fill("a");

            assertThat(job.sh("git log -p --all; git diff HEAD; git diff --cached"))
                    .contains("ordinary")
                    .doesNotContain("hidden");
            job.sh("echo x > scrap; git stash -qu; git reset -q --hard; git clean -qfdx; git checkout -q .");
            assertThat(job.files()).isEqualTo(scene.files());

            job.sh("echo more >> edited.key");
            assertThat(job.save().notes().toString()).doesNotContain("only if you apply it");
            job.sh("git update-index --no-skip-worktree edited.key; git reset -q --hard; rm staged.key");
            assertThat(job.save().notes().toString()).contains("edited.key, staged.key", "only if you apply it");
        }
    }

    @Test
    void aMergeWithOpenConflictsIsRefused() {
        scene.sh(
                "commit; git checkout -qb other; echo 1 > a; commit; git checkout -q main; echo 2 > a; commit; ! git merge other");

        assertThatThrownBy(() -> scene.isolate("a")).hasMessageContaining("has unresolved conflicts");
    }

    @Test
    void theCopysHistoryOutlastsTheUsersPruning() {
        scene.sh("echo 1 > a; commit");
        try (IsolatedJob job = scene.isolate("a")) {
            scene.sh(
                    "echo 2 > a; git commit -qa --amend -m Other; git reflog expire --expire=now --all; git gc -q --prune=now");

            assertThat(job.sh("git fsck; git show HEAD:a")).isEqualTo("1\n");
        }
    }

    @Test
    void aSubmoduleAndANestedRepositoryGetRepositoriesOfTheirOwn() {
        scene.sh("""
            mkdir ../library nested; (cd ../library; echo 1 > a; commit); commit; (cd nested; echo 1 > a; commit)
            git -c protocol.file.allow=always submodule -q add ../library sub; commit 2>/dev/null
            echo mine > sub/unfinished; git worktree add -q trees/other
            """);
        Map<String, String> before = Scene.describe(sandbox.workspace());

        Changes changes = scene.hold(
                "test ! -e trees/other; for top in sub nested; do (cd $top; test -d .git; git clean -qfd; echo 2 > a; commit); done");

        assertThat(Scene.describe(sandbox.workspace())).isEqualTo(before);
        assertThat(Scene.summary(changes)).containsExactly("M nested/a +1 -1", "M sub/a +1 -1");
        scene.land();
        assertThat(scene.sh("cat nested/a sub/a sub/unfinished")).isEqualTo("2\n2\nmine\n");
    }

    @Test
    void aLinkedWorktreeIsCopiedWithItsOwnBranch() {
        scene.sh("mkdir ../main; cd ../main; echo 1 > a; commit; git worktree add -q -b feature ../workspace");
        Map<String, String> shared = Scene.describe(sandbox.root().resolve("main"));

        scene.hold("test $(git branch --show-current) = feature; echo 2 > a; commit; git branch -qD main");
        scene.land();

        assertThat(Scene.describe(sandbox.root().resolve("main"))).isEqualTo(shared);
        assertThat(scene.sh("git status --short")).isEqualTo(" M a\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "true",
                "git init -q",
                "commit; git checkout -q --detach",
                "commit; git update-index --split-index",
                "mkdir ../far; (cd ../far; commit; commit); git clone -q --depth 1 file://$PWD/../far .",
                "mkdir ../far; (cd ../far; commit); git clone -q --shared ../far ."
            })
    void gitWorksInTheCopyOfAnyKindOfFolder(String setUp) {
        scene.sh(setUp + "; echo 1 > a");
        boolean repository = Files.exists(sandbox.workspace().resolve(".git"));

        scene.hold("git fsck; git log > /dev/null; git stash -qu; echo 2 >> a; test $(git diff --name-only) = a");
        scene.land();

        assertThat(scene.sh("cat a")).isEqualTo("1\n2\n");
        assertThat(Files.exists(sandbox.workspace().resolve(".git"))).isEqualTo(repository);
    }

    @Test
    void linksAndInstalledPathsLeadIntoTheCopyAndAreNoChange() {
        scene.sh("""
            mkdir -p lib env/bin env/site node_modules/.bin; echo users | tee lib/code > ../outside
            ln -s $PWD/lib absolute; ln -s ../workspace/lib roundabout; ln -s ../outside beyond; touch env/pyvenv.cfg
            for file in env/bin/pip env/site/a.pth env/site/__editable___a_finder.py node_modules/.bin/tool notes; do
              echo "$PWD/lib $PWD.old" > $file
            done
            """);

        try (IsolatedJob job = scene.isolate("a")) {
            assertThat(job.sh("echo agents > lib/code; cat absolute/code roundabout/code beyond"))
                    .isEqualTo("agents\nagents\nusers\n");
            assertThat(job.sh("cat env/bin/pip env/site/* node_modules/.bin/tool")
                            .lines())
                    .hasSize(4)
                    .containsOnly(job.tree() + "/lib " + sandbox.workspace() + ".old");
            assertThat(job.sh("cat notes")).isEqualTo(scene.sh("cat notes"));
            assertThat(Scene.summary(job.save())).containsExactly("M lib/code +1 -1");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void largeFilesAreClonedWhereTheFileSystemCan(boolean can) {
        scene.sh("mkdir one two; yes | head -c 300000 | tee one/big > two/big; echo 1 > small");
        StandIn cp = sandbox.standIn("cp", can ? "shift; exec /bin/cp \"$@\"" : "exit 1");

        try (IsolatedJob job = scene.isolate("a")) {
            assertThat(job.files()).isEqualTo(scene.files());
        }
        assertThat(cp.calls())
                .hasSizeBetween(can ? 2 : 1, 2)
                .allSatisfy(call ->
                        assertThat(call.arguments()).hasSize(5).anyMatch(flag -> flag.matches("--reflink=always|-c")));
    }

    @Test
    void aCopyThatWouldNotFitIsRefusedBeforeAnythingIsCopied() throws IOException {
        try (RandomAccessFile sparse =
                new RandomAccessFile(sandbox.workspace().resolve("disk.img").toFile(), "rw")) {
            sparse.setLength(sandbox.root().toFile().getUsableSpace());
        }

        try (IsolatedJob job = new IsolatedJob(scene, sandbox.workspace())) {
            assertThatThrownBy(() -> job.fill("a"))
                    .isInstanceOf(Refusal.class)
                    .hasMessageContainingAll("it needs", "is free", "turn isolate off");
            assertThat(job.tree()).doesNotExist();
        }
    }

    @Test
    void aFolderWhoseChangesCouldNotLandOrThatHoldsTheCopiesIsRefusedByName() {
        scene.sh("mkdir out; echo out > .gitignore; commit");

        assertThatThrownBy(() -> new IsolatedJob(scene, sandbox.home()))
                .hasMessageContaining("where the copies are kept");
        assertThatThrownBy(() -> new IsolatedJob(scene, sandbox.workspace().resolve("out")))
                .hasMessageContaining("git ignores");
    }

    @Test
    void aCopyIsPrunedWhenIdleOrOrphanedButNotInUseAndItsResultStays() throws IOException {
        scene.sh("mkdir ../other; echo 1 | tee a > ../other/a");
        Copies copies = scene.workspaces().copies();
        new IsolatedJob(scene, sandbox.root().resolve("other")).fill("other").close();
        try (IsolatedJob job = scene.isolate(Scene.JOB)) {
            job.sh("echo 2 > a; mkdir locked; touch locked/in; chmod 500 locked");
            copies.prune(Instant.MIN);
            assertThat(copies.use()).hasSize(2).allMatch(use -> use.copies() == 1 && use.bytes() > 0);
            scene.sh("rm -r ../other");
            copies.prune(Instant.MIN);
            assertThat(copies.use()).extracting(CopyUse::workspace).containsExactly(sandbox.workspace());
            copies.prune(Instant.MAX);
            assertThat(job.tree()).exists();
        }

        copies.prune(Instant.MAX);
        scene.workspaces().prune(Instant.EPOCH, Set.of());

        assertThat(sandbox.state().resolve("copies")).isEmptyDirectory();
        scene.land();
        assertThat(scene.sh("cat a")).isEqualTo("2\n");
    }

    @Test
    void aCopyBesideTheWorkspaceIsItsOwnersAloneAndIsReusedAndPruned() throws IOException {
        sandbox.set("HOME", Files.createDirectory(sandbox.root().resolve("Ann Lee")));
        scene.sh("echo 1 > a; commit");
        Path folder = folderOfNextCopy("a");

        assertThat(folder).hasParent(sandbox.root()).isEqualTo(folderOfNextCopy("b"));
        assertThat(Files.getPosixFilePermissions(folder)).isEqualTo(PosixFilePermissions.fromString("rwx------"));
        scene.workspaces().copies().prune(Instant.MAX);
        assertThat(folder).doesNotExist();
    }

    @Test
    void aLinkInPlaceOfTheFolderBesideTheWorkspaceIsNeitherFilledNorEmptied() throws IOException {
        sandbox.set("HOME", Files.createDirectory(sandbox.root().resolve("Ann Lee")));
        scene.sh("echo key > .env");
        Path folder = folderOfNextCopy("a");
        Path others = sandbox.write("../others/theirs", "theirs");
        PrivateFiles.deleteTree(folder);
        Files.createSymbolicLink(folder, others.getParent());

        assertThat(folderOfNextCopy("b")).isNotEqualTo(folder);
        scene.workspaces().copies().prune(Instant.MAX);
        assertThat(PrivateFiles.list(others.getParent()))
                .extracting(Path::getFileName)
                .containsExactly(others.getFileName());
    }

    @Test
    void workLeftInACopyAtAPathThatNeedsQuotingIsStoredBeforeThatCopyIsReplaced() throws IOException {
        scene.sh("echo 1 > a; commit");
        try (IsolatedJob job = scene.isolate(Scene.JOB)) {
            job.sh("echo 2 > a");
        }
        // Earlier releases kept every copy in the state directory, whatever its path.
        Path home = Files.move(sandbox.home(), sandbox.root().resolve("Ann Lee"));
        sandbox.set("HOME", home);

        assertThat(folderOfNextCopy("b")).hasParent(sandbox.root());
        assertThat(PrivateFiles.list(home.resolve(".agent-bridge/copies")))
                .singleElement()
                .asString()
                .endsWith(".books");
        scene.land();
        assertThat(scene.sh("cat a")).isEqualTo("2\n");
    }

    private Path folderOfNextCopy(String jobId) {
        try (IsolatedJob job = scene.isolate(jobId)) {
            job.save();
            return job.tree().getParent();
        }
    }
}
