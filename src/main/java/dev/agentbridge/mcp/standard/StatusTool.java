package dev.agentbridge.mcp.standard;

import dev.agentbridge.config.Version;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.BridgeState;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.core.plans.LimitText;
import dev.agentbridge.core.plans.PlanState;
import dev.agentbridge.mcp.tool.Arguments;
import dev.agentbridge.mcp.tool.Reply;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.mcp.tool.Tool.Call;
import dev.agentbridge.mcp.tool.Tool.Definition;
import dev.agentbridge.mcp.tool.Tool.Pending;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Hold;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Session;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.LocalTimes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The {@code bridge_status} tool. */
final class StatusTool implements Tool {
    private static final int RECENT = 5;
    private static final int MOST_HELD = 20;
    private static final Definition DEFINITION = new Definition(
            "bridge_status",
            "Logins, usage limits, the queue, recent jobs and sessions. Spends no tokens.",
            true,
            List.of());

    private final Bridge bridge;

    StatusTool(Bridge bridge) {
        this.bridge = bridge;
    }

    @Override
    public Definition definition() {
        return DEFINITION;
    }

    @Override
    public boolean needsClientsDirectory(Arguments arguments) {
        return true;
    }

    @Override
    public Pending start(Arguments arguments, Call call) {
        return progress -> Reply.of(Status.OK, report(call), "status: ok");
    }

    private String report(Call call) {
        bridge.refreshCaps(/* insists= */ false);
        BridgeState state = bridge.state();
        List<String> lines = new ArrayList<>();
        lines.add("agent-bridge " + Version.NUMBER);
        bridge.health().forEach(health -> lines.addAll(agent(health, state)));
        lines.add("queue: " + state.running() + " running of at most " + state.maxConcurrent() + ", " + state.queued()
                + " waiting");
        lines.add("wait: "
                + (call.patience().equals(Call.UNLIMITED)
                        ? "no limit"
                        : call.patience().toSeconds() + " s"));
        lines.add("writes: " + (state.readOnly() ? "refused (read-only)" : "allowed"));
        lines.add("paid usage: " + (state.paidUsage() ? "allowed by paid_usage" : "stops a job"));
        lines.add("fallback: "
                + (state.fallback().isEmpty()
                        ? "off"
                        : state.fallback().stream().map(Target::toString).collect(Collectors.joining(", "))));
        lines.add("default directory: " + Objects.requireNonNullElse(call.directory(), state.defaultDirectory()));
        lines.add("log: " + state.logFile());
        String host = bridge.vendors().hostOf(call.client());
        List<Outcome> jobs = bridge.recentJobs(RECENT).stream()
                .filter(job -> bridge.mayShow(job, host))
                .toList();
        bridge.backlog().inShort(host).ifPresent(line -> lines.add("the user's queue of tasks: " + line));
        lines.add(section("recent jobs", jobs, StatusTool::job));
        List<Outcome> held = bridge.heldResults().waiting().stream()
                .filter(job -> bridge.mayShow(job, host))
                .toList();
        lines.add(section("held results", held.stream().limit(MOST_HELD).toList(), StatusTool::held));
        if (held.size() > MOST_HELD) {
            lines.add("  and " + (held.size() - MOST_HELD) + " more");
        }
        lines.add(section("recent sessions", bridge.recentSessions(RECENT), StatusTool::session));
        return String.join("\n", lines);
    }

    private List<String> agent(AgentHealth health, BridgeState state) {
        String agent = health.agent();
        List<String> lines = new ArrayList<>();
        lines.add(agent + ": " + (health.installed() ? installation(health) : "not installed"));
        if (health.fix() != null) {
            lines.add("  fix: " + health.fix());
        }
        lines.add("  default model: " + state.defaultModels().getOrDefault(agent, "the CLI's own"));
        state.plansOf(agent).forEach(plan -> lines.addAll(account(plan)));
        return lines;
    }

    private List<String> account(PlanState plan) {
        Account account = plan.account();
        List<String> lines = new ArrayList<>();
        if (account.name() != null) {
            lines.add("  account " + account.label() + ":");
        }
        if (account.loginFolder() != null) {
            lines.add("  login folder: " + account.loginFolder());
        }
        for (CapUse cap : plan.caps()) {
            String pace = cap.pace(bridge.now(), LocalTimes::withDay);
            lines.add("  " + cap.window() + " cap: " + cap.percentUsed() + "% used" + resets(cap.resetsAt())
                    + (pace.isEmpty() ? "" : "; " + pace));
        }
        plan.knownLimits()
                .forEach(limit -> lines.add("  usage limit on " + limit.target() + ": "
                        + LimitText.outlook(limit, bridge.now(), LocalTimes::withDay)));
        return lines;
    }

    private static String installation(AgentHealth health) {
        String login = switch (health.login()) {
            case SUBSCRIPTION -> "logged in with a subscription";
            case API_KEY -> "logged in with an API key";
            case CLOUD_PROVIDER -> "logged in through a cloud provider";
            case NONE -> "not logged in";
            case UNKNOWN -> "login unknown";
        };
        return "version " + Objects.requireNonNullElse(health.version(), "unknown") + ", " + login
                + (health.plan() == null ? "" : " (" + health.plan() + ")");
    }

    private static String job(Outcome job) {
        return job.jobId() + " " + Receipt.state(job) + ", "
                + named(job.target().plan(), job.shownModel()) + ", "
                + job.access().mode() + ", " + Excerpts.duration(job.duration()) + ", started "
                + LocalTimes.withDay(job.createdAt())
                + (job.directory() == null ? "" : ", in " + job.directory())
                + (job.subject().title().isEmpty() ? "" : ": " + job.subject().title());
    }

    private static String held(Outcome job) {
        return job.jobId()
                + job.hold()
                        .map(Hold::expiresAt)
                        .map(end -> " expires " + LocalTimes.withDay(end))
                        .orElse(" is kept by the queue")
                + ", in " + job.directory() + ": " + job.subject().title();
    }

    private static String session(Session session) {
        String cost =
                session.costUsd() > 0 ? String.format(Locale.ROOT, ", $%.4f at list price", session.costUsd()) : "";
        return session.id() + " " + named(session.agent(), session.model()) + ", "
                + Excerpts.count(session.turns(), "turn") + cost + ", last used "
                + LocalTimes.withDay(session.lastUsedAt())
                + ", in "
                + session.directory();
    }

    private static <T> String section(String title, List<T> items, Function<T, String> line) {
        String lines = items.stream().map(item -> "\n  " + line.apply(item)).collect(Collectors.joining());
        return title + ":" + (items.isEmpty() ? " none" : lines);
    }

    /**
     * Names an agent and its model. It avoids the form {@code agent:model}, because a CLI may report a display name,
     * which a caller must not take for a model id.
     */
    private static String named(String agent, @Nullable String model) {
        return (agent.isEmpty() ? "no agent" : agent) + (model == null ? "" : " (" + Excerpts.oneLine(model, 80) + ")");
    }

    private static String resets(@Nullable Instant instant) {
        return instant == null ? "" : ", resets " + LocalTimes.withDay(instant);
    }
}
