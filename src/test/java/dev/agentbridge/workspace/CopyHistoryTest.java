package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A copy has the user's history, and shares no file with it. */
class CopyHistoryTest {
    private static final String APPEND_TO_EVERY_FILE =
            "chmod -R u+w .; find . -type f -exec sh -c 'for file; do echo junk >> \"$file\"; done' sh {} +";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void anAgentThatDamagesEveryFileInItsCopyHarmsNoRepositoryOfTheUsers() {
        scene.sh("""
            mkdir ../far ../library; (cd ../far; echo 1 > a; commit; git gc -q); (cd ../library; echo 1 > b; commit)
            git clone -q --shared ../far ../near; git clone -q --shared ../near .; echo 2 > a; commit; git gc -q
            git -c protocol.file.allow=always submodule -q add ../library sub
            mkdir -p nested .git/lfs/objects/ab/cd; echo large > .git/lfs/objects/ab/cd/abcd
            (cd nested; echo 1 > c; commit); commit 2>/dev/null; mv ../far ../near ../library ~/
            echo ~/near/.git/objects > .git/objects/info/alternates
            echo ../../../far/.git/objects > ~/near/.git/objects/info/alternates
            """);
        Map<String, String> workspace = Scene.describe(sandbox.workspace());
        Map<String, String> lender = Scene.describe(sandbox.home().resolve("far"));

        try (IsolatedJob job = scene.isolate("a")) {
            job.sh("for top in . sub nested; do git -C $top fsck; done; test -f .git/lfs/objects/ab/cd/abcd");
            String shared = job.sh("find . -type f '(' -links +1 -o -name alternates ')'");
            job.sh(APPEND_TO_EVERY_FILE);

            assertThat(Scene.describe(sandbox.workspace())).isEqualTo(workspace);
            assertThat(Scene.describe(sandbox.home().resolve("far"))).isEqualTo(lender);
            assertThat(shared).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cd .git; " + APPEND_TO_EVERY_FILE,
                "cd .git/objects/pack; chmod u+w *; cp -p *.pack ~/was; printf junk | dd of=$(ls *.pack) bs=1 seek=20 conv=notrunc; touch -r ~/was *.pack",
                "rm -rf .git/objects; ln -s $USERS/.git/objects .git/objects",
                "rm -rf .git; ln -s $USERS/.git .git",
                "rm -rf .git; echo gitdir: $USERS/.git > .git",
                "echo $USERS/.git/objects > alternates; mkdir -p .git/objects/info; mv alternates .git/objects/info",
                // Earlier releases made their copies this way.
                "rm -rf .git/objects; cp -al $USERS/.git/objects .git/objects"
            })
    void theNextJobGetsASoundHistoryOfItsOwnWhateverTheLastOneLeft(String damage) {
        scene.sh("seq 1000 > a; commit; git gc -q; echo 2 > b; commit");
        Map<String, String> workspace = Scene.describe(sandbox.workspace());
        scene.hold("USERS=" + StandIn.quote(sandbox.workspace()) + "\n" + damage);

        try (IsolatedJob next = scene.isolate("b")) {
            assertThat(next.sh("git fsck; find .git -type l -o -type f '(' -links +1 -o -name alternates ')'"))
                    .isEmpty();
        }
        assertThat(Scene.describe(sandbox.workspace())).isEqualTo(workspace);
    }

    @Test
    void aReusedCopyKeepsItsPacksAndGetsOnlyWhatIsNew() throws IOException {
        scene.sh("echo 1 > a; commit; git gc -q; git rm -q --cached a");
        String pack = scene.sh("ls .git/objects/pack/*.pack").strip();
        Stat first;
        try (IsolatedJob job = scene.isolate("a")) {
            first = Stat.of(job.tree().resolve(pack));
            job.save();
        }
        // Git touches a pack whenever it is asked to store an object that the pack has already.
        scene.sh("touch .git/objects/pack/*; echo 2 > a; commit");

        try (IsolatedJob job = scene.isolate("b")) {
            assertThat(Stat.of(job.tree().resolve(pack))).isEqualTo(first);
            assertThat(job.sh("git fsck; git show HEAD:a")).isEqualTo("2\n");
        }
    }

    @Test
    void aPackIsClonedWhereTheFileSystemCan() {
        scene.sh("head -c 300000 /dev/urandom > big; commit; git gc -q; rm big");
        StandIn cp = sandbox.standIn("cp", "shift; exec /bin/cp \"$@\"");

        try (IsolatedJob job = scene.isolate("a")) {
            job.sh("git fsck");
        }

        assertThat(cp.calls())
                .singleElement()
                .satisfies(call -> assertThat(call.arguments()).anyMatch(argument -> argument.endsWith(".pack")));
    }

    @Test
    void theHistoryCountsTowardsTheDiskThatACopyTakes() {
        scene.sh("mkdir nested; commit; cd nested; head -c 3000000 /dev/urandom > big; commit; rm big; commit");

        scene.hold("true");

        assertThat(scene.workspaces().copies().use().get(0).bytes()).isBetween(3_000_000L, 4_000_000L);
    }

    @Test
    void aHistoryThatWouldNotFitIsRefusedBeforeAnythingIsCopied() throws IOException {
        scene.sh("commit");
        Path large = Files.createDirectories(sandbox.workspace().resolve(".git/lfs/objects"))
                .resolve("large");
        try (RandomAccessFile sparse = new RandomAccessFile(large.toFile(), "rw")) {
            sparse.setLength(sandbox.root().toFile().getUsableSpace());
        }

        try (IsolatedJob job = new IsolatedJob(scene, sandbox.workspace())) {
            assertThatThrownBy(() -> job.fill("a")).hasMessageContainingAll("it needs", "is free");
            assertThat(job.tree()).doesNotExist();
        }
    }
}
