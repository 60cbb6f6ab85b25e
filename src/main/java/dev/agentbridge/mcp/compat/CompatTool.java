package dev.agentbridge.mcp.compat;

import dev.agentbridge.mcp.tool.Reply;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.model.Status;

/** A tool that words its errors as claude-mcp-bridge does. */
interface CompatTool extends Tool {
    String ERROR = "Error: ";

    @Override
    default Reply rejection(Status status, String reason) {
        return Reply.of(status, ERROR + reason);
    }
}
