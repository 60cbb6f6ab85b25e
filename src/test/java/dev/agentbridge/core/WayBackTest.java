package dev.agentbridge.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.cli.Commands;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import dev.agentbridge.workspace.Scene;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** No write starts without a way back, and an undo takes back the right job and says what it can't. */
class WayBackTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void aWriteWithoutASnapshotIsRefusedBeforeItsAgentStarts() throws InterruptedException {
        blockSnapshots();
        ShellAgents agents = new ShellAgents(sandbox);

        Outcome refused = agents.write(agent -> agent.edit("a"));

        assertThat(refused.status()).isEqualTo(Status.REFUSED);
        assertThat(refused.ending().error()).contains("snapshots", "--no-undo", "without_undo");
        assertThat(refused.changes()).isNull();
        assertThat(agents.rig.started).isEmpty();

        sandbox.write(sandbox.state().resolve("config.json"), "{\"without_undo\": true}");
        assertThat(Receipt.of(agents.write(agent -> agent.edit("a")))).contains("status: ok", "no undo");
    }

    @Test
    void theFlagLetsSuchAWriteRunAndARepositoryCannot() {
        blockSnapshots();
        sandbox.cursor("echo new > a\n" + CursorStream.answers("done"));

        Finished allowed = Commands.run(sandbox, "ask", "cursor", "--write", "--no-undo", "task");
        assertThat(allowed.stderr()).contains("status: ok", "no undo");

        sandbox.write(".agent-bridge.json", "{\"without_undo\": true}");
        assertThat(Commands.run(sandbox, "ask", "cursor", "--write", "task").stderr())
                .contains("status: refused", "\"without_undo\" belongs in");
    }

    @Test
    void aDeletedLargeFileComesBack() throws InterruptedException {
        scene.sh("yes | head -c 11000000 | tee ../original > big");
        Outcome job = new ShellAgents(sandbox).write(agent -> agent.command("rm big"));

        assertThat(job.changedPaths()).containsExactly("big");
        assertThat(Commands.run(sandbox, "undo").exitCode()).isZero();
        scene.sh("cmp big ../original");
    }

    @Test
    void anUndoNamesABuildFolderInWhichTheJobRemovedSomething() throws InterruptedException {
        scene.sh("echo build > .gitignore; mkdir build; echo out > build/x; touch -d yesterday build");
        new ShellAgents(sandbox).write(agent -> agent.command("rm build/x; echo 1 > a"));

        assertThat(Commands.run(sandbox, "undo").stdout()).contains("removed in build", "not undone");
    }

    @Test
    void aWriteWhoseLastSnapshotFailedCanBeUndoneOnceTheCauseIsGone() throws InterruptedException {
        scene.sh("echo mine > a");
        // A folder in the way of new objects fails the snapshot as a full disk does.
        Outcome job = new ShellAgents(sandbox)
                .write(agent -> agent.command("echo agent > a; cd ~/.agent-bridge/snapshots/*; mkdir objects/draft"));
        scene.sh("rmdir ~/.agent-bridge/snapshots/*/objects/draft");

        assertThat(Receipt.of(job)).contains("undo " + job.jobId() + " --all").doesNotContain("no undo");
        assertThat(Commands.run(sandbox, "undo", job.jobId(), "--all").exitCode())
                .isZero();
        assertThat(sandbox.workspace().resolve("a")).hasContent("mine");
        assertThat(Commands.run(sandbox, "jobs", job.jobId()).stderr())
                .contains("undone")
                .doesNotContain("--all");
    }

    @Test
    void anUndoThatLeavesALossFailsAndNamesIt() throws InterruptedException {
        scene.sh("echo data > .gitignore; mkdir data; echo rows > data/x");
        new ShellAgents(sandbox).write(agent -> agent.command("rm -r data"));

        Finished undo = Commands.run(sandbox, "undo");

        assertThat(undo.exitCode()).isEqualTo(1);
        assertThat(undo.stderr()).contains("can't restore data");
    }

    @Test
    void filesThatNoEditNamedAreListedApartAndOnATerminalGoOnlyIfTheUserAgrees() throws InterruptedException {
        new ShellAgents(sandbox).write(agent -> {
            agent.edit("z");
            agent.command("echo mine > notes");
        });

        assertThat(Commands.run(sandbox, "undo", "--dry-run").stdout())
                .containsPattern("would remove z\n +would remove notes \\(it appeared while");

        Finished declined = Commands.run(sandbox, "\n", true, "undo");
        assertThat(declined.stderr()).contains("notes", "[y/N]");
        assertThat(declined.stdout()).contains("left notes");
        assertThat(scene.sh("ls")).isEqualTo("notes\n");

        assertThat(Commands.run(sandbox, "y\n", true, "undo").exitCode()).isZero();
        assertThat(sandbox.workspace()).isEmptyDirectory();
    }

    @Test
    void afterTheClockWentBackTheLastWriteIsStillTheLast() throws InterruptedException {
        ShellAgents agents = new ShellAgents(sandbox);
        Outcome older = agents.write(agent -> agent.edit("a"));
        agents.rig.now = agents.rig.now.minus(Duration.ofHours(1));
        Outcome newer = agents.write(agent -> agent.edit("b"));

        assertThat(Commands.run(sandbox, "undo").stdout()).contains(newer.jobId());
        assertThat(Commands.run(sandbox, "jobs", "last").stderr()).contains(newer.jobId());

        // The first undo now seems to lie in the future, as it does once the clock has gone back again.
        scene.sh("touch -t 203501010000 $(grep -l " + newer.jobId() + " ~/.agent-bridge/snapshots/*/runs/*/run.json)");
        Commands.run(sandbox, "undo", older.jobId());
        assertThat(Commands.run(sandbox, "redo").stdout()).contains(older.jobId());
    }

    private void blockSnapshots() {
        sandbox.write(sandbox.state().resolve("snapshots"), "a file where the folder should be");
    }
}
