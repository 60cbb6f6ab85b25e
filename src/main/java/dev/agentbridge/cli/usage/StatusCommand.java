package dev.agentbridge.cli.usage;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.Table;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.BridgeState;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.core.plans.LimitText;
import dev.agentbridge.core.plans.PlanState;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.CopyUse;
import dev.agentbridge.model.Hold;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = {
            "Show each plan's caps, current usage limits, running jobs, the queue, held results and the disk space of private copies.",
            "It spends no tokens."
        },
        footer = {"  agent-bridge status", "  agent-bridge status --json"})
public final class StatusCommand implements Callable<Integer> {
    private static final int BAR_WIDTH = 20;

    private final Invocation invocation;

    @Option(names = "--json", description = "Print the status as JSON.")
    private boolean json;

    public StatusCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    private record Plan(Descriptor vendor, PlanState state) {}

    @Override
    public Integer call() {
        Bridge bridge = invocation.bridge();
        bridge.refreshCaps(/* insists= */ true);
        BridgeState state = bridge.state();
        List<Plan> plans = invocation.vendors().listed(invocation.environment()).stream()
                .flatMap(vendor -> state.plansOf(vendor.name()).stream().map(plan -> new Plan(vendor, plan)))
                .toList();
        List<Job> running = bridge.runningJobs();
        List<Outcome> held = bridge.heldResults().waiting().stream()
                .filter(job -> bridge.mayShow(job, invocation.host()))
                .toList();
        List<CopyUse> copies = bridge.copies();
        Optional<String> queue = bridge.backlog().inShort(invocation.host());
        invocation
                .out()
                .println(
                        json
                                ? asJson(plans, running, held, copies)
                                        .put("paid_usage", state.paidUsage())
                                        .put("queue", queue.orElse(null))
                                        .toPrettyString()
                                : asText(plans, state, running, queue, held, copies));
        return ExitCode.OK;
    }

    private String asText(
            List<Plan> plans,
            BridgeState state,
            List<Job> running,
            Optional<String> queue,
            List<Outcome> held,
            List<CopyUse> copies) {
        List<String> lines = new ArrayList<>();
        plans.stream().filter(plan -> plan.state().isUsers()).forEach(plan -> lines.addAll(lines(plan)));
        if (lines.isEmpty()) {
            lines.add("No agent is installed. `agent-bridge doctor` says how to install one.");
        }
        firstBack(plans).ifPresent(lines::add);
        if (!state.fallback().isEmpty()) {
            lines.add("\nYour plans, in order: "
                    + state.fallback().stream().map(Target::toString).collect(Collectors.joining(", ")));
        }
        if (state.paidUsage()) {
            lines.add("\npaid_usage is set, so a job may be billed beyond its plan.");
        }
        lines.add(running.isEmpty() ? "\nNo job is running." : "\nRunning");
        running.forEach(job -> lines.add("  " + line(job)));
        queue.ifPresent(line -> lines.add("\n" + line));
        if (!held.isEmpty()) {
            lines.add("\nHeld results, for `agent-bridge open`, `apply` or `discard`");
        }
        held.forEach(job -> lines.add("  " + heldLine(job)));
        if (!copies.isEmpty()) {
            lines.add("\nPrivate copies");
        }
        copies.forEach(use -> lines.add("  " + Excerpts.oneLine(use.workspace().toString(), 200) + ": " + use.copies()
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

    private ObjectNode asJson(List<Plan> plans, List<Job> running, List<Outcome> held, List<CopyUse> copies) {
        ObjectNode root = Json.object();
        for (Plan plan : plans) {
            ObjectNode byName = root.withObjectProperty("plans");
            Account account = plan.state().account();
            ObjectNode node = byName.objectNode()
                    .put("installed", plan.state().installed())
                    .put("login_folder", Objects.toString(account.loginFolder(), null));
            // The vendor's name alone is the key of the login that this command runs on, which comes first.
            byName.putIfAbsent(plan.vendor().name(), node);
            byName.set(account.label(), node);
            ArrayNode caps = node.putArray("caps");
            plan.state()
                    .caps()
                    .forEach(cap -> caps.addObject()
                            .put("window", cap.window())
                            .put("share", cap.share())
                            .put("resets_at", Objects.toString(cap.resetsAt(), null))
                            .put(
                                    "runs_out_at",
                                    cap.runsOutAt(invocation.now())
                                            .map(Instant::toString)
                                            .orElse(null)));
            ArrayNode limits = node.putArray("limits");
            plan.state()
                    .limits()
                    .forEach(limit -> limits.addObject()
                            .put("model", limit.target().model())
                            .put("until", limit.until().toString())
                            .put("paid", limit.paid())
                            .put("resets_at", Objects.toString(limit.resetsAt(), null)));
        }
        ArrayNode jobs = root.putArray("running");
        for (Job job : running) {
            Outcome now = job.current();
            jobs.addObject()
                    .put("job_id", job.id())
                    .put("agent", now.agent())
                    .put("mode", now.access().mode())
                    .put("cwd", Objects.toString(now.directory(), null))
                    .put("title", now.subject().title())
                    .put("task", now.subject().firstLine())
                    .put("duration_ms", now.duration().toMillis())
                    .put("activity", job.activity());
        }
        ArrayNode results = root.putArray("held");
        held.forEach(job -> results.addObject()
                .put("job_id", job.jobId())
                .put("status", job.status().wireName())
                .put("cwd", Objects.toString(job.directory(), null))
                .put("title", job.subject().title())
                .put("task", job.subject().firstLine())
                .put(
                        "expires_at",
                        job.hold().map(Hold::expiresAt).map(Excerpts::time).orElse(null)));
        ArrayNode disk = root.putArray("copies");
        copies.forEach(use -> disk.addObject()
                .put("workspace", use.workspace().toString())
                .put("copies", use.copies())
                .put("bytes", use.bytes()));
        return root;
    }
}
