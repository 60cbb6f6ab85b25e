package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Claude's settings files for one directory, and the plain values among them that must outlive switching those files
 * off: the login method, the provider, and whatever takes a feature away.
 */
final class UserSettings {
    private static final List<String> KEPT = List.of(
            "apiKeyHelper",
            "awsAuthRefresh",
            "awsCredentialExport",
            "gcpAuthRefresh",
            "forceLoginMethod",
            "forceLoginOrgUUID",
            "model",
            "language",
            "modelOverrides",
            "attribution",
            "includeCoAuthoredBy",
            "includeGitInstructions",
            "availableModels",
            "enforceAvailableModels",
            "allowedMcpServers",
            "allowedHttpHookUrls",
            "httpHookAllowedEnvVars",
            // A run with the default of 30 days would delete conversations that the user chose to keep.
            "cleanupPeriodDays");

    /** A project's list counts where the user has none, since it can then only take something away. */
    private static final List<String> ALLOW_LISTS = List.of("availableModels", "allowedMcpServers");

    /** The variables that a project may turn on, because they only keep data from leaving. */
    private static final List<String> PRIVACY_VARIABLES = List.of(
            "DISABLE_TELEMETRY",
            "DISABLE_ERROR_REPORTING",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
            "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB");

    private final Environment environment;
    private final SettingsSource user;
    private final JsonNode state;
    private final Map<String, String> stateVariables;
    private final List<SettingsSource> projects = new ArrayList<>();
    private final List<SettingsSource> readByHand = new ArrayList<>();
    private final List<SettingsSource> managed = new ArrayList<>();
    private final ArrayNode excludes = Json.array();

    /** What one of the project's files sets. */
    record ProjectValue(Path file, String text) {}

    /** Reads the user's own files. */
    UserSettings(Environment environment) {
        this.environment = environment;
        user = SettingsSource.user(environment);
        user.json().path("claudeMdExcludes").forEach(excludes::add);
        state = readState(environment);
        stateVariables = variablesIn(state);
    }

    /** A project's files count only where they restrict: up to the repository's root, and the main checkout's local one. */
    void addProject(Path directory) {
        Path home = environment.userHome();
        Repositories.projectFolders(directory, home).forEach(folder -> projects.addAll(SettingsSource.in(folder)));
        // Started in the home folder, Claude takes the local file there for the project's.
        if (Folders.isSame(directory, home)) {
            SettingsSource.in(directory).stream()
                    .filter(source ->
                            !Folders.isSame(source.file().path(), user.file().path()))
                    .forEach(projects::add);
        }
        projects.forEach(project -> project.json().path("claudeMdExcludes").forEach(excludes::add));
        Stream.concat(
                        Repositories.projectRoot(directory, home)
                                .map(root -> Repositories.mainWorkTree(root).resolve(SettingsSource.LOCAL))
                                .stream(),
                        Stream.of(directory.resolve(SettingsSource.LOCAL), directory.resolve(SettingsSource.SHARED)))
                .distinct()
                .flatMap(file -> projects.stream()
                        .filter(source -> source.file().path().equals(file))
                        .limit(1))
                .forEach(readByHand::add);
        managed.addAll(SettingsSource.managed(environment, directory));
    }

    SettingsSource user() {
        return user;
    }

    /** The project's files that the CLI reads when started by hand, the strongest first. */
    List<SettingsSource> readByHand() {
        return readByHand;
    }

    /** The CLI reads these itself, but their rules also decide what we open to it, and must hold in a copy. */
    List<SettingsSource> managed() {
        return managed;
    }

    List<SettingsSource> all() {
        return Stream.of(List.of(user), projects, managed).flatMap(List::stream).toList();
    }

    /** True if the user has answered yes to Claude's own question whether to trust this folder's repository. */
    boolean isTrustedInClaude(Path folder) {
        return stateOf(folder)
                .anyMatch(project -> project.path("hasTrustDialogAccepted").booleanValue());
    }

    /** True if the user has switched this MCP server off for the project, with {@code /mcp}. */
    boolean isSwitchedOff(String server, Path directory) {
        return stateOf(directory)
                .flatMap(project -> project.path("disabledMcpServers").valueStream())
                .anyMatch(name -> name.asText().equals(server));
    }

