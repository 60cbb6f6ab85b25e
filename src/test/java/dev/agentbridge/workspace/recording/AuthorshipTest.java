package dev.agentbridge.workspace.recording;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Footprint;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import dev.agentbridge.workspace.Scene;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.ObjectStore;
import dev.agentbridge.workspace.tree.Scope;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.tree.Stat;
import dev.agentbridge.workspace.tree.TreeScan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Which changes are the agent's and which the user's. Every time here is read from the file system's own clock. */
class AuthorshipTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);
    private Footprint footprint = new Footprint(true, Set.of(), List.of());
    private Authorship authorship;
    private Snapshot first;

    @Test
    void aFileThatACommandChangedStaysTheAgentsWhenTheUserSavesItLater() throws IOException {
        begin("echo 0 | tee both users > gone");
        command("echo 1 > both; rm gone");
        user("echo 2 | tee both users > new");

        assertThat(others()).containsExactly("new", "users");
    }

    @Test
    void aDeletionOrAMoveIsTheUsersBeforeACommandAndAfterIt() throws IOException {
        begin("mkdir early late folder; echo 0 | tee early/a late/a folder/a > agents");
        user("rm early/a");
        command("rm agents");
        user("rm late/a; mv folder moved");

        assertThat(others()).containsExactly("early/a", "folder", "folder/a", "late/a", "moved", "moved/a");
    }

    @Test
    void aDeletionThatNoLookCanDateIsTheAgents() throws IOException {
        begin("echo 0 | tee a > b");
        user("rm a");
        command("rm b");

        assertThat(others()).isEmpty();
    }

    @Test
    void aStepNamesAFileThroughALinkAndAFolderWithAllInIt() throws IOException {
        begin("mkdir d; echo 0 | tee target d/a > users; ln -s target link; ln -s workspace ../alias");
        footprint = new Footprint(true, Set.of("link", sandbox.root() + "/alias/d"), List.of());
        user("echo 1 | tee link > users; rm -r d");

        assertThat(others()).containsExactly("users");
    }

    private void begin(String setUp) throws IOException {
        scene.sh(setUp);
        Instant began = nextFileTime();
        first = snapshot();
        authorship = new Authorship(sandbox.workspace(), first, began);
    }

    private void user(String script) throws IOException {
        nextFileTime();
        scene.sh(script);
    }

    private void command(String script) throws IOException {
        Instant from = nextFileTime();
        scene.sh(script);
        footprint = footprint.plus(new Footprint.Period(from, fileTime().to()));
        Instant look = nextFileTime();
        authorship.saw(scan(first).differing(), look);
    }

    /** Waits until a new change can't be mistaken for an earlier one, and returns the file system's time. */
    private Instant nextFileTime() throws IOException {
        Instant earlier = fileTime().to().plus(Authorship.TICK);
        Waits.until(
                "the file system's clock has moved on", () -> fileTime().from().isAfter(earlier));
        return fileTime().from();
    }

    /** Reads the clock that dates files. It lags behind ours by an amount that depends on the machine and its load. */
    private Footprint.Period fileTime() throws IOException {
        Path probe = Files.writeString(sandbox.home().resolve("clock"), "tick");
        return Objects.requireNonNull(Stat.of(probe)).lastChange();
    }

    private List<String> others() throws IOException {
        return authorship
                .others(Delta.between(first, snapshot()), footprint, sandbox.workspace(), Instant.now())
                .stream()
                .map(BytePath::text)
                .toList();
    }

    private Snapshot snapshot() throws IOException {
        return scan(Snapshot.EMPTY).into(new ObjectStore(sandbox.temp()));
    }

    private TreeScan scan(Snapshot known) {
        return new TreeScan(sandbox.workspace(), (name, stat) -> Scope.Decision.COVER, known, SnapshotLimits.STANDARD);
    }

    @Test
    void anEditedFileStaysTheAgentsWhenACommandMovesItsFolder() throws IOException {
        begin("mkdir app; echo 0 > app/a");
        footprint = new Footprint(true, Set.of("app/a", "app/new"), List.of());
        user("echo 1 | tee app/a > app/new");
        command("mv app lib");
        user("echo mine > lib/mine");

        assertThat(others()).containsExactly("lib/mine");
    }
}
