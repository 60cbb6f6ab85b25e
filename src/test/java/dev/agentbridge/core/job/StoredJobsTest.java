package dev.agentbridge.core.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.Rig;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A job reads as it is stored, from whichever server and whenever it is read. */
class StoredJobsTest {
    private static final String ANSWER = "I renamed it. The changes are kept. Nothing else.";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private volatile boolean mayFinish = true;

    @Test
    void aHeldJobThatAnotherServerFollowsToItsEndReadsAsHeld() throws InterruptedException {
        mayFinish = false;
        Job running = server().submit(Rig.request("a").access(Access.FULL).isolation(Isolation.HOLD));
        Job followed = server().bridge.job(running.id());
        assertThat(followed.current().status()).isEqualTo(Status.RUNNING);

        mayFinish = true;

        assertThat(followed.await().standing()).isEqualTo(Changes.Standing.HELD);
    }

    @Test
    void aFailedCheckInACopyLeavesTheAnswerAsItWas() throws InterruptedException {
        Outcome job = server().submit(Rig.request("a")
                        .access(Access.FULL)
                        .isolation(Isolation.LAND)
                        .verify("false"))
                .await();

        assertThat(job.ending().answer()).isEqualTo(ANSWER);
        assertThat(job.ending().error()).isEqualTo("The agent finished, but the verify command exited with 1.");
    }

    @Test
    void whatBecameOfAResultIsStillKnownOnceTheSnapshotsAreDeleted() throws Exception {
        String applied = hold();
        String discarded = hold();
        String forgotten = hold();
        Bridge bridge = server().bridge;
        server().apply(applied, ApplyRequest.WHOLE);
        bridge.heldResults().discard(bridge.job(discarded).current());

        PrivateFiles.deleteTree(sandbox.state().resolve("snapshots"));

        assertThat(Stream.of(applied, discarded, forgotten)
                        .map(id -> bridge.job(id).current().standing()))
                .containsExactly(Changes.Standing.MADE, Changes.Standing.DISCARDED, Changes.Standing.EXPIRED);
    }

    @ParameterizedTest
    @CsvSource({
        "OK, status: unknown",
        "ADDED, unknown work.txt",
        "TEXT, added work.txt",
        "FULL, unknown mode",
        "CALL, status: ok",
        "HOLD, status: ok",
        "DIFF_AND_UNDO, status: ok"
    })
    void aValueOfALaterReleaseDoesNotDamageTheJob(String known, String shown) throws Exception {
        String id = hold();
        replaceIn(sandbox.state().resolve("jobs/" + id + "/job.json"), known);
        Bridge bridge = server().bridge;

        assertThat(Receipt.of(bridge.job(id).current())).contains(shown);
        assertThat(bridge.job(id).current().ending().answer()).isEqualTo(ANSWER);
        assertThat(bridge.recentJobs(5)).extracting(Outcome::jobId).containsExactly(id);
    }

    @Test
    void aJobWithAnUnknownStatusIsNotTakenToHaveEnded() throws Exception {
        String id = hold();
        replaceIn(sandbox.state().resolve("jobs/" + id + "/job.json"), "OK");
        new JobStore(sandbox.state()).markUntold(id);
        Path claim = sandbox.write(sandbox.state().resolve("running/" + id), "");
        Bridge bridge = server().bridge;

        new Recovery(new JobStore(sandbox.state())).settleAll();

        assertThat(claim).exists();
        assertThat(bridge.background().takeEnded(sandbox.workspace())).isEmpty();
        assertThat(Receipt.ofCancel(bridge.job(id).current())).contains("later release");
    }

    @Test
    void aWriteWhoseClaimCannotBeTakenCanStillBeUndone() throws InterruptedException {
        sandbox.write(sandbox.state().resolve("running"), "a file in the way");

        String id =
                server().submit(Rig.request("a").access(Access.FULL)).await().jobId();

        assertThat(server().bridge.undo(UndoRequest.of(id), new Cancellation()).result())
                .isEqualTo(WorkspaceReport.Result.UNDONE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"OK", "HOLD", "FULL"})
    void nothingIsDoneToAJobThatOnlyALaterReleaseUnderstands(String known) throws Exception {
        String id = hold();
        replaceIn(sandbox.state().resolve("jobs/" + id + "/job.json"), known);
        Bridge bridge = server().bridge;
        Job job = bridge.job(id);

        assertThat(Decisions.asCommands(job.current(), "agent-bridge")).isEmpty();
        assertThat(server().apply(id, ApplyRequest.WHOLE).error()).contains("later release");
        assertThatThrownBy(() -> bridge.steer(job, "Stop.")).hasMessageContaining("later release");
        for (JobRequestBuilder next :
                List.of(Rig.request("a").continueFrom(id), Rig.request("a").sessionId("s"))) {
            assertThatThrownBy(
                            () -> bridge.admit(next.access(Access.FULL).build()).await())
                    .hasMessageContaining("later release");
        }
    }

    private String hold() throws InterruptedException {
        return server().submit(Rig.request("a").access(Access.FULL).isolation(Isolation.HOLD))
                .await()
                .jobId();
    }

    private static void replaceIn(Path record, String constant) throws IOException {
        String stored = Files.readString(record);
        assertThat(stored).contains('"' + constant + '"');
        Files.writeString(record, stored.replace('"' + constant + '"', "\"LATER\""));
    }

    private Rig server() {
        Rig rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            sandbox.write(directory.resolve("work.txt"), "work\n");
            Waits.until("the agent may finish", () -> mayFinish);
            return Rig.ok().withAnswer(ANSWER).withSessionId("s");
        });
        // Housekeeping must not take these jobs for old ones.
        rig.now = Instant.now();
        return rig;
    }
}
