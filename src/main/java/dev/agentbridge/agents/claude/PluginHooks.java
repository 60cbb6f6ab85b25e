package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.SettingsFile;
import dev.agentbridge.config.Environment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds each guarding {@link Hook} in the user's plugins. A run loads no plugins, so we pass their hooks ourselves. */
final class PluginHooks {
    private PluginHooks() {}

    static List<Hook> enabledIn(UserSettings settings, Environment environment) {
        Path plugins = Claude.directory(environment).resolve("plugins");
        Set<String> enabled = settings.enabledPlugins();
        List<Hook> hooks = new ArrayList<>();
        if (enabled.isEmpty()) {
            return hooks;
        }
        Map<String, Path> installed = installed(environment);
        for (String id : enabled) {
            Path root = installed.get(id);
            if (root == null) {
                continue;
            }
            Map<String, String> variables = Map.of(
                    "CLAUDE_PLUGIN_ROOT",
                    root.toString(),
                    "CLAUDE_PLUGIN_DATA",
                    plugins.resolve("data/" + id.replaceAll("[^\\w-]", "-")).toString());
            filesOf(root).forEach(file -> hooks.addAll(Hook.guardsIn(file, variables)));
        }
        return hooks;
    }

    /** Returns the folder of each installed plugin, by its id. */
    static Map<String, Path> installed(Environment environment) {
        Path plugins = Claude.directory(environment).resolve("plugins");
        Map<String, Path> folders = new HashMap<>();
        SettingsFile.read(plugins.resolve("installed_plugins.json"))
                .json()
                .path("plugins")
                .forEachEntry((id, installs) -> {
                    String place = installs.path(0).path("installPath").asText();
                    if (!place.isEmpty()) {
                        folders.put(id, environment.resolve(place, plugins));
                    }
                });
        return folders;
    }

    /** A manifest may hold hooks itself, or name more files that do. */
    private static List<SettingsFile> filesOf(Path root) {
        SettingsFile manifest = SettingsFile.read(root.resolve(".claude-plugin/plugin.json"));
        JsonNode named = manifest.json().path("hooks");
        Set<Path> paths = new LinkedHashSet<>(List.of(root.resolve("hooks/hooks.json")));
        for (JsonNode name : named.isArray() ? named : List.of(named)) {
            if (name.isTextual()) {
                paths.add(root.resolve(name.asText()).normalize());
            }
        }
        List<SettingsFile> files = new ArrayList<>(List.of(manifest));
        paths.forEach(path -> files.add(SettingsFile.read(path)));
        return files;
    }
}
