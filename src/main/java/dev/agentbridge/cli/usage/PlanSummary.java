package dev.agentbridge.cli.usage;

import dev.agentbridge.model.CapUse;
import dev.agentbridge.store.stats.CapPoints;
import dev.agentbridge.store.stats.Takeovers;
import dev.agentbridge.store.stats.Takeovers.Kind;
import dev.agentbridge.store.stats.Totals;
import dev.agentbridge.text.Excerpts;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The lines of {@code stats} that say whether one plan pays: what it did, what that used, and what came of it. */
record PlanSummary(Takeovers work, Totals totals) {
    private static final int LABEL_WIDTH = 11;

    String text(String plan) {
        List<String> lines = new ArrayList<>(List.of(plan));
        lines.add(line("took over", Excerpts.count(work.jobs(), "job") + ": " + kinds()));
        String label = "used";
        for (String cap : caps()) {
            lines.add(line(label, cap));
            label = "";
        }
        if (totals.writes() > 0) {
            lines.add(line("kept", totals.kept() + " of " + Excerpts.count(totals.writes(), "write")));
        }
        lines.add(line("worked", whileOthersCapped()));
        return String.join("\n", lines);
    }

    private String kinds() {
        return Stream.of(Kind.values())
                .filter(kind -> work.jobs(kind) > 0)
                .map(kind -> describe(kind, work.jobs(kind)))
                .collect(Collectors.joining(", "));
    }

    private static String describe(Kind kind, long jobs) {
        return switch (kind) {
            case TURN -> Excerpts.count(jobs, "conversation turn");
            case BUILD -> Excerpts.count(jobs, "approved plan");
            case SUBAGENT -> Excerpts.count(jobs, "subagent");
            case HAND_OVER -> jobs + " handed over";
            case ASKED -> jobs + " asked for";
        };
    }

    private List<String> caps() {
        return work.points().isEmpty()
                ? List.of("not known: no job had a reading of its caps before and after")
                : work.points().entrySet().stream()
                        .map(cap -> points(cap.getKey(), cap.getValue()))
                        .toList();
    }

    private String points(String window, CapPoints cap) {
        return BigDecimal.valueOf(cap.points()).stripTrailingZeros().toPlainString()
                + (cap.points() == 1 ? " point" : " points") + " of its "
                + StatsReport.shown(new CapUse(window, 0, null).title()) + " cap" + measuredIn(cap.measuredJobs());
    }

    private String whileOthersCapped() {
        long measured = work.jobsCheckedForCappedPlans();
        if (measured == 0) {
            return "not known: the log doesn't say whether another plan was capped";
        }
        if (work.cappedPlans().isEmpty()) {
            return "0 hours while another plan was capped" + measuredIn(measured);
        }
        List<String> plans = work.cappedPlans().stream().map(StatsReport::shown).toList();
        return length(work.whileOthersCapped()) + " while " + Excerpts.listed(plans, "or") + " was capped"
                + measuredIn(measured);
    }

    private static String length(Duration time) {
        return time.toHours() == 0
                ? Excerpts.duration(time)
                : String.format(Locale.ROOT, "%,.1f hours", time.toSeconds() / 3600.0);
    }

    private String measuredIn(long jobs) {
        return jobs == work.jobs() ? "" : " (measured in " + jobs + " of " + work.jobs() + " jobs)";
    }

    private static String line(String label, String text) {
        return "  " + label + " ".repeat(LABEL_WIDTH - label.length()) + text;
    }
}
