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
 * Claude's settings files for one directory. The CLI is told not to read them, so this class also picks the plain
 * values that a run must still get: the login method, the provider, and anything that turns a feature off.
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

    /** A project's version of these lists applies if the user has none, since it can then only restrict Claude. */
    private static final List<String> ALLOW_LISTS = List.of("availableModels", "allowedMcpServers");

    /** The variables that a project may turn on, because they only stop data from being sent out. */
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
    private final List<SettingsSource> activeProjectFiles = new ArrayList<>();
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

    /**
     * Reads the user's and a company's files, and the project's: those from this directory up to the repository's root, and
     * the main checkout's local file. The project's count only where they restrict Claude.
     */
    static UserSettings withProject(Environment environment, Path directory) {
        UserSettings settings = new UserSettings(environment);
        settings.addProject(directory);
        return settings;
    }

    private void addProject(Path directory) {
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
                .forEach(activeProjectFiles::add);
        managed.addAll(SettingsSource.managed(environment, directory));
    }

    SettingsSource user() {
        return user;
    }

    /** The project's files that the CLI reads when the user starts it in the directory, in order of precedence. */
    List<SettingsSource> activeProjectFiles() {
        return activeProjectFiles;
    }

    /**
     * A company's files. The CLI reads these itself, but their rules also decide which folders we let it read, and must
     * apply in a copy too.
     */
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
        return Stream.concat(Stream.of(user), activeProjectFiles.stream())
                .flatMap(source -> source.json().path("enabledPlugins").propertyStream())
                .filter(plugin -> plugin.getValue().booleanValue())
                .map(Map.Entry::getKey)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Only the user's own settings can switch off the user's hooks. */
    boolean switchesOffUsersHooks() {
        return user.json().path("disableAllHooks").booleanValue();
    }

    boolean switchesOffProjectsHooks() {
        return switchesOffUsersHooks()
                || projectValue("/disableAllHooks")
                        .filter(set -> set.text().equals("true"))
                        .isPresent();
    }

    /** True if any of the files has switched this skill or command off. */
    boolean switchesOffSkill(String name) {
        return all().stream()
                .anyMatch(source ->
                        source.json().path("skillOverrides").path(name).asText().equals("off"));
    }

    List<String> skippedInstructions() {
        return excludes.valueStream().map(JsonNode::asText).toList();
    }

    void skipInstructions(String glob) {
        excludes.add(glob);
    }

    /**
     * Returns the project's value for the setting at this JSON pointer, as the CLI would see it if the user started it.
     */
    Optional<ProjectValue> projectValue(String pointer) {
        return activeProjectFiles.stream()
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
        Stream.concat(Stream.of(user), activeProjectFiles.stream())
                .forEach(source -> keepRestrictions(source.json(), kept));
        // The project's plugins are switched off, in case --add-dir loads them and their hooks along with CLAUDE.md.
        projects.stream()
                .flatMap(project -> project.json().path("enabledPlugins").propertyStream())
                .forEach(plugin -> kept.withObjectProperty("enabledPlugins").put(plugin.getKey(), false));
        // The variables in the CLI's state file override inherited ones, so a different value must be passed as a
        // setting.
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

    private void keepRestrictions(JsonNode settings, ObjectNode kept) {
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

    /**
     * Returns the variables from the user's {@code env} blocks. A project can turn on a privacy variable or blank an
     * API key, but can't supply a key.
     */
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
     * Adds an empty value to {@code settings} for each API key in the CLI's state file that the run must not get. No
     * flag stops the CLI from using the variables in that file, but a setting overrides them.
     */
    void blankStateKeys(ObjectNode settings, Map<String, String> passed) {
        ClaudeLogin.API_KEYS.stream()
                .filter(key -> stateVariables.containsKey(key) && !passed.containsKey(key))
                .forEach(key -> settings.withObjectProperty("env").put(key, ""));
    }

    /** Returns the user's {@code apiKeyHelper} command, or an empty string if there is none. */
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

    /**
     * Reads the CLI's state file. A damaged one reads as empty: the CLI takes no variables from it either, and reports
     * the damage itself.
     */
    private static JsonNode readState(Environment environment) {
        try {
            return JsonFile.read(Claude.stateFile(environment)).get();
        } catch (IOException | Refusal e) {
            return Json.object();
        }
    }
}
