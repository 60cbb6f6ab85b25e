package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Sandbox;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a copy takes on the disk, and what it keeps of the user's untracked files from one job to the next. */
class CopyDiskTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void theCountIncludesUntrackedFilesInGitLaterSnapshotsAndWhatTheAgentBuilt() {
        scene.sh("echo out > .gitignore; commit");
        scene.hold("true");
        scene.sh("head -c 1000000 /dev/urandom > untracked");

        scene.hold("mkdir out; head -c 1000000 /dev/urandom > out/built");

        assertThat(scene.workspaces().copies().use().get(0).bytes()).isBetween(4_000_000L, 4_500_000L);
    }

    @Test
    void anUntrackedFileIsCompressedOnceAndLeavesGitWhenItIsWithheldOrDamaged() {
        scene.sh("commit; echo 1 > same; echo 2 > later.key; echo 3 > damaged");
        String objects = "object() { echo .git/objects/$(git hash-object $1 | sed 's,..,&/,'); }\n";
        try (IsolatedJob first = scene.isolate("a")) {
            first.sh(objects + "chmod u+w $(object damaged); echo junk > $(object damaged)");
            first.save();
        }
        // An object that git wrote again would have this other compression level in its header.
        scene.sh("git config --global core.looseCompression 9");

        try (IsolatedJob second = new IsolatedJob(scene, sandbox.workspace())) {
            second.copy.keepOutOfGit(file -> file.toString().endsWith(".key"));
            second.fill("b");

            String headers = second.sh(objects + """
                git fsck; test ! -e $(object later.key)
                for file in same damaged; do od -An -tx1 -N2 $(object $file); done
                """);
            assertThat(headers).isEqualToIgnoringWhitespace("78 01 78 da");
        }
    }
}
