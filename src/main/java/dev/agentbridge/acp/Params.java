package dev.agentbridge.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.config.Environment;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.McpServer;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the fields of a request. A field of the wrong type causes a {@link Refusal} that names the field. */
final class Params {
    private Params() {}

    static String text(JsonNode parent, String field) {
        return optionalText(parent, field).orElseThrow(() -> new Refusal("\"" + field + "\" is missing."));
    }

    static Optional<String> optionalText(JsonNode parent, String field) {
        if (parent.hasNonNull(field) && !parent.get(field).isTextual()) {
            throw new Refusal("\"" + field + "\" must be a string.");
        }
        return Optional.ofNullable(Json.text(parent, field));
    }

    /** Returns the items of an array, or an empty list if the field is missing. */
    static List<JsonNode> list(JsonNode parent, String field) {
        if (parent.hasNonNull(field) && !parent.get(field).isArray()) {
            throw new Refusal("\"" + field + "\" must be an array.");
        }
        return parent.path(field).valueStream().toList();
    }

    static Path cwd(JsonNode params) {
        String cwd = text(params, "cwd");
        try {
            if (Path.of(cwd).isAbsolute()) {
                return Path.of(cwd).normalize();
            }
        } catch (InvalidPathException e) {
            throw new Refusal(
                    "\"cwd\" is not a valid path. Does it contain non-ASCII characters? " + Environment.LOCALE_FIX);
        }
        throw new Refusal("\"cwd\" must be an absolute path, not \"" + Excerpts.oneLine(cwd, 200) + "\".");
    }

    static List<McpServer> mcpServers(JsonNode params) {
        return list(params, "mcpServers").stream().map(Params::mcpServer).toList();
    }

    private static McpServer mcpServer(JsonNode server) {
        String name = text(server, "name");
        String type = optionalText(server, "type").orElse("stdio");
        return switch (type) {
            case "stdio" ->
                new McpServer.Stdio(
                        name,
                        text(server, "command"),
                        list(server, "args").stream().map(JsonNode::asText).toList(),
                        pairs(server, "env"));
            case "http" ->
                new McpServer.Remote(name, McpServer.Transport.HTTP, text(server, "url"), pairs(server, "headers"));
            case "sse" ->
                new McpServer.Remote(name, McpServer.Transport.SSE, text(server, "url"), pairs(server, "headers"));
            default ->
                throw new Refusal(
                        "The MCP server \"" + name + "\" has the type \"" + type + "\". Use stdio, http or sse.");
        };
    }

    private static Map<String, String> pairs(JsonNode server, String field) {
        Map<String, String> pairs = new LinkedHashMap<>();
        list(server, field).forEach(pair -> pairs.put(text(pair, "name"), text(pair, "value")));
        return pairs;
    }
}
