package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Cancellation;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.workspace.copy.WorkInCopy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Build tools compare file times, so a source that a fill changes must be newer than what was built from the old one. */
class StaleBuildTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @ParameterizedTest
    @ValueSource(strings = {"out", "unrelated", "out\\nlib"})
    void aSourceThatChangedDuringTheJobIsNewerThanWhatTheJobBuilt(String ignored) {
        scene.sh("printf '" + ignored + "\\n' > .gitignore; echo foo | tee lib > main; commit");
        try (IsolatedJob job = new IsolatedJob(scene, sandbox.workspace())) {
            WorkInCopy work = job.copy.begin(Scene.JOB, null, false, new Cancellation());
            scene.sh("echo bar > lib");
            job.sh("echo call >> main; cat lib main > out");

            job.fillForCheck(work.forLanding());

            assertThat(job.sh("find lib -newer out")).isEqualTo("lib\n");
        }
    }

    @Test
    void outputThatIsPartOfAHeldResultIsOlderThanASourceThatChangedSince() {
        scene.sh("echo foo > lib; commit");
        scene.hold("cat lib > out");
        scene.sh("echo bar > lib");

        try (IsolatedJob apply = new IsolatedJob(scene, sandbox.workspace())) {
            apply.fillForCheck(scene.result());

            assertThat(apply.sh("find lib -newer out")).isEqualTo("lib\n");
        }
    }

    @Test
    void theNextJobsSourcesAreNewerThanABuildOutsideTheCopyAndOtherTimesStay() {
        scene.sh("""
            echo '*.o' > .gitignore; echo 1 | tee edited fresh fresh.o stale > stale.o; commit
            touch -t 202001010000 edited fresh stale.o; touch -t 202101010000 fresh.o stale
            """);
        scene.waitUntilSettled("stale");
        scene.hold("echo 2 | tee edited stale.o > ../cache");

        try (IsolatedJob next = scene.isolate("next")) {
            assertThat(next.sh("find edited -newer ../cache; find fresh.o -newer fresh; find stale -newer stale.o"))
                    .isEqualTo("edited\nfresh.o\nstale\n");
        }
    }

    @Test
    void generatedTextThatAnEarlierJobRebuiltIsStillOutOfDateForTheNext() {
        scene.sh("echo 1 | tee Makefile source > generated; commit; touch -t 202001010000 generated");
        scene.waitUntilSettled("generated");
        scene.hold("echo 2 > generated");

        try (IsolatedJob next = scene.isolate("next")) {
            assertThat(next.sh("find source -newer generated")).isEqualTo("source\n");
        }
    }

    @Test
    void theUsersOwnBuildIsOlderThanTheJobsEdits() {
        scene.sh("echo '*.o' > .gitignore; echo 1 > agents; commit");
        try (IsolatedJob job = new IsolatedJob(scene, sandbox.workspace())) {
            WorkInCopy work = job.copy.begin(Scene.JOB, null, false, new Cancellation());
            job.sh("echo 2 > agents");
            scene.sh("cp agents agents.o");

            job.fillForCheck(work.forLanding());

            assertThat(job.sh("find agents -newer agents.o")).isEqualTo("agents\n");
        }
    }
}
