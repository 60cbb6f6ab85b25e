package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.McpServer;
import dev.agentbridge.text.Excerpts;
import java.util.Collection;
import java.util.Map;

/** Gives a run the MCP servers that an editor passed with the request. */
record EditorServers(AgentRun run, ExecLine line) {

    void addAll() {
        run.brief().options().mcpServers().forEach(this::add);
    }

    /**
     * Unless a server's tools are approved here, Codex runs only those that declare
     * themselves read-only.
     */
    private void add(McpServer server) {
        ObjectNode entry = Json.object();
        if (server instanceof McpServer.Stdio stdio
                && stdio.env().entrySet().stream().allMatch(this::canPassThrough)) {
            entry.put("command", stdio.command()).set("args", list(stdio.args()));
            entry.set("env_vars", list(stdio.env().keySet()));
            stdio.env().forEach(line::passToServer);
        } else if (server instanceof McpServer.Remote remote && remote.transport() == McpServer.Transport.HTTP) {
            entry.put("url", remote.url());
            remote.headers().forEach((name, value) -> line.addHeader(entry, name, value));
        } else {
            run.transcript()
                    .note("Warning: Codex ran without the MCP server " + Excerpts.oneLine(server.name(), 60)
                            + ". Codex can't use an SSE server, or a server that sets one of Codex's own variables.");
            return;
        }
        if (run.brief().access() == Access.FULL) {
            entry.put("default_tools_approval_mode", "approve");
        }
        line.set("mcp_servers." + server.name().replaceAll("[^\\w-]", "_"), entry);
    }

    /**
     * True if an MCP server's variable can be set without affecting Codex. The variable reaches the server through
     * Codex's own environment.
     */
    private boolean canPassThrough(Map.Entry<String, String> variable) {
        String present = line.variables().get(variable.getKey());
        return present == null ? !variable.getKey().startsWith("CODEX_") : present.equals(variable.getValue());
    }

    private static JsonNode list(Collection<String> items) {
        ArrayNode list = Json.array();
        items.forEach(list::add);
        return list;
    }
}
