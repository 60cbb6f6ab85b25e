package dev.agentbridge.core.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.config.Settings;
import dev.agentbridge.core.Rig;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Session;
import dev.agentbridge.model.Status;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class JobLocksTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Map<String, Cancellation> gates = new ConcurrentHashMap<>();

    @AfterEach
    void openAllGates() {
        gates.values().forEach(Cancellation::cancel);
    }

    @Test
    void slotsAreGivenInTheOrderOfArrival() throws InterruptedException {
        Rig rig = rig(1);
        List<Job> jobs = Stream.of("a", "b", "c")
                .map(task -> rig.submit(Rig.request(task)))
                .toList();
        awaitActivity(jobs.get(2), "with 1 ahead");
        Stream.of("c", "b", "a").forEach(this::finish);

        jobs.get(2).await();

        assertThat(rig.startedTasks()).containsExactly("a", "b", "c");
        assertThat(rig.bridge.state().running() + rig.bridge.state().queued()).isZero();
    }

    @Test
    void aReadPassesAWriteThatWaitsForAnotherWrite() throws InterruptedException {
        Rig rig = rig(2);
        Job first = rig.submit(Rig.request("first").access(Access.FULL));
        awaitActivity(first, "starting cursor");
        Job second = rig.submit(Rig.request("second").access(Access.FULL));
        awaitActivity(second, "waiting for job " + first.id() + " (cursor), which is writing in this workspace");

        finish("read");
        Outcome read = rig.submit(Rig.request("read")).await(Waits.PATIENCE.dividedBy(2));
        assertThat(read.status()).as("before the first write gives up waiting").isEqualTo(Status.OK);
        Stream.of("first", "second").forEach(this::finish);
        second.await();

        assertThat(rig.startedTasks())
                .containsExactlyInAnyOrder("first", "read", "second")
                .endsWith("second");
    }

    @Test
    void aJobThatWaitsForAnotherServersSessionLeavesItsSlotFree() throws Exception {
        Rig rig = rig(1);
        SessionStore sessions = new SessionStore(sandbox.state());
        sessions.save(new Session(
                "s",
                Account.usual("cursor"),
                sandbox.workspace(),
                null,
                null,
                rig.now,
                rig.now,
                1,
                0,
                null,
                List.of(),
                Session.Place.UNKNOWN));
        Stream.of("resumed", "other").forEach(this::finish);
        Job resumed;
        try (FileMutex elsewhere = FileMutex.tryAcquire(sessions.lockFile("s")).orElseThrow()) {
            resumed = rig.submit(Rig.request("resumed").sessionId("s"));
            awaitActivity(resumed, "waiting for another call on this session");
            assertThat(rig.submit(Rig.request("other")).await(Waits.PATIENCE).status())
                    .isEqualTo(Status.OK);
        }

        resumed.await();

        assertThat(rig.startedTasks()).containsExactly("other", "resumed");
    }

    @Test
    void aJobThatIsCancelledInLineNeverStartsAndHoldsNothing() throws InterruptedException {
        Rig rig = rig(1);
        Job running = rig.submit(Rig.request("running"));
        Job queued = rig.submit(Rig.request("queued").access(Access.FULL));
        awaitActivity(queued, "waiting for a free slot");

        queued.cancel();
        Outcome cancelled = queued.await();
        Stream.of("running", "next").forEach(this::finish);
        running.await();

        assertThat(cancelled.status()).isEqualTo(Status.CANCELLED);
        assertThat(rig.submit(Rig.request("next").access(Access.FULL))
                        .await(Waits.PATIENCE)
                        .status())
                .isEqualTo(Status.OK);
        assertThat(rig.startedTasks()).containsExactly("running", "next");
    }

    @Test
    void theMachinesLimitRefusesAsBusyUntilASlotIsFree() throws InterruptedException {
        sandbox.set(Settings.MAX_AGENTS, 1);
        Rig rig = rig(2);
        Job running = rig.submit(Rig.request("running"));
        awaitActivity(running, "starting cursor");

        Ending refused =
                rig.submit(Rig.request("refused")).await(Waits.PATIENCE).ending();
        Stream.of("running", "later").forEach(this::finish);
        running.await();

        assertThat(refused.refusal()).isEqualTo(Refusal.Reason.BUSY);
        assertThat(rig.submit(Rig.request("later")).await().status()).isEqualTo(Status.OK);
    }

    /** Each agent works until the test finishes its task. */
    private Rig rig(int slots) {
        return new Rig(sandbox, slots, (agent, brief, directory, observer, cancellation) -> {
            gate(brief.task()).await(Waits.PATIENCE);
            return Rig.ok();
        });
    }

    private void finish(String task) {
        gate(task).cancel();
    }

    private Cancellation gate(String task) {
        return gates.computeIfAbsent(task, unused -> new Cancellation());
    }

    private static void awaitActivity(Job job, String words) {
        Waits.until("the job says " + words, () -> job.activity().contains(words));
    }
}
