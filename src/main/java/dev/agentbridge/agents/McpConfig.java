package dev.agentbridge.agents;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.McpServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Writes the {@code mcpServers} file that both Claude and Cursor read. */
public final class McpConfig {
    private McpConfig() {}

    /** Puts the file where a vendor wants it, and returns the path to give its CLI. */
    public interface Placement {
        Path write(byte[] config) throws IOException;
    }

    /**
     * Writes the file and returns its path. Returns empty if there are no servers, or if the file can't be written: an
     * answer without the servers is better than no answer.
     */
    public static Optional<Path> write(AgentRun run, ObjectNode usersOwn, Placement placement) {
        List<McpServer> servers = run.brief().options().mcpServers();
        try {
            return servers.isEmpty() && usersOwn.isEmpty()
                    ? Optional.empty()
                    : Optional.of(placement.write(of(usersOwn, servers)));
        } catch (IOException e) {
            run.transcript()
                    .note("Warning: Could not write the MCP servers' configuration (" + e
                            + "), so the agent ran without them.");
            return Optional.empty();
        }
    }

    private static byte[] of(ObjectNode usersOwn, List<McpServer> servers) {
        ObjectNode config = Json.object();
        ObjectNode entries = config.putObject("mcpServers").setAll(usersOwn);
        for (McpServer server : servers) {
            ObjectNode entry = entries.putObject(server.name());
            if (server instanceof McpServer.Stdio stdio) {
                entry.put("type", "stdio").put("command", stdio.command());
                stdio.args().forEach(entry.putArray("args")::add);
                stdio.env().forEach(entry.putObject("env")::put);
            } else if (server instanceof McpServer.Remote remote) {
                entry.put("type", remote.transport().name().toLowerCase(Locale.ROOT))
                        .put("url", remote.url());
                remote.headers().forEach(entry.putObject("headers")::put);
            }
        }
        return config.toString().getBytes(UTF_8);
    }
}
