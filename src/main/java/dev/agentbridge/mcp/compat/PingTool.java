package dev.agentbridge.mcp.compat;

import dev.agentbridge.config.Version;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.BridgeState;
import dev.agentbridge.mcp.tool.Arguments;
import dev.agentbridge.mcp.tool.Reply;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** The {@code status} tool, which is also offered under the name {@code ping}. */
final class PingTool implements CompatTool {

    private final String name;
    private final CompatSettings settings;
    private final Bridge bridge;

    PingTool(String name, CompatSettings settings, Bridge bridge) {
        this.name = name;
        this.settings = settings;
        this.bridge = bridge;
    }

    @Override
    public Definition definition() {
        return new Definition(
                name, "Claude Code's version and login, and the queue. Spends no tokens.", true, List.of());
    }

    @Override
    public Pending start(Arguments arguments, Call call) {
        return progress -> Reply.of(Status.OK, report(bridge.state(), bridge.health(Target.parse(CompatTools.AGENT))));
    }

    private String report(BridgeState state, AgentHealth health) {
        boolean found = health.installed();
        List<String> lines = new ArrayList<>();
        lines.add("cliFound: " + found);
        lines.add("version: " + Objects.requireNonNullElse(health.version(), "unknown"));
        lines.add("authMethod: " + (found ? authMethod(health.login()) : "none"));
        if (health.plan() != null) {
            lines.add("subscriptionType: " + health.plan());
        }
        lines.add("defaultModel: " + settings.model());
        lines.add("fallbackModel: " + settings.fallbackModel().orElse("none"));
        lines.add("serverVersion: " + Version.NUMBER);
        lines.add("nodeVersion: none");
        lines.add("javaVersion: " + Runtime.version());
        lines.add("maxConcurrent: " + state.maxConcurrent());
        lines.add("activeCount: " + state.running());
        lines.add("queueDepth: " + state.queued());
        lines.add("capabilities: bareMode=false, jsonOutput=" + found + ", jsonSchema=" + found + ", sessionResume="
                + found);
        if (health.fix() != null) {
            lines.add("fix: " + health.fix());
        }
        return String.join("\n", lines);
    }

    private static String authMethod(AgentHealth.Login login) {
        return login.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
