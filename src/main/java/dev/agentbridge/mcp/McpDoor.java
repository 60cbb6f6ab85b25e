package dev.agentbridge.mcp;

import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.mcp.compat.CompatTools;
import dev.agentbridge.mcp.protocol.StdioServer;
import dev.agentbridge.mcp.standard.StandardTools;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.mcp.tool.Toolbox;
import dev.agentbridge.mcp.tool.Waiter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The MCP server on stdio. */
public final class McpDoor {
    /** After the client has gone, only probes of a CLI and undos are still at work. */
    private static final Duration LAST_REPLIES = Duration.ofSeconds(10);

    private McpDoor() {}

    /** Throws the refusal that every call would get while one of the door's own variables is faulty. */
    public static void checkSettings(Environment environment) {
        Duration unused = new DoorSettings(environment).patience("");
    }

    /** Returns when the client has closed stdin or stdout, with every job ended. */
    public static void serve(Environment environment, Terminal terminal, Bridge bridge) {
        DoorSettings settings = new DoorSettings(environment);
        Toolset toolset = settings.toolset();
        Waiter waiter = new Waiter(bridge);
        List<Tool> tools = new ArrayList<>();
        if (toolset != Toolset.CLAUDE_MCP_BRIDGE) {
            tools.addAll(StandardTools.create(bridge, waiter));
        }
        if (toolset != Toolset.BRIDGE) {
            tools.addAll(CompatTools.create(environment, bridge, waiter));
        }
        Toolbox toolbox = new Toolbox(
                tools,
                settings::patience,
                (tool, asked, reason) -> bridge.refuse(tool, asked.agent(), asked.access(), asked.taskChars(), reason)
                        .jobId());
        String instructions =
                toolset == Toolset.CLAUDE_MCP_BRIDGE ? CompatTools.INSTRUCTIONS : StandardTools.INSTRUCTIONS;
        StdioServer server = new StdioServer(terminal.in(), terminal.out(), toolbox, instructions);
        try {
            server.serve();
            bridge.close();
            waiter.close();
            server.drain(LAST_REPLIES);
        } catch (InterruptedException e) {
            bridge.close();
            Thread.currentThread().interrupt();
        }
    }
}
