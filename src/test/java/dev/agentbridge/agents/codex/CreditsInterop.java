package dev.agentbridge.agents.codex;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.MockApi.says;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.Trial;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Codex on a plan whose cap is used up, and which has credits to go on with. */
class CreditsInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aRunOnCreditsIsStoppedAndNoLaterCallStartsUntilTheUserAllowsIt() throws IOException {
        // The second request gets no answer in time, so only the session's file can tell that credits are being spent.
        RealCodex codex = RealCodex.start(
                sandbox,
                onCredits(RealCodex.calls(RealCodex.shell("ls"))).put("match", "First task"),
                onCredits(says("Paid for.")).put("match", "First task").put("delay_ms", 600_000),
                onCredits(says("Allowed.")));

        assertThat(sandbox.runHere("ask", "codex", "--timeout", "60", "First task")
                        .stderr())
                .contains("status: usage_limit", "was stopped", "paid_usage");
        assertThat(sandbox.runHere("ask", "codex", "Second task").stderr())
                .contains("status: usage_limit", "was not started", "paid_usage");
        assertThat(codex.lastRequest()).doesNotContain("Second task");

        sandbox.write(sandbox.state().resolve("config.json"), "{\"paid_usage\": true}");
        Sandbox.Finished allowed = sandbox.runHere("ask", "codex", "Third task");
        assertThat(allowed.stdout()).isEqualTo("Allowed.\n");
        assertThat(allowed.stderr()).contains("billed as paid usage");
    }

    @Test
    void aCompleteAnswerIsReturnedWithANote() throws IOException {
        RealCodex.start(sandbox, onCredits(says("Complete.")));

        Sandbox.Finished ask = sandbox.runHere("ask", "codex", "Go");

        assertThat(ask.stdout()).isEqualTo("Complete.\n");
        assertThat(ask.stderr()).contains("status: ok", "billed as paid usage", "paid_usage");
    }

    @Test
    void aRunWithoutASessionFileIsMeteredByAskingCodex() throws IOException {
        ObjectNode window = object("used_percent", 100, "limit_window_seconds", 18_000, "reset_after_seconds", 3600)
                .put("reset_at", Instant.now().getEpochSecond() + 3600);
        ObjectNode limit = object("allowed", false, "limit_reached", true, "primary_window", window);
        RealCodex.start(
                sandbox,
                object("path", "/wham/usage", "repeat", true, "json", object("plan_type", "plus", "rate_limit", limit)),
                says("Complete."));

        Ending ending =
                new Trial(sandbox, Codex.VENDOR).run(AgentOptions.builder().persistSession(false));

        assertThat(ending.answer()).isEqualTo("Complete.");
        assertThat(ending.paidUsage()).isNotNull();
        assertThat(ending.caps()).anyMatch(CapUse::stopsThePlan);
    }

    private static ObjectNode onCredits(ObjectNode turn) {
        return turn.set(
                "headers",
                object("x-codex-primary-used-percent", "100")
                        .put("x-codex-primary-window-minutes", "300")
                        .put("x-codex-primary-reset-at", Instant.now().getEpochSecond() + 3600)
                        .put("x-codex-credits-has-credits", "True")
                        .put("x-codex-credits-unlimited", "False")
                        .put("x-codex-credits-balance", "250"));
    }
}
