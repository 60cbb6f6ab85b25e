package dev.agentbridge.core.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.core.Rig;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Steering;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Usage;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AttemptsTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void roundsShareOneBudget() throws InterruptedException {
        Rig rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            sandbox.write("a", UUID.randomUUID().toString());
            return Rig.ok().withUsage(Usage.UNKNOWN.withCostUsd(0.75));
        });
        AgentOptions oneDollar =
                AgentOptions.builder().maxBudgetUsd(BigDecimal.ONE).build();

        Outcome outcome = rig.submit(Rig.request("a")
                        .agent("claude")
                        .access(Access.FULL)
                        .verify("false")
                        .retries(3)
                        .options(oneDollar))
                .await();

        assertThat(rig.started)
                .extracting(brief -> brief.options().maxBudgetUsd().doubleValue())
                .containsExactly(1.0, 0.25);
        assertThat(outcome.ending().notes()).contains("There was no retry, because the job's budget is spent.");
    }

    @Test
    void aMessageThatThereIsNoTimeForIsNotTakenAndStopsNothing() throws InterruptedException {
        Path gate = sandbox.root().resolve("gate");
        Rig rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> Rig.ok());
        Job job = rig.submit(Rig.request("a").access(Access.FULL).verify("touch checking; " + StandIn.waitFor(gate)));
        Waits.untilExists(sandbox.workspace().resolve("checking"));
        rig.letPass(JobRequest.DEFAULT_TIMEOUT);

        assertThatThrownBy(() -> rig.bridge.steer(job, "Too late")).hasMessageContaining("because its time is up.");

        sandbox.write(gate, "");
        assertThat(job.await().status()).as("the check was not stopped").isEqualTo(Status.OK);
        assertThat(rig.started).hasSize(1);
    }

    @Test
    void aMessageThatMeetsAUsageLimitReachesTheSuccessor() throws Exception {
        sandbox.cursor("");
        sandbox.claude("");
        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"claude\"]}");
        Rig rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            if (brief.agent().equals("claude")) {
                return Rig.ok();
            }
            Waits.until("the message has come", cancellation::isCancelled);
            return Ending.error(Status.USAGE_LIMIT, "no");
        });
        Job job = rig.submit(Rig.request("Paint it red"));
        Waits.until("it has started", () -> !rig.started.isEmpty());

        rig.bridge.steer(job, "No, blue");

        assertThat(job.await().status()).isEqualTo(Status.OK);
        assertThat(rig.startedTargets()).containsExactly("cursor", "claude");
        assertThat(rig.started.get(1).task()).contains("Paint it red" + Steering.addition("No, blue"));
    }

    @Test
    void aJobThatIsStoppedBeforeItFollowsAMessageIsNotOk() throws InterruptedException {
        Path gate = sandbox.root().resolve("gate");
        Rig rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            Waits.untilExists(gate);
            return Rig.ok();
        });
        Job job = rig.submit(Rig.request("Paint it red"));
        Waits.until("it has started", () -> !rig.started.isEmpty());

        rig.bridge.steer(job, "No, blue");
        job.cancel();
        sandbox.write(gate, "");

        assertThat(job.await().status()).isEqualTo(Status.CANCELLED);
    }
}
