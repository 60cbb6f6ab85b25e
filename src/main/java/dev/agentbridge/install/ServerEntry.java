package dev.agentbridge.install;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Our entry in a client's list of MCP servers. How it starts is ours to set; the rest is the user's to change. */
record ServerEntry(Path launcher) {
    private static final String SERVERS = "mcpServers";

    static JsonNode in(JsonFile file) throws IOException {
        return file.get(path());
    }

    /** A file that never had our entry needn't be readable for us to be done with it. */
    static boolean mayBeIn(Path file) throws IOException {
        return Files.isRegularFile(file) && JsonFile.read(file).mentions('"' + Layout.SERVER_NAME + '"');
    }

    /** The names that lead to the entry, or to something inside it. */
    static String[] path(String... inside) {
        return Stream.concat(Stream.of(SERVERS, Layout.SERVER_NAME), Stream.of(inside))
                .toArray(String[]::new);
    }

    boolean isOurs(JsonNode entry) {
        return launcher.toString().equals(Json.text(entry, "command"));
    }

    /** Cursor starts global servers in the home directory, so it has to name the workspace. */
    JsonText addForCursor(JsonText config) throws IOException {
        return withDefault(add(config), TextNode.valueOf("${workspaceFolder}"), path("env", "AGENT_BRIDGE_WORKSPACE"));
    }

    /** Without {@code alwaysLoad}, Claude Code may start the subagent before the server is up, with no tools. */
    JsonText addForClaude(JsonText config) throws IOException {
        return withDefault(add(config), BooleanNode.TRUE, path("alwaysLoad"));
    }

    private JsonText add(JsonText config) throws IOException {
        if (!config.get(path("url")).isMissingNode()) {
            throw new Refusal("a remote server is already named \"" + Layout.SERVER_NAME + "\"");
        }
        JsonText added = config.with(TextNode.valueOf("stdio"), path("type"))
                .with(TextNode.valueOf(launcher.toString()), path("command"));
        // Arguments from an entry written by hand, such as -jar, would stop the launcher from serving.
        return added.get(path("args")).isEmpty() ? added : added.with(Json.array(), path("args"));
    }

    private static JsonText withDefault(JsonText config, JsonNode value, String[] path) throws IOException {
        return config.get(path).isMissingNode() ? config.with(value, path) : config;
    }
}
