package dev.agentbridge.mcp.compat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.json.Json;
import dev.agentbridge.mcp.tool.Arguments;
import dev.agentbridge.mcp.tool.Reply;
import dev.agentbridge.model.Status;
import java.util.List;
import java.util.Objects;

/** The {@code sessions} tool, which is also offered under the name {@code listSessions}. */
final class SessionsTool implements CompatTool {
    private static final int LISTED = 100;
    /** We read more sessions than we list, because the store also holds other agents' sessions. */
    private static final int READ = 1000;

    private final String name;
    private final Bridge bridge;

    SessionsTool(String name, Bridge bridge) {
        this.name = name;
        this.bridge = bridge;
    }

    @Override
    public Definition definition() {
        return new Definition(name, "Claude sessions that sessionId can continue, with their cost.", true, List.of());
    }

    @Override
    public Pending start(Arguments arguments, Call call) {
        return progress -> Reply.of(Status.OK, sessions().toPrettyString());
    }

    private ArrayNode sessions() {
        ArrayNode rows = Json.array();
        bridge.recentSessions(READ).stream()
                .filter(session -> session.agent().equals(CompatTools.AGENT))
                .limit(LISTED)
                .forEach(session -> rows.addObject()
                        .put("sessionId", session.id())
                        .put("model", Objects.requireNonNullElse(session.model(), "unknown"))
                        .put("createdAt", session.createdAt().toEpochMilli())
                        .put("lastUsedAt", session.lastUsedAt().toEpochMilli())
                        .put("turnCount", session.turns())
                        .put("totalCostUsd", session.costUsd()));
        return rows;
    }
}
