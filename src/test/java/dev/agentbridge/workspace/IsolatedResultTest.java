package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.workspace.copy.IsolatedResult;
import dev.agentbridge.workspace.copy.Unmerged;
import dev.agentbridge.workspace.copy.WorkInCopy;
import dev.agentbridge.workspace.history.WriteFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The states of a result and the moves between them. {@link LandingTest} covers how its files are merged. */
class IsolatedResultTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            HELD          | land    | APPLIED            | MADE
            HELD          | discard | DISCARDED          | DISCARDED
            HELD          | undo    | has not landed     | HELD
            HELD          | redo    | has not landed     | HELD
            PARTLY_LANDED | land    | APPLIED            | MADE
            PARTLY_LANDED | discard | Undo it first      | PARTLY_LANDED
            PARTLY_LANDED | undo    | UNDONE             | HELD
            PARTLY_LANDED | redo    | Apply or discard   | PARTLY_LANDED
            MADE          | land    | landed already     | MADE
            MADE          | discard | landed already     | MADE
            MADE          | undo    | UNDONE             | UNDONE
            UNDONE        | land    | Redo puts it back  | UNDONE
            UNDONE        | redo    | REDONE             | MADE
            DISCARDED     | land    | has been discarded | DISCARDED
            DISCARDED     | undo    | has not landed     | DISCARDED
            UNKNOWN       | land    | later release      | UNKNOWN
            UNKNOWN       | discard | later release      | UNKNOWN
            UNKNOWN       | undo    | later release      | UNKNOWN
            """)
    void eachMoveFromEachState(Changes.Standing from, String move, String answer, Changes.Standing to)
            throws IOException {
        bringTo(from);
        Map<String, String> before = scene.files();

        assertThat(make(move)).contains(answer);

        assertThat(scene.result().standing()).isEqualTo(to);
        if (to == from) {
            assertThat(scene.files()).isEqualTo(before);
        } else {
            assertThat(scene.sh("ls")).isEqualTo(to == Changes.Standing.MADE ? "a\nb\n" : "");
        }
    }

    @Test
    void whatAKilledJobLeftInItsCopyIsStoredBeforeAnyoneUsesItOrTheCopy() {
        for (boolean copyIsUsedAgain : List.of(false, true)) {
            String name = "unsaved-" + copyIsUsedAgain;
            try (IsolatedJob job = scene.isolate(name)) {
                job.sh("echo work > " + name);
            }
            if (copyIsUsedAgain) {
                scene.isolate("next").close();
            }

            Scene.land(scene.workspaces().copies().resultOf(name));

            assertThat(sandbox.workspace().resolve(name)).hasContent("work");
        }
    }

    @Test
    void aResultWithoutFilesLeavesNothingToDecide() throws IOException {
        try (IsolatedJob job = new IsolatedJob(scene, sandbox.workspace())) {
            job.copy.begin(Scene.JOB, null, false, new Cancellation()).finish();
        }

        assertThat(scene.result().standing()).isEqualTo(Changes.Standing.MADE);
    }

    @Test
    void anEarlierResultIsDiscardedWhenALaterOneThatIncludesItLands() {
        scene.hold("echo 1 > first");
        try (IsolatedJob job = new IsolatedJob(scene, sandbox.workspace())) {
            WorkInCopy later = job.copy.begin("later", Scene.JOB, false, new Cancellation());
            job.sh("mv first renamed");
            IsolatedResult result = later.forLanding();
            assertThat(scene.result().standing()).isEqualTo(Changes.Standing.HELD);

            Scene.land(result);
        }

        assertThat(scene.result().standing()).isEqualTo(Changes.Standing.DISCARDED);
        assertThat(scene.sh("ls")).isEqualTo("renamed\n");
    }

    @Test
    void afterAConflictTheNextAttemptStartsFromTheWorkspaceWithWhatMerges() {
        scene.sh("echo 0 > both");
        try (IsolatedJob job = new IsolatedJob(scene, sandbox.workspace())) {
            WorkInCopy work = job.copy.begin(Scene.JOB, null, false, new Cancellation());
            job.sh("echo agent | tee both > own");
            scene.sh("echo user > both");
            assertThat(Scene.land(work.forLanding()).status()).isEqualTo(Status.CONFLICT);

            Unmerged rest = work.beforeAttempt(new Cancellation()).orElseThrow();

            assertThat(rest.paths()).containsExactly("both");
            assertThat(job.sh("cat both own")).isEqualTo("user\nagent\n");
        }
    }

    @Test
    void aPrunedResultIsRefusedByName() {
        scene.hold("echo 1 > a");
        scene.workspaces().prune(Instant.MAX, Set.of());

        assertThatThrownBy(scene::result).hasMessageContaining("has been pruned");
    }

    private void bringTo(Changes.Standing standing) throws IOException {
        scene.hold("echo 1 | tee a > b");
        switch (standing) {
            case PARTLY_LANDED -> scene.killsLandingAfter(1);
            case MADE -> scene.land();
            case UNDONE -> {
                scene.land();
                scene.undo();
            }
            case DISCARDED -> scene.result().discard();
            case UNKNOWN -> {
                Path record = WriteFolder.find(Scene.JOB, sandbox.state())
                        .orElseThrow()
                        .directory()
                        .resolve("run.json");
                Files.writeString(record, Files.readString(record).replace("HELD", "LATER"));
            }
            default -> {}
        }
        assertThat(scene.result().standing()).isEqualTo(standing);
    }

    private String make(String move) {
        try {
            WorkspaceReport report = switch (move) {
                case "land" -> scene.land();
                case "discard" -> scene.result().discard();
                case "undo" -> scene.undo();
                default -> scene.redo();
            };
            return report.result() + " " + Scene.text(report);
        } catch (Refusal refusal) {
            return refusal.getMessage();
        }
    }
}
