package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.process.Command;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The arguments and variables of one {@code codex exec}, while they are being put together. */
final class ExecLine {
    private final List<String> arguments = new ArrayList<>();
    private final Map<String, String> variables;
    private final Set<String> hidden;

    ExecLine(CodexCredentials credentials) {
        this.variables = credentials.variables();
        this.hidden = credentials.hiddenFromCommands();
    }

    /** Codex's own variables, in a map that the caller may change. */
    Map<String, String> variables() {
        return variables;
    }

    /** The names of the variables that Codex needs, and that the model's commands must not see. */
    Set<String> hidden() {
        return hidden;
    }

    Command startingIn(Path directory) {
        return new Command(arguments, directory, variables);
    }

    void add(String... more) {
        arguments.addAll(List.of(more));
    }

    void set(String key, String value) {
        set(key, TextNode.valueOf(value));
    }

    void set(String key, JsonNode value) {
        if (!value.isMissingNode()) {
            add("-c", key + "=" + Toml.value(value));
        }
    }

    /** Sets a table's keys one by one, unless it has a name that Codex would take apart at its dots. */
    void setEach(String key, JsonNode value) {
        if (value.isObject()
                && value.propertyStream().allMatch(entry -> entry.getKey().matches("[\\w-]+"))) {
            value.forEachEntry((name, inner) -> setEach(key + "." + name, inner));
        } else {
            set(key, value);
        }
    }

    /** Puts the value in a new variable and returns the variable's name. As an argument, other users could see it. */
    String secret(String value) {
        String name = "AGENT_BRIDGE_SECRET_" + hidden.size();
        hidden.add(name);
        variables.put(name, value);
        return name;
    }

    /** Gives a provider or a server a header, whose value may be a secret. */
    void addHeader(ObjectNode table, String name, String value) {
        table.withObjectProperty("env_http_headers").put(name, secret(value));
    }

    /** Gives Codex a variable for one of its MCP servers. Commands see it only if Codex had it already. */
    void passToServer(String name, String value) {
        if (variables.put(name, value) == null) {
            hidden.add(name);
        }
    }
}
