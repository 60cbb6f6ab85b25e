package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.stream.ResetTime;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.CapUse;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What Codex reports about an account's limits at one moment. Each limit has an id. The plan's is {@code codex}, and
 * some models have an allowance of their own under another id.
 *
 * @param plan empty if the report leaves the plan's caps out
 * @param spendCapResetsAt null unless the user has reached the spend cap that their workspace gives them
 */
record CapsReading(
        List<CapUse> plan,
        List<Allowance> allowances,
        boolean hasCredits,
        @Nullable Instant spendCapResetsAt) {
    static final CapsReading NONE = new CapsReading(List.of(), List.of(), false, null);

    private static final String PLAN = "codex";

    /** One model's own caps. The name is the model's, in any case, or is empty. */
    record Allowance(String name, List<CapUse> caps) {}

    /** Reads the one limit in a row of a session's file. Older versions give no id, and report only the plan's. */
    static CapsReading inRollout(JsonView limit) {
        List<CapUse> caps = windows(limit, "used_percent", "window_minutes", "resets_at");
        boolean hasCredits = limit.get("credits").get("has_credits").isTrue();
        return isPlan(limit.get("limit_id"))
                ? new CapsReading(caps, List.of(), hasCredits, null)
                : new CapsReading(
                        List.of(), List.of(new Allowance(limit.get("limit_name").word(), caps)), hasCredits, null);
    }

    /** Reads the result of {@code account/rateLimits/read}. Older versions have only {@code rateLimits}. */
    static CapsReading inReply(JsonView result) {
        JsonView byId = result.get("rateLimitsByLimitId");
        JsonView first = result.get("rateLimits");
        JsonView plan = first.isObject() && isPlan(first.get("limitId")) ? first : byId.get(PLAN);
        JsonView spendCap = plan.get("individualLimit");
        return new CapsReading(
                windowsInReply(plan),
                byId.names().stream()
                        .filter(id -> !id.equals(PLAN))
                        .map(byId::get)
                        .map(limit -> new Allowance(limit.get("limitName").word(), windowsInReply(limit)))
                        .toList(),
                plan.get("credits").get("hasCredits").isTrue(),
                Objects.equals(spendCap.get("remainingPercent").wholeNumber(), 0L)
                        ? ResetTime.at(spendCap.get("resetsAt"))
                        : null);
    }

    /** Returns this reading, brought up to date with whatever a later one reports. */
    CapsReading then(CapsReading later) {
        if (later.plan.isEmpty() && later.allowances.isEmpty() && later.spendCapResetsAt == null) {
            return this;
        }
        return new CapsReading(
                later.plan.isEmpty() ? plan : later.plan,
                later.allowances.isEmpty() ? allowances : later.allowances,
                later.hasCredits,
                later.spendCapResetsAt);
    }

    List<CapUse> spentOfPlan() {
        return plan.stream().filter(CapUse::isSpent).toList();
    }

    /** Returns the used-up caps of the allowances whose names pass the test. */
    List<CapUse> spentOfModels(Predicate<String> name) {
        return allowances.stream()
                .filter(allowance -> name.test(allowance.name()))
                .flatMap(allowance -> allowance.caps().stream())
                .filter(CapUse::isSpent)
                .toList();
    }

    private static boolean isPlan(JsonView id) {
        return !id.isText() || id.is(PLAN);
    }

    private static List<CapUse> windowsInReply(JsonView limit) {
        return windows(limit, "usedPercent", "windowDurationMins", "resetsAt");
    }

    /** Names each cap by the length of its window, because which window Codex calls "primary" depends on the plan. */
    private static List<CapUse> windows(JsonView limit, String percentField, String minutesField, String resetField) {
        List<CapUse> caps = new ArrayList<>();
        for (JsonView window : List.of(limit.get("primary"), limit.get("secondary"))) {
            Double percent = window.get(percentField).decimal();
            Long minutes = window.get(minutesField).wholeNumber();
            if (percent != null && minutes != null) {
                String name =
                        minutes == 5 * 60 ? "five_hour" : minutes == 7 * 24 * 60 ? "seven_day" : minutes + "_minute";
                caps.add(CapUse.ofPercent(name, percent, ResetTime.at(window.get(resetField))));
            }
        }
        return caps;
    }
}
