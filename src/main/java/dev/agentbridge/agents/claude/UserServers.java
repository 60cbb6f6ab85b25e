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
 * @param entries the servers' entries as in {@code mcpServers}, which may hold secrets
 * @param managed whether a company lists the servers, in which case the CLI starts those and takes no others
 */
record UserServers(List<String> names, ObjectNode entries, boolean managed) {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)(?::-[^}]*)?}");

    private static final String PREFIX = "CLAUDE_CODE_SHELL_PREFIX";

    /**
     * This script moves a command from the empty configuration folder to the run's directory. It takes those two
     * folders, the user's own shell prefix, and the command line that the CLI quoted for a shell.
     */
    private static final String ENTER_DIRECTORY = """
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

    /** Returns the prefix of a server's tool names, which is also the rule that allows all of its tools. */
    static String rule(String server) {
        return "mcp__" + server.replaceAll("[^\\w-]", "_");
    }

    /**
     * Makes the MCP servers start in the run's directory. The CLI starts them where it looks for the project's
     * settings, which is our empty folder. We correct that with its shell prefix and leave their entries unchanged, so
     * that a company's allow and deny lists still match them. The same goes for the hooks that a skill brings.
     */
    void startInDirectory(AgentRun run, Path configRoot, boolean hasSkills, Map<String, String> variables)
            throws IOException {
        boolean any = managed
                || hasSkills
                || !names.isEmpty()
                || !run.brief().options().mcpServers().isEmpty();
        if (any && !OperatingSystem.WINDOWS) {
            Path script = Shell.writeScript(
                    run.files().resolve("prefix"),
                    List.of(
                            "/bin/sh",
                            "-c",
                            ENTER_DIRECTORY,
                            "sh",
                            configRoot.toString(),
                            run.directory().toString(),
                            variables.getOrDefault(PREFIX, "")));
            if (Files.isExecutable(script)) {
                variables.put(PREFIX, script.toString());
            }
        }
    }

    /** Fills in the variables in an entry. The CLI would do this itself, but it doesn't inherit the user's secrets. */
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
