package dev.agentbridge.workspace;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.workspace.copy.WorkInCopy;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What git holds in a copy, and what doesn't land, is in a patch that the receipt names. */
class SideWorkTest {
    private static final String WORK = "work() { echo \"text of $1\" > $1; git add $1; git commit -qm $1; }\n";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void everyKindOfSideWorkComesBackWithGitAm() {
        scene.sh("echo vendor > .gitignore; commit; mkdir lib; (cd lib; echo users > u; commit); echo mine > notes");

        Changes changes = scene.hold(WORK + """
            git checkout -qb side; work branched; printf '\\0\\377\\r\\n' > binary; commit; git checkout -q main
            for name in older newer; do echo "text of $name" > $name; git stash -qu; done
            echo 'text of staged' > staged; git add staged; echo more >> staged; git stash -q
            git checkout -q --detach; work tagged; git tag v1; git checkout -q main
            git checkout -q --detach; work detached; git checkout -q main
            work undone; git reset -q --hard HEAD~1
            git worktree add -q --detach ../beside; (cd ../beside; work linked; echo 'text of loose' > loose)
            work landed
            (cd lib; git checkout -qb side; work nested; git checkout -q main)
            git clone -q lib vendor/clone; (cd vendor/clone; work cloned)
            git init -q -b main made; (cd made; commit; git checkout -qb side; work created; git checkout -q main)
            """);
        scene.land();

        assertThat(patchIn(changes)).content(ISO_8859_1).contains("refs/heads/side");
        assertThat(patchIn(changes)).content(ISO_8859_1).doesNotContain("+users", "+mine", "text of landed");
        scene.sh("mkdir ../empty; cd ../empty; commit; git am -q " + StandIn.quote(patchIn(changes)));
        assertThat(scene.sh("cd ../empty; git grep -l 'text of'").lines())
                .containsExactlyInAnyOrder(
                        "branched",
                        "older",
                        "newer",
                        "staged",
                        "tagged",
                        "detached",
                        "undone",
                        "linked",
                        "loose",
                        "lib/nested",
                        "vendor/clone/cloned",
                        "made/created");
        assertThat(sandbox.root().resolve("empty/binary")).hasBinaryContent(new byte[] {0, -1, '\r', '\n'});
    }

    @Test
    void sideWorkOutlivesARetryAndIsSavedOnce() {
        scene.sh("echo 0 > both; commit");
        try (IsolatedJob job = new IsolatedJob(scene, sandbox.workspace())) {
            WorkInCopy work = job.copy.begin(Scene.JOB, null, false, new Cancellation());
            job.sh(WORK + "git checkout -qb side; work first; git checkout -q main; echo agent > both");
            scene.sh("echo user > both");
            work.beforeCheck();
            assertThat(Scene.land(work.forLanding()).status()).isEqualTo(Status.CONFLICT);

            work.beforeAttempt(new Cancellation());
            assertThat(patchIn(work.changes())).content().containsOnlyOnce("+text of first");

            work.beforeAttempt(new Cancellation());
            job.sh(WORK + "git checkout -qb side; work second; git checkout -q main");
            assertThat(patchIn(work.changes()))
                    .content()
                    .containsOnlyOnce("+text of first")
                    .containsOnlyOnce("+text of second");
        }
    }

    @Test
    void aJobThatContinuesAnotherTakesOverItsSideWork() {
        scene.sh("commit");
        scene.hold(WORK + "git checkout -qb side; work first; git checkout -q main; echo 1 > a");

        try (IsolatedJob job = new IsolatedJob(scene, sandbox.workspace())) {
            Changes later = job.copy
                    .begin("later", Scene.JOB, false, new Cancellation())
                    .changes();

            assertThat(patchIn(later)).content().containsOnlyOnce("+text of first");
        }
    }

    @Test
    void aBranchThatIsMergedAfterASaveIsNoLongerSideWork() {
        scene.sh("commit");
        try (IsolatedJob job = scene.isolate(Scene.JOB)) {
            job.sh(WORK + "git checkout -qb side; work a; git checkout -q main");
            Path patch = patchIn(job.save());

            job.sh("git merge -q side");

            assertThat(job.save().notes()).isEmpty();
            assertThat(patch).doesNotExist();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo agents > a; git stash -qa",
                "rm -rf .git; commit; git checkout -qb side; echo agents > a; git add -fA; commit; git checkout -q --orphan x"
            })
    void withheldAndIgnoredContentStaysOutOfThePatch(String agent) {
        scene.sh("""
            printf '.env\\ndeps\\n' > .gitignore; commit; mkdir deps
            echo hidden | tee .env deps/x 'a"b.key' > 'new one.key'
            """);
        try (IsolatedJob job = new IsolatedJob(scene, sandbox.workspace())) {
            job.copy.keepOutOfGit(file -> file.toString().endsWith(".key"));
            job.fill(Scene.JOB).sh(agent);

            Changes changes = job.save();

            assertThat(patchIn(changes)).content().contains("+agents").doesNotContain("hidden");
            assertThat(changes.notes()).anyMatch(note -> note.contains("leaves out") && note.contains(".env"));
        }
    }

    private static Path patchIn(Changes changes) {
        List<String> notes = changes.notes().stream()
                .filter(note -> note.endsWith(".patch."))
                .toList();
        assertThat(notes).as("%s", changes.notes()).hasSize(1);
        return Path.of(notes.get(0).replaceAll(".* are in |\\.$", ""));
    }
}
