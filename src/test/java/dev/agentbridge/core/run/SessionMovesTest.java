package dev.agentbridge.core.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.core.Rig;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The agent here, like Cursor, remembers a conversation only in the folder where it began. */
class SessionMovesTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Map<String, String> chats = new ConcurrentHashMap<>();
    private Rig rig;

    /** All that the agent knew in its latest turn. */
    private volatile String known = "";

    @BeforeEach
    void startRig() {
        rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            int turn = rig.started.size();
            String id = brief.sessionId() == null ? "s" + turn : brief.sessionId();
            observer.on(new AgentEvent.Started(id, null));
            known = chats.merge(directory + id, brief.task() + " answer " + turn, String::concat);
            if (brief.access().mayWrite()) {
                sandbox.write(directory.resolve("file" + turn), "x");
            }
            return Rig.ok().withAnswer("answer " + turn).withSessionId(id);
        });
        // A clock that is years ahead of the files would have every job pruned.
        rig.now = Instant.now();
    }

    @Test
    void aConversationKeepsItsContentIntoACopyAndBack() throws InterruptedException {
        Outcome plan = ask(Rig.request("task 1"), null);
        Outcome write = ask(isolated("task 2"), plan);
        assertThat(known).containsSubsequence("task 1", "answer 1", "task 2");
        assertThat(write.ending().notes()).anyMatch(note -> note.contains("new session"));

        Outcome review = ask(Rig.request("task 3"), write);
        assertThat(known).containsSubsequence("task 1", "answer 1", "task 2", "answer 2", "task 3");

        Outcome more = ask(Rig.request("task 4"), review);
        assertThat(rig.started.get(3).task()).isEqualTo("task 4");
        assertThat(more.ending().sessionId()).isEqualTo(review.ending().sessionId());

        Outcome rest = ask(Rig.request("task 5").access(Access.FULL).isolation(Isolation.USUAL), more);
        assertThat(rest.changedPaths()).as("it goes on from the held result").containsExactly("file2", "file5");
        assertThat(known).containsOnlyOnce("answer 1").contains("answer 4");
    }

    @Test
    void theFirstIdStillLeadsToEveryTurnThatWasAskedWithIt() throws InterruptedException {
        Outcome plan = ask(Rig.request("task 1"), null);
        ask(isolated("task 2"), plan);

        ask(Rig.request("task 3"), plan);

        assertThat(known).containsSubsequence("task 1", "answer 1", "task 2", "answer 2", "task 3");
    }

    @Test
    void aMoveIsRefusedBeforehandOnceTheConversationsJobsAreGone() throws Exception {
        Outcome plan = ask(Rig.request("task 1"), null);
        Waits.until("the job is no longer in memory", () -> !(rig.bridge.job(plan.jobId()) instanceof RunningJob));
        PrivateFiles.deleteTree(sandbox.state().resolve("jobs"));

        Outcome write = ask(isolated("task 2"), plan);

        assertThat(write.status()).isEqualTo(Status.REFUSED);
        assertThat(write.ending().error()).contains("turn isolate off", "leave out session_id");
        assertThat(rig.started).hasSize(1);
        ask(Rig.request("task 2").access(Access.FULL), plan);
        assertThat(known).contains("answer 1");
    }

    @Test
    void anAgentThatFindsASessionAnywhereSimplyResumesIt() throws InterruptedException {
        Outcome plan = ask(Rig.request("task 1").agent("claude"), null);

        ask(isolated("task 2").agent("claude"), plan);

        assertThat(rig.started.get(1).sessionId()).isEqualTo("s1");
    }

    private static JobRequestBuilder isolated(String task) {
        return Rig.request(task).access(Access.FULL).isolation(Isolation.HOLD);
    }

    private Outcome ask(JobRequestBuilder request, Outcome after) throws InterruptedException {
        rig.now = rig.now.plusSeconds(1);
        return rig.submit(
                        request.sessionId(after == null ? null : after.ending().sessionId()))
                .await();
    }
}
