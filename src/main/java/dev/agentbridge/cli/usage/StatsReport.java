package dev.agentbridge.cli.usage;

import dev.agentbridge.cli.terminal.Table;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.store.stats.Stats;
import dev.agentbridge.store.stats.Totals;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The output of {@code stats} for people: a summary of each plan, a table, the outcomes, the caps and a bar for each day. */
final class StatsReport {
    private static final int CHART_DAYS = 30;
    private static final int BAR_WIDTH = 40;
    private static final int NAME_CHARS = 36;

    /** The chart tells agents apart by shade and not by colour, so that it is still readable when piped. */
    private static final String SHADES = "█░▒▓";

    private StatsReport() {}

    static String of(Stats stats, Path log, Instant now) {
        long others = stats.calls()
                - stats.byAgent().values().stream()
                        .mapToLong(agent -> agent.totals().calls())
                        .sum();
        List<String> parts = new ArrayList<>();
        parts.add((stats.calls() == 0 ? "No calls" : count(stats.calls(), "call")) + " in " + log
                + (others == 0 ? "" : format(", including %,d that needed no agent (an undo, for example)", others))
                + (stats.skippedLines() == 0 ? "" : "; skipped " + count(stats.skippedLines(), "damaged line")));
        stats.byAgent().forEach((name, agent) -> {
            if (agent.takeovers().jobs() > 0) {
                parts.add(new PlanSummary(agent.takeovers(), agent.totals()).text(shown(name)));
            }
        });
        if (others < stats.calls()) {
            parts.add(table(stats));
        }
        parts.add(outcomes(stats, now));
        if (!stats.byDay().isEmpty()) {
            parts.add(chart(stats));
            parts.add(
                    "* A list-price estimate, where the CLI reports one. A subscription is limited by caps, not dollars, so this is not your bill.");
        }
        parts.removeIf(String::isEmpty);
        return String.join("\n\n", parts);
    }

    private static String table(Stats stats) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of(
                "", "calls", "minutes", "tokens in", "out", "cost*", "kept", "undone", "not landed", "failed check"));
        stats.byAgent().forEach((name, agent) -> {
            rows.add(row(shown(name), agent.totals()));
            agent.byModel().forEach((model, totals) -> rows.add(row("  " + shown(model), totals)));
        });
        return Table.of(rows, 1);
    }

    private static List<String> row(String name, Totals totals) {
        return List.of(
                name,
                format("%,d", totals.calls()),
                format("%,.1f", totals.durationMs() / 60_000.0),
                format("%,d", totals.inputTokens()),
                format("%,d", totals.outputTokens()),
                totals.costUsd() == 0 ? "-" : format("$%,.2f", totals.costUsd()),
                format("%,d", totals.kept()),
                format("%,d", totals.undone()),
                format("%,d", totals.notLanded()),
                format("%,d", totals.failedCheck()));
    }

    private static String outcomes(Stats stats, Instant now) {
        List<String> lines = new ArrayList<>();
        stats.byAgent().forEach((name, agent) -> {
            if (agent.totals().calls() > 0) {
                lines.add(shown(name) + ": "
                        + agent.totals().outcomes().entrySet().stream()
                                .sorted(Map.Entry.<String, Long>comparingByValue()
                                        .reversed())
                                .map(outcome -> outcome.getValue() + " " + shown(outcome.getKey()))
                                .collect(Collectors.joining(", ")));
            }
            agent.caps()
                    .forEach((window, reading) -> lines.add(format(
                            "%s %s cap: %.0f%% used as of %tF %<tR%s",
                            shown(name),
                            shown(window).replace('_', '-'),
                            reading.cap().share() * 100,
                            reading.time().atZone(ZoneId.systemDefault()),
                            reading.hasExpired(now) ? ", and reset since" : pace(reading.cap(), now))));
        });
        return String.join("\n", lines);
    }

    private static String pace(CapUse cap, Instant now) {
        String pace = cap.pace(now, end -> format("%tF %<tR", end.atZone(ZoneId.systemDefault())));
        return pace.isEmpty() ? "" : "; " + pace;
    }

    private static String chart(Stats stats) {
        List<String> agents = List.copyOf(stats.byAgent().keySet());
        LocalDate last = stats.byDay().lastKey();
        Map<LocalDate, Map<String, Long>> days = stats.byDay().tailMap(last.minusDays(CHART_DAYS), false);
        long busiest = days.values().stream().mapToLong(StatsReport::sum).max().orElse(1);
        List<String> lines = new ArrayList<>();
        lines.add("Calls by day" + (days.size() < stats.byDay().size() ? " (the last " + CHART_DAYS + ")" : "") + ":  "
                + agents.stream()
                        .map(agent -> shade(agents, agent) + " " + shown(agent))
                        .collect(Collectors.joining("  ")));
        Collections.min(days.keySet()).datesUntil(last.plusDays(1)).forEach(day -> {
            Map<String, Long> calls = days.getOrDefault(day, Map.of());
            StringBuilder bar = new StringBuilder();
            calls.forEach((agent, number) -> bar.append(shade(agents, agent).repeat((int)
                    Math.max(1, number * BAR_WIDTH / Math.max(busiest, BAR_WIDTH / 2)))));
            lines.add(day + "  " + bar + (calls.isEmpty() ? "" : " ") + sum(calls));
        });
        return String.join("\n", lines);
    }

    private static String shade(List<String> agents, String agent) {
        return String.valueOf(SHADES.charAt(agents.indexOf(agent) % SHADES.length()));
    }

    private static long sum(Map<String, Long> calls) {
        return calls.values().stream().mapToLong(Long::longValue).sum();
    }

    private static String count(long number, String noun) {
        return format("%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    static String shown(String name) {
        return Excerpts.oneLine(name, NAME_CHARS);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
