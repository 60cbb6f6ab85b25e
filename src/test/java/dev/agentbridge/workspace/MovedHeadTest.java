package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Changes;
import dev.agentbridge.testing.Sandbox;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A change that only comes from moving HEAD to another history must not land as the agent's edit. */
class MovedHeadTest {
    private static final String ON_FEATURE = """
        echo 1 > shared; commit; git branch base
        git checkout -qb other; echo 1 > other.c; commit
        git checkout -qb feature base; echo 1 > feature.c; commit
        git checkout -qb ahead; echo 1 > ahead.c; commit; git checkout -q feature
        """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        git checkout -qb fix base                       | feature.c
        git reset -q --hard HEAD~1; commit              | feature.c
        git checkout -q ahead                           | ahead.c
        git rebase -q other                             | other.c
        git switch -q --orphan empty                    | feature.c shared
        git switch -q --orphan empty; commit            | feature.c shared
        """)
    void thePathsThatAnotherHistoryChangesAreInDoubt(String agent, String paths) {
        scene.sh(ON_FEATURE);

        scene.hold(agent + "; echo new > fix.c");

        assertThat(scene.obstacleAtJobsEnd().map(Scene::paths)).contains(List.of(paths.split(" ")));
    }

    @Test
    void branchingCommittingAndAmendingLeaveNoDoubtAndNoNote() {
        scene.sh(ON_FEATURE + "echo mine > notes");

        Changes changes = scene.hold("""
            git checkout -q base; git checkout -qb fix feature
            echo 2 | tee feature.c > notes; git stash -q; git stash pop -q; git commit -qa --amend -m Amended
            echo 3 > notes; commit; echo 4 > notes; git commit -qa --amend -m Again
            """);

        assertThat(scene.obstacleAtJobsEnd()).isEmpty();
        assertThat(changes.notes()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"git merge -q --no-edit other", "git pull -q --ff-only . ahead"})
    void aMergeLandsWithANoteThatGitWillNotKnowOfIt(String agent) {
        scene.sh(ON_FEATURE);

        Changes changes = scene.hold(agent);

        assertThat(scene.obstacleAtJobsEnd()).isEmpty();
        assertThat(changes.notes()).singleElement().asString().contains("merged another branch");
    }

    @Test
    void aNestedRepositoryOnADetachedCommitIsWatchedToo() {
        scene.sh("commit; mkdir lib; cd lib; commit; git checkout -q --detach; echo 1 > a; commit");

        scene.hold("git -C lib checkout -q main");

        assertThat(scene.obstacleAtJobsEnd().map(Scene::paths)).contains(List.of("lib/a"));
    }
}
