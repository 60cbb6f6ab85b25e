package dev.agentbridge.core.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.core.Rig;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Usage;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.math.BigDecimal;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LaterAttemptsTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aRetryThatDiesAtItsStartKeepsTheFirstRoundsAnswerSessionAndCheck() throws InterruptedException {
        Outcome job = retried(Ending.error(Status.FAILED, "It crashed."));

        assertThat(job.status()).isEqualTo(Status.FAILED);
        assertThat(job.ending().error()).isEqualTo("It crashed.");
        assertThat(job.ending().answer()).isEqualTo("First try.");
        assertThat(job.ending().sessionId()).isEqualTo("s");
        assertThat(job.verification().outputTail()).contains("3 tests fail");
        assertThat(job.ending().notes())
                .anyMatch(note -> note.startsWith("The answer is from an earlier attempt"))
                .anyMatch(note -> note.startsWith("The check is from an earlier attempt"));
    }

    @Test
    void aRetryKeepsItsOwnWordsAndOffersNoSessionThatIsLost() throws InterruptedException {
        Outcome job = retried(
                Ending.error(Status.FAILED, "Gone.").withAnswer("Second try.").withSessionLost(true));

        assertThat(job.ending().answer()).isEqualTo("Second try.");
        assertThat(job.ending().sessionId()).isNull();
        assertThat(job.verification().exitCode()).isEqualTo(1);
    }

    @Test
    void aFallbackThatDiesKeepsTheFirstAgentsWordsButNotAsItsOwnSession() throws InterruptedException {
        sandbox.claude("");
        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"claude\"]}");
        Rig rig = new Rig(
                sandbox,
                1,
                (agent, brief, directory, observer, cancellation) ->
                        brief.agent().equals("claude")
                                ? Ending.error(Status.FAILED, "It crashed.")
                                : Ending.error(Status.USAGE_LIMIT, "No more.")
                                        .withAnswer("Half of it.")
                                        .withSessionId("s"));

        Ending ending = rig.submit(Rig.request("a")).await().ending();

        assertThat(ending.answer()).isEqualTo("Half of it.");
        assertThat(ending.sessionId()).isNull();
        assertThat(ending.notes()).contains("The earlier session with cursor is s.");
    }

    @Test
    void aStoppedAttemptOfUnknownCostStillReducesTheBudget() throws InterruptedException {
        Rig rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            if (brief.task().contains("Blue")) {
                return Rig.ok();
            }
            Waits.until("the message has come", cancellation::isCancelled);
            return Ending.error(Status.CANCELLED, "Stopped.").withUsage(Usage.UNKNOWN.withInputTokens(900L));
        });
        Job job = rig.submit(Rig.request("Red")
                .agent("claude")
                .options(AgentOptions.builder().maxBudgetUsd(BigDecimal.ONE).build()));
        Waits.until("it has started", () -> !rig.started.isEmpty());

        rig.bridge.steer(job, "Blue");

        assertThat(job.await().ending().notes()).anyMatch(note -> note.contains("half of the budget"));
        assertThat(rig.started)
                .extracting(brief -> brief.options().maxBudgetUsd().doubleValue())
                .containsExactly(1.0, 0.5);
    }

    @Test
    void theBriefForAHeldResultDoesNotForbidWhatItAsksFor() throws InterruptedException {
        sandbox.write("a", "old\n");
        Rig rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            sandbox.write(directory.resolve("a"), "agent\n");
            return Rig.ok();
        });
        // A clock that is years ahead of the files would have every job pruned.
        rig.now = Instant.now();
        Outcome held = rig.submit(Rig.request("a").access(Access.FULL).isolation(Isolation.HOLD))
                .await();
        sandbox.write("a", "user\n");

        rig.submit(Rig.request("Go on")
                        .access(Access.FULL)
                        .isolation(Isolation.HOLD)
                        .continueFrom(held.jobId()))
                .await();

        assertThat(rig.started.get(1).task())
                .containsSubsequence("+agent", "Make them again")
                .doesNotContain("don't apply them again");
    }

    private Outcome retried(Ending second) throws InterruptedException {
        Rig rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            sandbox.write("a", "wrong");
            return brief.sessionId() == null ? Rig.ok().withAnswer("First try.").withSessionId("s") : second;
        });
        return rig.submit(Rig.request("a")
                        .access(Access.FULL)
                        .verify("echo 3 tests fail; false")
                        .retries(1))
                .await();
    }
}
