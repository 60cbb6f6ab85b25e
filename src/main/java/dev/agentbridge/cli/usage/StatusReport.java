package dev.agentbridge.cli.usage;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.Table;
import dev.agentbridge.cli.usage.Overview.Plan;
import dev.agentbridge.core.BridgeState;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.core.plans.LimitText;
import dev.agentbridge.core.plans.PlanState;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Hold;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** The output of {@code status} for people. */
record StatusReport(Invocation invocation, Overview overview) {
    private static final int BAR_WIDTH = 20;

    String text() {
        BridgeState state = overview.state();
        List<String> lines = new ArrayList<>();
        overview.plans().stream().filter(plan -> plan.state().isUsers()).forEach(plan -> lines.addAll(lines(plan)));
        if (lines.isEmpty()) {
            lines.add("No agent is installed. `agent-bridge doctor` says how to install one.");
        }
        firstBack(overview.plans()).ifPresent(lines::add);
        if (!state.fallback().isEmpty()) {
            lines.add("\nYour plans, in order: "
                    + state.fallback().stream().map(Target::toString).collect(Collectors.joining(", ")));
        }
        if (state.paidUsage()) {
            lines.add("\npaid_usage is set, so a job may be billed beyond its plan.");
        }
        lines.add(overview.running().isEmpty() ? "\nNo job is running." : "\nRunning");
        overview.running().forEach(job -> lines.add("  " + line(job)));
        overview.queue().ifPresent(line -> lines.add("\n" + line));
        if (!overview.held().isEmpty()) {
            lines.add("\nHeld results, for `agent-bridge open`, `apply` or `discard`");
        }
        overview.held().forEach(job -> lines.add("  " + heldLine(job)));
        if (!overview.copies().isEmpty()) {
            lines.add("\nPrivate copies");
        }
        overview.copies()
                .forEach(
                        use -> lines.add("  " + Excerpts.oneLine(use.workspace().toString(), 200) + ": " + use.copies()
                                + ", taking about " + Excerpts.size(use.bytes())));
        return String.join("\n", lines);
    }

    private List<String> lines(Plan plan) {
        PlanState state = plan.state();
        Account account = state.account();
        List<String> lines = new ArrayList<>();
        lines.add(plan.vendor().title()
                + (account.name() == null ? "" : " (" + account.label() + ")")
                + (account.loginFolder() == null
                        ? ""
                        : ", with the login in "
                                + Excerpts.oneLine(account.loginFolder().toString(), 200)));
        if (!state.caps().isEmpty()) {
            lines.add(Table.of(state.caps().stream().map(this::row).toList(), 4));
        } else if (state.knownLimits().isEmpty()) {
            lines.add(
                    plan.vendor().has(Descriptor.Trait.REPORTS_CAPS)
                            ? "  Its current usage is unknown. The agent's next answer will report it."
                            : "  It does not report its usage, so a limit shows only when it refuses a call.");
        }
        state.knownLimits().forEach(limit -> lines.add("  " + line(limit)));
        return lines;
    }

    private List<String> row(CapUse cap) {
        int filled = (int) Math.max(0, Math.min(BAR_WIDTH, cap.share() * BAR_WIDTH));
        String reset = cap.resetsAt() == null ? "" : "resets " + invocation.localTime(cap.resetsAt());
        return List.of(
                "  " + Excerpts.oneLine(cap.title(), 40),
                "█".repeat(filled)
                        + "░".repeat(BAR_WIDTH - filled)
                        + String.format(Locale.ROOT, " %3.0f%%", cap.share() * 100),
                reset,
                cap.pace(invocation.now(), invocation::localTime));
    }

    private String line(ActiveLimit limit) {
        String model = limit.target().model();
        String shown = ActiveLimit.DEFAULT_MODEL.equals(model) ? "its default model" : model;
        return "At its limit" + (shown == null ? "" : " for " + Excerpts.oneLine(shown, 80)) + "; "
                + LimitText.outlook(limit, invocation.now(), invocation::localTime) + ".";
    }

    /** Names the plan that is back first, if there are several and none of them can work now. */
    private Optional<String> firstBack(List<Plan> plans) {
        List<PlanState> states =
                plans.stream().map(Plan::state).filter(PlanState::isUsers).toList();
        if (states.size() < 2
                || states.stream().anyMatch(state -> state.backAt().isEmpty())) {
            return Optional.empty();
        }
        return states.stream()
                .min(Comparator.comparing(state -> state.backAt().orElseThrow()))
                .map(first -> "\nEvery plan is at its limit. " + first.account().label() + " is back first, at "
                        + invocation.localTime(first.backAt().orElseThrow()) + ".");
    }

    private static String line(Job job) {
        Outcome now = job.current();
        return String.join(
                "  ",
                job.id(),
                Excerpts.oneLine(now.target().plan(), 80),
                now.access().mode(),
                Excerpts.duration(now.duration()),
                Excerpts.oneLine(String.valueOf(now.directory()), 200),
                Excerpts.oneLine(now.subject().title(), 40) + ": " + Excerpts.oneLine(job.activity(), 80));
    }

    private String heldLine(Outcome job) {
        return String.join(
                "  ",
                job.jobId(),
                Receipt.state(job),
                job.hold()
                        .map(Hold::expiresAt)
                        .map(end -> "expires " + invocation.localTime(end))
                        .orElse("kept by the queue"),
                Excerpts.oneLine(String.valueOf(job.directory()), 200),
                Excerpts.oneLine(job.subject().title(), 60));
    }
}
