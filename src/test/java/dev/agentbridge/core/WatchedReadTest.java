package dev.agentbridge.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.cli.Commands;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import dev.agentbridge.workspace.Scene;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Cursor's read-only mode is not enforced, so what changes during its steps is reported and can be undone. */
class WatchedReadTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void whatItsStepsChangeCanBeUndone() throws InterruptedException {
        scene.sh("echo mine | tee a > b");

        Outcome job = new ShellAgents(sandbox).read(agent -> {
            agent.command("rm a");
            agent.edit("b");
        });

        assertThat(Receipt.of(job)).contains("plan mode", "deleted a", "modified b", "was read-only");
        assertThat(Commands.run(sandbox, "jobs", job.jobId(), "--diff").stdout())
                .contains("+edited");
        assertThat(Commands.run(sandbox, "undo").exitCode()).isZero();
        assertThat(scene.sh("cat a b")).isEqualTo("mine\nmine\n");
    }

    @Test
    void aCleanRunSaysNothingOfTheUsersEditAndHidesNoWrite() throws InterruptedException {
        ShellAgents agents = new ShellAgents(sandbox);
        Outcome write = agents.write(agent -> agent.edit("a"));

        Outcome read = agents.read(agent -> {
            agent.command("true");
            Instant later = Instant.now().plusMillis(30);
            Waits.until("the file clock has ticked", () -> Instant.now().isAfter(later));
            sandbox.write("mine", "saved between two steps");
        });

        assertThat(read.changes()).isNull();
        assertThat(Commands.run(sandbox, "undo", read.jobId()).stderr()).contains("plan mode");
        assertThat(Commands.run(sandbox, "undo").stdout()).contains(write.jobId());
    }

    @Test
    void itWaitsForNoWriterAndIsNotBlamedForOnesEdits() throws InterruptedException {
        ShellAgents agents = new ShellAgents(sandbox);
        CompletableFuture<Void> reading = new CompletableFuture<>();
        CompletableFuture<Void> edited = new CompletableFuture<>();
        CompletableFuture<Void> done = new CompletableFuture<>();
        Job writer = agents.start(Access.FULL, agent -> {
            reading.join();
            agent.edit("writers");
            edited.complete(null);
            done.join();
        });

        Outcome read = agents.read(agent -> agent.command(() -> {
            reading.complete(null);
            edited.join();
            sandbox.write("readers", "text");
        }));
        done.complete(null);

        assertThat(read.changedPaths()).containsExactly("readers");
        assertThat(writer.await().changedPaths()).containsExactly("writers");
    }

    @Test
    void norForAWriteOrAnUndoThatEndedDuringItsStep() throws InterruptedException {
        scene.sh("echo mine > a");
        ShellAgents agents = new ShellAgents(sandbox);
        Outcome earlier = agents.write(agent -> {
            agent.edit("a");
            agent.edit("added");
        });

        Outcome read = agents.read(agent -> agent.command(() -> {
            Commands.run(sandbox, "undo", earlier.jobId());
            Job writer = agents.start(Access.FULL, other -> other.command("echo new > b"));
            Waits.until("the write has ended", () -> writer.current().status().hasEnded());
        }));

        assertThat(scene.sh("cat *")).isEqualTo("mine\nnew\n");
        assertThat(read.changes()).isNull();
    }

    @Test
    void aFailedSnapshotRefusesNoReadAndIsMentionedOnlyAfterAStepThatMayWrite() throws InterruptedException {
        sandbox.write(sandbox.state().resolve("snapshots"), "a file where the folder should be");
        ShellAgents agents = new ShellAgents(sandbox);

        assertThat(Receipt.of(agents.read(agent -> {}))).contains("status: ok").doesNotContain("changes");
        assertThat(Receipt.of(agents.read(agent -> agent.command("true")))).contains("status: ok", "no undo");
    }
}
