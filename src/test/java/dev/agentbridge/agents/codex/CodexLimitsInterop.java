package dev.agentbridge.agents.codex;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.MockApi.says;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.Trial;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.PaidUsage;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Usage;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Codex at each kind of limit, and on a plan where one model has an allowance of its own. */
class CodexLimitsInterop {
    private final Instant reset = Instant.now().truncatedTo(ChronoUnit.MINUTES).plusSeconds(3620);

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Trial trial = new Trial(sandbox, Codex.VENDOR);

    @Test
    void aWorkspaceThatRefusesCreditsBillsNothingAndIsBackWhenItsCapResets() throws IOException {
        RealCodex.start(
                sandbox,
                refusal(withCredits(window("codex", 100))
                        .put("x-codex-rate-limit-reached-type", "workspace_member_credits_depleted")));

        Ending ending = trial.run();

        assertThat(ending.status()).isEqualTo(Status.USAGE_LIMIT);
        assertThat(ending.error()).contains("out of credits");
        assertThat(ending.paidUsage()).isNull();
        assertThat(ending.limitResetsAt()).isEqualTo(reset);
        assertThat(trial.agent().limitsOneModel(ending.error())).isFalse();
    }

    @Test
    void aSpendCapsOwnResetIsAskedFor() throws IOException {
        ObjectNode cap = object("limit", "50", "used", "50", "remaining", "0", "used_percent", 100)
                .put("remaining_percent", 0)
                .put("reset_after_seconds", 3600)
                .put("reset_at", reset.getEpochSecond());
        RealCodex.start(
                sandbox,
                usage(object("spend_control", object("reached", true, "individual_limit", cap))),
                refusal(object("x-codex-rate-limit-reached-type", "workspace_member_usage_limit_reached")));

        Ending ending = trial.run(AgentOptions.builder().persistSession(false));

        assertThat(ending.status()).isEqualTo(Status.USAGE_LIMIT);
        assertThat(ending.limitResetsAt()).isEqualTo(reset);
    }

    /** The service calls the plan's own limit "premium" when it refuses a request, and gives that id no windows. */
    @Test
    void thePlansLimitUnderAnotherIdStopsEveryModel() throws IOException {
        RealCodex.start(sandbox, usage(100, 2), refusal(window("codex", 100).put("x-codex-active-limit", "premium")));

        Ending ending = trial.run();

        assertThat(trial.agent().limitsOneModel(ending.error())).isFalse();
        assertThat(ending.limitResetsAt()).isEqualTo(reset);
        assertThat(ending.caps()).containsExactly(new CapUse("five_hour", 1, reset));
    }

    @Test
    void aUsedUpAllowanceIsOneModelsEvenWithoutAName() throws IOException {
        RealCodex.start(sandbox, refusal(bothWindows(83, 100).put("x-codex-active-limit", "codex_small")));

        Ending ending = trial.run();

        assertThat(trial.agent().limitsOneModel(ending.error())).isTrue();
        assertThat(ending.caps()).isEmpty();
    }

    @Test
    void anotherModelsRunIsNotBilledBringsThePlansCapsAndCountsEachTokenOnce() throws IOException {
        ObjectNode answer = says("Done.").set("headers", withCredits(bothWindows(83, 100)));
        answer.set("usage", object("input_tokens_details", object("cached_tokens", 30, "cache_write_tokens", 50)));
        RealCodex.start(sandbox, usage(83, 100), answer);

        Ending ending = trial.run();

        assertThat(ending.paidUsage()).isNull();
        assertThat(ending.caps()).containsExactly(new CapUse("five_hour", 0.83, reset));
        assertThat(ending.usage())
                .isEqualTo(
                        new Usage(20L, 20L, 30L, 50L, null, 120L, ending.usage().contextSize()));
    }

    @Test
    void aRunOnCreditsIsStoppedThoughItsFileShowsOnlyAModelsAllowance() throws IOException {
        RealCodex.start(
                sandbox,
                usage(100, 2),
                RealCodex.calls().set("headers", withCredits(bothWindows(100, 2))),
                says("Paid for.").put("delay_ms", 600_000));

        Ending ending = trial.run();

        assertThat(ending.paidUsage()).isEqualTo(new PaidUsage(true, reset, true));
    }

    private ObjectNode refusal(ObjectNode headers) {
        ObjectNode error = object("status", 429, "type", "usage_limit_reached", "resets_at", reset.getEpochSecond());
        return object("error", error, "headers", headers);
    }

    private ObjectNode bothWindows(int plan, int model) {
        return window("codex", plan).setAll(window("codex-small", model));
    }

    private ObjectNode window(String limit, int percent) {
        String prefix = "x-" + limit + "-primary-";
        return object(prefix + "used-percent", percent, prefix + "window-minutes", 300)
                .put(prefix + "reset-at", reset.getEpochSecond());
    }

    private static ObjectNode withCredits(ObjectNode headers) {
        return headers.put("x-codex-credits-has-credits", "True").put("x-codex-credits-unlimited", "False");
    }

    private ObjectNode usage(int plan, int model) {
        JsonNode small = object("limit_name", "Spark", "metered_feature", "codex_small", "rate_limit", limit(model));
        return usage(object("rate_limit", limit(plan), "additional_rate_limits", List.of(small))
                .set("credits", object("has_credits", true, "unlimited", false)));
    }

    private static ObjectNode usage(ObjectNode limits) {
        return object("path", "/wham/usage", "repeat", true, "json", limits.put("plan_type", "plus"));
    }

    private JsonNode limit(int percent) {
        JsonNode window = object("used_percent", percent, "limit_window_seconds", 18_000, "reset_after_seconds", 3600)
                .put("reset_at", reset.getEpochSecond());
        return object("allowed", percent < 100, "limit_reached", percent == 100, "primary_window", window);
    }
}