    /** The plugins that the user's file enables, and those that the project's do. A project can't switch one off. */
    Set<String> enabledPlugins() {
        return Stream.concat(Stream.of(user), readByHand.stream())
                .flatMap(source -> source.json().path("enabledPlugins").propertyStream())
                .filter(plugin -> plugin.getValue().booleanValue())
                .map(Map.Entry::getKey)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    List<String> skippedInstructions() {
        return excludes.valueStream().map(JsonNode::asText).toList();
    }

    void skipInstructions(String glob) {
        excludes.add(glob);
    }

    /** What the project would make of the setting at this JSON pointer, in a run by hand. */
    Optional<ProjectValue> projectValue(String pointer) {
        return readByHand.stream()
                .filter(source -> source.json().at(pointer).isValueNode())
                .map(source -> new ProjectValue(
                        source.file().path(),
                        source.json().at(pointer).asText("").strip()))
                .findFirst();
    }

    ObjectNode kept() {
        ObjectNode kept = Json.object();
        JsonNode own = user.json();
        KEPT.stream().filter(own::hasNonNull).forEach(key -> kept.set(key, own.get(key)));
        Stream.concat(Stream.of(user), readByHand.stream()).forEach(source -> keepLimits(source.json(), kept));
        // In case --add-dir brings the project's plugins, and so their hooks, along with its CLAUDE.md.
        projects.stream()
                .flatMap(project -> project.json().path("enabledPlugins").propertyStream())
                .forEach(plugin -> kept.withObjectProperty("enabledPlugins").put(plugin.getKey(), false));
        // The CLI lays its state file's variables over those that it inherits.
        variables().forEach((name, value) -> {
            if (!stateVariables.getOrDefault(name, value).equals(value)) {
                kept.withObjectProperty("env").put(name, value);
            }
        });
        if (!excludes.isEmpty()) {
            kept.set("claudeMdExcludes", excludes);
        }
        return kept;
    }

    private void keepLimits(JsonNode settings, ObjectNode kept) {
        // Switching all hooks off would also drop those that guard files.
        settings.forEachEntry((key, value) -> {
            if (key.startsWith("disable") && value.booleanValue() && !key.equals("disableAllHooks")) {
                kept.put(key, true);
            }
        });
        settings.path("deniedMcpServers")
                .forEach(server -> kept.withArrayProperty("deniedMcpServers").add(server));
        ALLOW_LISTS.stream()
                .filter(key -> settings.path(key).isArray() && !user.json().hasNonNull(key))
                .forEach(key -> settings.path(key).forEach(kept.withArrayProperty(key)::add));
    }

    /** The user's {@code env} blocks. A project can't give a key, but can take one away. */
    Map<String, String> variables() {
        Map<String, String> variables = new HashMap<>(stateVariables);
        variables.putAll(variablesIn(user.json()));
        for (String name : PRIVACY_VARIABLES) {
            projectValue("/env/" + name)
                    .filter(set -> set.text().matches("(?i)1|true"))
                    .ifPresent(set -> variables.put(name, "1"));
        }
        for (String key : ClaudeLogin.API_KEYS) {
            projectValue("/env/" + key).filter(set -> set.text().isEmpty()).ifPresent(set -> variables.put(key, ""));
        }
        return variables;
    }

    /**
     * No flag keeps the CLI from the variables in its state file, but a setting beats them. So this adds an empty value
     * to {@code settings} for each API key there that is not among the variables which the run is meant to get.
     */
    void blankStateKeys(ObjectNode settings, Map<String, String> passed) {
        ClaudeLogin.API_KEYS.stream()
                .filter(key -> stateVariables.containsKey(key) && !passed.containsKey(key))
                .forEach(key -> settings.withObjectProperty("env").put(key, ""));
    }

    /** Empty when there is none. */
    String keyHelper() {
        return user.json().path("apiKeyHelper").asText("").strip();
    }

    /** What the CLI's state file has for the folders of this directory's repository, and for its main checkout. */
    private Stream<JsonNode> stateOf(Path directory) {
        Optional<Path> root = Repositories.projectRoot(directory, environment.userHome());
        return Stream.concat(
                        Repositories.projectFolders(directory, environment.userHome()).stream(),
                        root.map(Repositories::mainWorkTree).stream())
                .map(folder -> state.path("projects").path(folder.toString().replace('\\', '/')));
    }

    private static Map<String, String> variablesIn(JsonNode settings) {
        return settings.path("env")
                .propertyStream()
                .filter(entry ->
                        entry.getValue().isValueNode() && !entry.getValue().isNull())
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().asText()));
    }

    /** The CLI takes no variables from a damaged file either, and reports it itself. */
    private static JsonNode readState(Environment environment) {
        try {
            return JsonFile.read(Claude.stateFile(environment)).get();
        } catch (IOException | Refusal e) {
            return Json.object();
        }
    }
}
