package dev.agentbridge.core.plans;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.core.Rig;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.Sandbox;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LapsedLimitTest {
    private static final Instant RESET = Instant.parse("2030-01-17T00:00:00Z");

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aDistantResetIsShownUntilThePlanAnswersAgain() throws InterruptedException {
        Rig rig = new Rig(
                sandbox,
                1,
                (agent, brief, directory, observer, cancellation) ->
                        brief.task().equals("refused")
                                ? Ending.builder(Status.USAGE_LIMIT)
                                        .limitResetsAt(RESET)
                                        .build()
                                : Rig.ok());
        rig.submit(Rig.request("refused")).await();
        rig.now = rig.now.plus(Duration.ofHours(1));

        PlanState plan = rig.bridge.state().plansOf("cursor").get(0);
        assertThat(plan.limits()).isEmpty();
        assertThat(plan.backAt()).contains(RESET);
        assertThat(LimitText.outlook(plan.knownLimits().get(0), rig.now, Instant::toString))
                .isEqualTo("it can work again from " + RESET + ", or now if you have raised the limit");

        rig.submit(Rig.request("answered")).await();
        assertThat(rig.bridge.state().plansOf("cursor").get(0).knownLimits()).isEmpty();
    }
}
