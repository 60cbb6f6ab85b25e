package dev.agentbridge.core.plans;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.core.Rig;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.PaidUsage;
import dev.agentbridge.model.Status;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PaidStopsTest {
    private static final Instant RESET = Instant.parse("2030-01-03T00:00:00Z");

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aStopLastsUntilTheResetAndEndsAtOnceWhenPaidUsageIsAllowed() throws InterruptedException {
        Rig rig = rig(Ending.builder(Status.USAGE_LIMIT)
                .paidUsage(new PaidUsage(true, RESET, true))
                .build());
        assertThat(ask(rig, null).error()).contains("was stopped", "paid_usage");

        sandbox.write(sandbox.state().resolve("config.json"), "{\"paid_usage\": true}");
        ask(rig, null);
        assertThat(rig.started).hasSize(2);

        sandbox.write(sandbox.state().resolve("config.json"), "{}");
        rig.now = RESET.minusSeconds(1);
        assertThat(ask(rig, "haiku").error()).contains("was not started", "paid_usage");
        assertThat(rig.started).hasSize(2);

        rig.now = RESET;
        ask(rig, null);
        assertThat(rig.started).hasSize(3);
    }

    @Test
    void oneModelThatIsBilledLeavesTheOthersUsable() throws InterruptedException {
        Rig rig = rig(Rig.ok().withModel("claude-opus-5").withPaidUsage(new PaidUsage(false, null, false)));
        ask(rig, null);
        rig.now = rig.now.plus(Duration.ofHours(4));

        assertThat(ask(rig, null).status()).isEqualTo(Status.USAGE_LIMIT);
        assertThat(ask(rig, "opus").status()).isEqualTo(Status.USAGE_LIMIT);
        assertThat(ask(rig, "haiku").status()).isEqualTo(Status.OK);
    }

    @Test
    void aReadingOfASpentCapStopsCallsOnThatPlanUntilALaterOneShowsRoom() throws IOException, InterruptedException {
        Rig rig = rig(Rig.ok());
        LimitStore store = new LimitStore(sandbox.state(), Account.usual("claude"));
        store.saveCaps(List.of(new CapUse("seven_day", 1, RESET)), rig.now.minus(Duration.ofDays(1)));
        assertThat(ask(rig, null).limitResetsAt()).isEqualTo(RESET);

        sandbox.set("ANTHROPIC_API_KEY", "dummy").set("CLAUDE_BRIDGE_USE_API_KEY", 1);
        assertThat(ask(rig(Rig.ok()), null).status()).isEqualTo(Status.OK);

        store.saveCaps(List.of(new CapUse("seven_day", 0.2, RESET)), rig.now);
        assertThat(ask(rig, null).status()).isEqualTo(Status.OK);
    }

    @Test
    void aPlanThatRefusedAtItsCapIsTriedAgainLikeAnyLimit() throws InterruptedException {
        Rig rig = rig(Ending.builder(Status.USAGE_LIMIT)
                .limitResetsAt(RESET)
                .caps(List.of(new CapUse("seven_day", 1, RESET)))
                .build());
        ask(rig, null);
        assertThat(ask(rig, null).error()).contains("was not started").doesNotContain("paid_usage");

        rig.now = rig.now.plus(Duration.ofMinutes(16));
        ask(rig, null);
        assertThat(rig.started).hasSize(2);
    }

    @Test
    void aFailedCheckBuysNoRetryAndTheAnswerIsKept() throws InterruptedException {
        Rig rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            sandbox.write("edited.txt", brief.task());
            return Rig.ok().withPaidUsage(new PaidUsage(true, RESET, false));
        });

        Ending ending = rig.submit(Rig.request("Go.")
                        .agent("claude")
                        .access(Access.FULL)
                        .verify("false")
                        .retries(3))
                .await()
                .ending();

        assertThat(rig.started).hasSize(1);
        assertThat(ending.status()).isEqualTo(Status.VERIFY_FAILED);
        assertThat(ending.answer()).isEqualTo("done");
        assertThat(ending.notes()).contains("There was no retry, because claude is at its usage limit.");
    }

    private Rig rig(Ending ending) {
        return new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> ending);
    }

    private static Ending ask(Rig rig, @Nullable String model) throws InterruptedException {
        return rig.submit(JobRequest.builder("test", "claude", "Go.").model(model))
                .await()
                .ending();
    }
}
