package dev.agentbridge.cli.usage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.store.stats.Stats;
import dev.agentbridge.store.stats.Takeovers;
import dev.agentbridge.store.stats.Takeovers.Kind;
import dev.agentbridge.store.stats.Totals;
import java.time.Instant;

/** The output of {@code stats --json}. Its field names are public API. */
final class StatsJson {
    private StatsJson() {}

    static ObjectNode of(Stats stats, Instant now) {
        ObjectNode root = Json.object().put("calls", stats.calls()).put("skipped_lines", stats.skippedLines());
        ObjectNode tools = root.putObject("by_tool");
        stats.byTool()
                .forEach((tool, totals) ->
                        tools.putObject(tool).put("calls", totals.calls()).put("duration_ms", totals.durationMs()));
        ObjectNode agents = root.putObject("by_agent");
        stats.byAgent().forEach((name, agent) -> agents.set(name, agent(agent, now)));
        ObjectNode days = root.putObject("by_day");
        stats.byDay().forEach((day, calls) -> calls.forEach(days.putObject(day.toString())::put));
        return root;
    }

    private static ObjectNode agent(Stats.AgentStats agent, Instant now) {
        ObjectNode node = totals(agent.totals());
        ObjectNode models = node.putObject("by_model");
        agent.byModel().forEach((model, totals) -> models.set(model, totals(totals)));
        ObjectNode caps = node.putObject("caps");
        agent.caps()
                .forEach((window, reading) -> caps.putObject(window)
                        .put("share", reading.cap().share())
                        .put("as_of", reading.time().toString())
                        .put("expired", reading.hasExpired(now))
                        .put(
                                "runs_out_at",
                                reading.cap()
                                        .runsOutAt(now)
                                        .map(Instant::toString)
                                        .orElse(null)));
        addTakeovers(agent.takeovers(), node);
        return node;
    }

    private static void addTakeovers(Takeovers work, ObjectNode agent) {
        agent.putObject("took_over")
                .put("jobs", work.jobs())
                .put("turns", work.jobs(Kind.TURN))
                .put("builds", work.jobs(Kind.BUILD))
                .put("subagents", work.jobs(Kind.SUBAGENT))
                .put("hand_overs", work.jobs(Kind.HAND_OVER))
                .put("asked", work.jobs(Kind.ASKED));
        ObjectNode points = agent.putObject("cap_points");
        work.points()
                .forEach((window, cap) ->
                        points.putObject(window).put("points", cap.points()).put("measured_jobs", cap.measuredJobs()));
        long measured = work.jobsCheckedForCappedPlans();
        ObjectNode capped = agent.putObject("while_others_capped")
                .put(
                        "duration_ms",
                        measured == 0
                                ? null
                                : Long.valueOf(work.whileOthersCapped().toMillis()))
                .put("measured_jobs", measured);
        work.cappedPlans().forEach(capped.putArray("plans")::add);
    }

    private static ObjectNode totals(Totals totals) {
        ObjectNode node = Json.object()
                .put("calls", totals.calls())
                .put("duration_ms", totals.durationMs())
                .put("input_tokens", totals.inputTokens())
                .put("output_tokens", totals.outputTokens())
                .put("list_price_estimate_usd", totals.costUsd());
        totals.outcomes().forEach(node.putObject("outcomes")::put);
        node.putObject("writes")
                .put("kept", totals.kept())
                .put("undone", totals.undone())
                .put("not_landed", totals.notLanded())
                .put("failed_check", totals.failedCheck())
                .put("total", totals.writes());
        return node;
    }
}
