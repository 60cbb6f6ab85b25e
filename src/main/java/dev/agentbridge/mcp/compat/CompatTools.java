package dev.agentbridge.mcp.compat;

import dev.agentbridge.config.Environment;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.mcp.tool.Waiter;
import java.util.List;

/** The toolset of claude-mcp-bridge. */
public final class CompatTools {
    public static final String INSTRUCTIONS = """
            Puts questions to Claude Code, on the user's Claude subscription. \
            Use query for plans, architecture and review, structured for JSON that fits a schema, \
            and search for current facts with their sources. \
            Claude sees nothing but the prompt, the files and the working directory.""";

    static final String AGENT = "claude";

    private CompatTools() {}

    public static List<Tool> create(Environment environment, Bridge bridge, Waiter waiter) {
        CompatSettings query = new CompatSettings(environment, PromptKind.QUERY);
        return List.of(
                new PromptTool(PromptKind.QUERY, environment, bridge, waiter),
                new PromptTool(PromptKind.SEARCH, environment, bridge, waiter),
                new PromptTool(PromptKind.STRUCTURED, environment, bridge, waiter),
                new PingTool("status", query, bridge),
                new PingTool("ping", query, bridge),
                new SessionsTool("sessions", bridge),
                new SessionsTool("listSessions", bridge));
    }
}
