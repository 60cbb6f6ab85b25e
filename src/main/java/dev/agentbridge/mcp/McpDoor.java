package dev.agentbridge.mcp;

import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.ClientLimits;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.mcp.compat.CompatTools;
import dev.agentbridge.mcp.compat.Toolset;
import dev.agentbridge.mcp.hooks.HostEventTool;
import dev.agentbridge.mcp.protocol.StdioServer;
import dev.agentbridge.mcp.standard.StandardTools;
import dev.agentbridge.mcp.tool.RootChooser;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.mcp.tool.Toolbox;
import dev.agentbridge.mcp.tool.Waiter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** The MCP server on stdio. */
public final class McpDoor {
    /** How long calls may take to finish after the client has gone. Only probes of a CLI and undos are left by then. */
    private static final Duration LAST_REPLIES = Duration.ofSeconds(10);

    /**
     * The wait for an unknown client. It is under 60 s because Cursor's CLI drops a call then, and nothing extends
     * that.
     */
    private static final Duration DEFAULT_WAIT = Duration.ofSeconds(50);

    private static final int MAX_WAIT_SECONDS = 7 * 24 * 3600;

    private McpDoor() {}

    /**
     * Returns how long a call from this client waits for its job. An invalid variable is refused here, on each call,
     * and not when the server starts, because users see a refused call but rarely see why a server failed to start.
     */
    public static Duration patience(Environment environment, Vendors vendors, String client) {
        Toolset.check(environment);

        return environment
                .number("AGENT_BRIDGE_WAIT_SECONDS", 0, MAX_WAIT_SECONDS)
                .map(Duration::ofSeconds)
                .or(() -> vendors.limitsOf(client).map(ClientLimits::longestWait))
                .orElse(DEFAULT_WAIT);
    }

    /** Serves until the client closes stdin or stdout, and then ends every job. */
    public static void serve(Environment environment, Terminal terminal, Bridge bridge) {
        Toolset toolset = Toolset.of(environment);
        Waiter waiter = new Waiter(bridge);
        StandardTools standard = new StandardTools(environment, bridge);
        List<Tool> tools = new ArrayList<>();
        if (toolset.hasStandardTools()) {
            tools.addAll(standard.tools(waiter));
        }
        if (toolset != Toolset.BRIDGE) {
            tools.addAll(CompatTools.create(environment, bridge, waiter));
        }
        Toolbox toolbox = new Toolbox(
                tools,
                client -> patience(environment, bridge.vendors(), client),
                bridge.vendors()::limitsOf,
                (tool, asked, reason) -> bridge.refuse(tool, asked.agent(), asked.access(), asked.taskChars(), reason)
                        .jobId());
        UnaryOperator<String> instructions =
                client -> toolset.hasStandardTools() ? standard.instructions(client) : CompatTools.INSTRUCTIONS;
        HostEventTool hostEvents = new HostEventTool(bridge);
        StdioServer server = new StdioServer(
                terminal.in(), terminal.out(), toolbox, hostEvents, new RootChooser(environment), instructions);
        try {
            server.serve();
            bridge.close();
            waiter.close();
            hostEvents.close();
            server.drain(LAST_REPLIES);
        } catch (InterruptedException e) {
            bridge.close();
            Thread.currentThread().interrupt();
        }
    }
}
