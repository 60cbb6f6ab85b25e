package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.json.JsonView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Answers the permission prompts of a run when no person does. It allows a tool only if it belongs to one of the user's
 * listed MCP servers, and that server marks it as read-only.
 */
final class ReadOnlyGate {
    private static final String DENIAL = "This run may only read. Go on without this call.";

    private record Call(String tool, String input) {}

    private final AgentRun run;
    private final List<String> servers;
    private final Map<String, Call> waiting = new HashMap<>();

    ReadOnlyGate(AgentRun run, List<String> servers) {
        this.run = run;
        this.servers = servers;
    }

    /**
     * Handles a prompt. It doesn't say whether the tool is read-only, so we ask the CLI for its servers' tools. A
     * prompt that gives a reason comes from an {@code ask} rule, and is denied.
     */
    void prompt(String id, JsonView request) {
        String tool = request.get("tool_name").word();
        if (tool.startsWith("mcp__") && !request.get("decision_reason_type").exists()) {
            waiting.put(id, new Call(tool, request.get("input").json()));
            run.send(ClaudeInput.serverStatus(id));
        } else {
            run.send(ClaudeInput.deny(id, DENIAL));
        }
    }

    void status(JsonView response) {
        String id = response.get("request_id").word();
        Call call = waiting.remove(id);
        if (call == null) {
            return;
        }
        // Two tools can share a name once the CLI has replaced special characters, so all of them must be read-only.
        Set<Boolean> verdicts = new HashSet<>();
        response.get("response")
                .get("mcpServers")
                .forEachElement(server -> server.get("tools").forEachElement(tool -> {
                    String name = server.get("name").word();
                    if (UserServers.rule(name + "__" + tool.get("name").word()).equals(call.tool())) {
                        verdicts.add(servers.contains(name)
                                && tool.get("annotations").get("readOnly").isTrue());
                    }
                }));
        run.send(verdicts.equals(Set.of(true)) ? ClaudeInput.allow(id, call.input()) : ClaudeInput.deny(id, DENIAL));
    }
}
