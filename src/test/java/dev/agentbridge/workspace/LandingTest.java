package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.testing.Sandbox;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a held result meets the user's files as they are by then. */
class LandingTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        echo agent > a  | echo user > a                         | a
        echo agent >> a | mv a renamed                          | a
        rm a            | echo user >> a                        | a
        echo agent > new | echo user > new                      | new
        echo agent > .env | echo .env > .gitignore; echo key > .env | .env
        echo agent > folder/new | mv folder ../away; ln -s ../away folder | folder
        """)
    void aConflictIsNamedAndNothingLands(String agent, String user, String path) {
        scene.sh("mkdir folder; seq 9 | tee a folder/b > other; commit");
        scene.hold(agent + "; echo agent > other");
        scene.sh(user);
        Map<String, String> found = scene.files();

        WorkspaceReport landing = scene.land();

        assertThat(landing.status()).isEqualTo(Status.CONFLICT);
        assertThat(Scene.paths(landing)).contains(path).doesNotContain("other");
        assertThat(scene.files()).isEqualTo(found);
        assertThat(scene.workspaces().standing(Scene.JOB)).contains(Changes.Standing.HELD);
    }

    @Test
    void whatIsIgnoredIsNamedAndStaysBehindAndALargeFileLands() {
        scene.sh("printf '.env\\nout\\n' > .gitignore; echo key > .env; commit");

        Changes changes = scene.hold("echo other > .env; mkdir out; echo 1 > out/a; yes | head -c 11000000 > big");
        scene.land();

        assertThat(changes.notes()).anyMatch(note -> note.contains("never lands") && note.contains(".env"));
        assertThat(scene.sh("cat .env; ls; wc -c < big")).isEqualTo("key\nbig\n11000000\n");
        assertThat(scene.undo().result()).isEqualTo(WorkspaceReport.Result.UNDONE);
        assertThat(scene.sh("ls")).isEmpty();
    }

    @Test
    void undoLeavesWhatTheUserHadChangedTheSameWay() {
        scene.sh("echo 0 | tee both > agents");
        scene.hold("echo 1 | tee both > agents");
        scene.sh("echo 1 > both");

        scene.land();
        scene.undo();

        assertThat(scene.sh("cat both agents")).isEqualTo("1\n0\n");
    }

    @Test
    void aResetPastTheUsersUncommittedWorkIsInDoubtAndAnAmendIsNot() {
        scene.sh("echo 1 > a; commit; echo unsaved >> a; echo mine > notes");

        scene.hold("echo agent >> a; git commit -qa --amend -m Mine");
        assertThat(scene.obstacleAtJobsEnd()).isEmpty();

        scene.hold("git reset -q --hard HEAD~1; echo new > b");
        assertThat(scene.obstacleAtJobsEnd().map(Scene::paths)).contains(List.of("a", "notes"));
    }

    @Test
    void theCopysPathInAFileOrALinkLandsAsTheWorkspaces() {
        scene.sh("mkdir data; ln -s $PWD/data link");

        scene.hold("echo \"at $PWD/data\" > settings; mv link moved");
        scene.land();

        assertThat(scene.sh("cat settings; readlink moved; ls"))
                .isEqualTo("at %1$s/data\n%1$s/data\ndata\nmoved\nsettings\n".formatted(sandbox.workspace()));
    }

    @Test
    void commitsThatTheAgentSetAsideAreKeptAndNamed() {
        scene.sh("commit; git checkout -qb users; echo users > u; commit; git checkout -q main");
        assertThat(scene.hold("echo 1 > a; commit").notes()).isEmpty();

        Changes changes = scene.hold(
                "git checkout -qb feature; echo branched > b; commit; git checkout -q main; echo stashed > s; git stash -qu");

        assertThat(Path.of(changes.notes().get(0).replaceAll(".* are in |\\.$", "")))
                .content()
                .contains("+branched", "+stashed")
                .doesNotContain("+users");
    }

    @Test
    void aCopyThatTheAgentDeletedDeletesNothing() {
        scene.sh("echo 1 > a; commit");

        Changes changes = scene.hold("rm -rf \"$PWD\"");
        scene.land();

        assertThat(changes.recorded()).isFalse();
        assertThat(scene.sh("cat a")).isEqualTo("1\n");
    }

    @Test
    void aLandingThatIsKilledAtAnyStepCanBeTakenBack() {
        scene.sh("mkdir old; seq 9 | tee merged gone swapped > old/a; commit");
        scene.hold(
                "echo agent >> merged; rm gone swapped; mkdir swapped; echo 1 > swapped/in; mv old new; ln -s merged link");
        scene.sh("sed -i 1s/1/user/ merged");
        Map<String, String> found = scene.files();

        int steps = 0;
        while (scene.killsLandingAfter(steps)) {
            assertThat(scene.workspaces().standing(Scene.JOB)).contains(Changes.Standing.PARTLY_LANDED);
            assertThatThrownBy(() -> scene.result().discard()).hasMessageContaining("Undo it first");
            assertThat(scene.undo().status()).isEqualTo(Status.OK);
            assertThat(scene.files()).as("after %d steps", steps++).isEqualTo(found);
        }
        Map<String, String> landed = scene.files();
        scene.undo();

        assertThat(steps).isGreaterThan(5);
        assertThat(landed.get("merged")).contains("user", "agent");
        assertThat(scene.files()).isEqualTo(found);
    }

    @Test
    void aFileThatBecomesAFolderComesBackAfterALandingThatWasKilledInBetween() {
        scene.sh("commit; echo mine > a");
        scene.hold("rm a; mkdir a; echo agent > a/b");
        assertThat(scene.killsLandingAfter(1)).isTrue();
        assertThat(sandbox.workspace().resolve("a")).doesNotExist();
        scene.land();

        scene.undo();

        assertThat(sandbox.workspace().resolve("a")).hasContent("mine");
    }
}
