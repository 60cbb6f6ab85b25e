package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Brief;
import dev.agentbridge.process.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The user's own MCP servers that {@code claude_mcp_servers} lists. A repository's are never among them.
 *
 * @param entries as in {@code mcpServers}; may hold secrets
 * @param managed whether a company lists the servers, in which case the CLI starts those and takes no others
 */
record UserServers(List<String> names, ObjectNode entries, boolean managed) {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)(?::-[^}]*)?}");

    private static final String PREFIX = "CLAUDE_CODE_SHELL_PREFIX";

    /** Takes the empty folder, the directory, the user's own prefix, and the line that the CLI quoted for a shell. */
    private static final String LEAD_BACK = """
            shell=${SHELL:-bash}
            if [ . -ef "$1" ]; then cd "$2" || exit; export CLAUDE_PROJECT_DIR="$2"; shell=/bin/sh; fi
            if [ -n "$3" ]; then exec "$3" "$4"; fi
            exec "$shell" -c "$4"
            """;

    /** A run with its own list of tools gets no servers. */
    static List<String> listed(VendorCli cli, Brief brief) {
        return brief.options().tools() != null
                ? List.of()
                : cli.userRules().mcpServers().getOrDefault("claude", List.of());
    }

    static UserServers find(AgentRun run, VendorCli cli, UserSettings settings) throws IOException {
        Environment environment = cli.environment();
        List<String> names = listed(cli, run.brief());
        Path company = Claude.managed("managed-mcp.json");
        boolean managed = Files.exists(company);
        Path file = managed ? company : Claude.stateFile(environment);
        ObjectNode entries = Json.object();
        JsonNode config = names.isEmpty() ? entries : JsonFile.read(file).get();
        for (String name : names) {
            // A server of local scope is kept under its project, and beats one of user scope.
            Optional<JsonNode> entry = Stream.concat(
                            Repositories.projectFolders(run.brief().origin(), environment.userHome()).stream()
                                    .map(folder -> config.path("projects")
                                            .path(folder.toString().replace('\\', '/'))),
                            Stream.of(config))
                    .map(scope -> scope.path("mcpServers").path(name))
                    .filter(JsonNode::isObject)
                    .findFirst();
            if (settings.isSwitchedOff(name, run.brief().origin())) {
                run.transcript()
                        .note("The MCP server \"" + name + "\" is switched off for this project in Claude Code.");
            } else if (entry.isPresent()) {
                entries.set(name, expanded(entry.get(), environment));
            } else {
                run.transcript().note("claude_mcp_servers lists \"" + name + "\", which is not in " + file + ".");
            }
        }
        return new UserServers(entries.propertyStream().map(Map.Entry::getKey).toList(), entries, managed);
    }

    /** The start of the names of a server's tools, and the rule that allows them all. */
    static String rule(String server) {
        return "mcp__" + server.replaceAll("[^\\w-]", "_");
    }

    /**
     * The CLI starts servers where it looks for the project's settings. Its prefix for commands leads them back to the
     * directory, and leaves their entries as a company's allow and deny lists know them.
     */
    void startInDirectory(AgentRun run, Path configRoot, Map<String, String> variables) throws IOException {
        boolean any = managed
                || !names.isEmpty()
                || !run.brief().options().mcpServers().isEmpty();
        if (any && !OperatingSystem.WINDOWS) {
            Path script = Shell.writeScript(
                    run.files().resolve("prefix"),
                    List.of(
                            "/bin/sh",
                            "-c",
                            LEAD_BACK,
                            "sh",
                            configRoot.toString(),
                            run.directory().toString(),
                            variables.getOrDefault(PREFIX, "")));
            if (Files.isExecutable(script)) {
                variables.put(PREFIX, script.toString());
            }
        }
    }

    /** The CLI would do this, but it doesn't inherit the user's secrets. */
    private static JsonNode expanded(JsonNode entry, Environment environment) throws IOException {
        return Json.mapper()
                .readTree(VARIABLE.matcher(entry.toString())
                        .replaceAll(use -> Matcher.quoteReplacement(environment
                                .get(use.group(1))
                                .map(value -> new String(
                                        JsonStringEncoder.getInstance().quoteAsString(value)))
                                .orElse(use.group()))));
    }
}
