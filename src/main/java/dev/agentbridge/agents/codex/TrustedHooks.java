package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.RepositoryTrust;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.codex.CodexSettings.Owner;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Keeps the user's hooks that can stop a prompt or a tool call, which are called guards here. Codex runs a hook only if
 * {@code hooks.state} has its hash, so passing on only the guards' hashes leaves all other hooks off.
 *
 * @param withProjects true if the run also gets the project's hooks: those on any event, or only its guards if the write is confined
 */
record TrustedHooks(CodexSettings settings, Brief brief, boolean withProjects) {
    private static final List<String> EVENTS = List.of("PreToolUse", "UserPromptSubmit");

    /** A key of {@code hooks.state}: the file that defines the hook, and then its event and its position there. */
    private static final Pattern GUARD = Pattern.compile("(.*)(:(?:pre_tool_use|user_prompt_submit):\\d+:\\d+)");

    /** The file name that Codex gives to the settings on its command line. */
    private static final String COMMAND_LINE =
            OperatingSystem.WINDOWS ? "C:\\<session-flags>\\config.toml" : "/<session-flags>/config.toml";

    TrustedHooks(CodexSettings settings, Brief brief, VendorCli cli) {
        this(settings, brief, new RepositoryTrust(cli).grantsAllTo(brief));
    }

    /** Refuses the call if the user has a guard that we can't pass on. */
    void check() {
        Optional<ObjectNode> unused = table();
    }

    /**
     * Returns the {@code hooks} table for a run, or empty if the run needs no hooks. Throws a {@link Refusal} if the
     * user has a guard that we can't pass on.
     */
    Optional<ObjectNode> table() {
        if (settings.withoutProject().isOff("/features/hooks")) {
            return Optional.empty();
        }
        CodexSettings.Layer user = settings.layersOf(Owner.USER).findFirst().orElseThrow();
        JsonNode hooks = user.table().path("hooks");
        ObjectNode table = Json.object();
        ObjectNode state = table.putObject("state");
        for (Map.Entry<String, JsonNode> hook : hooks.path("state").properties()) {
            Matcher key = GUARD.matcher(hook.getKey());
            if (!key.matches() || !isOn(hook.getValue())) {
                continue;
            }
            File source = new File(key.group(1));
            if (isSame(source, user.file())) {
                EVENTS.stream()
                        .filter(hooks::has)
                        .forEach(event -> table.set(event, hooks.get(event).deepCopy()));
                state.set(COMMAND_LINE + key.group(2), hook.getValue());
            } else if (isSame(source, user.file().resolveSibling("hooks.json"))) {
                // Our own hook guards nothing, and a delegated run has no server for it to call.
                if (!HookEntries.isOursAt(source.toPath(), key.group(2))) {
                    state.set(hook.getKey(), hook.getValue());
                }
            } else if ((isProjects(source) && !withProjects) || isPlugins(key.group(1))) {
                throw new Refusal("You have trusted a hook in " + source + " that can stop Codex, and a delegated run"
                        + " loads no hook from a plugin, and a project's only in a write in trust_repositories. Move it to "
                        + user.file().resolveSibling("hooks.json")
                        + ", switch it off with /hooks in Codex, or ask another agent.");
            }
        }
        if (withProjects) {
            addProjects(hooks.path("state"), table, state);
        }
        return state.isEmpty() && !machineHasGuards() ? Optional.empty() : Optional.of(table);
    }

    /** Returns the project's files with hooks that a confined write doesn't get, since they run outside the sandbox. */
    List<Path> leftOutOfSandbox() {
        return settings.layersOf(Owner.USER)
                .filter(user -> withProjects && !settings.withoutProject().isOff("/features/hooks"))
                .flatMap(user -> user.table().at("/hooks/state").propertyStream())
                .filter(hook ->
                        isOn(hook.getValue()) && !GUARD.matcher(hook.getKey()).matches())
                .flatMap(hook -> ProjectHook.named(hook.getKey(), this::isProjects).stream())
                .map(ProjectHook::file)
                .distinct()
                .toList();
    }

    private void addProjects(JsonNode trusted, ObjectNode table, ObjectNode state) {
        // The user may have trusted one hook both in a worktree and in its main checkout, and it must run only once.
        Set<String> added = new HashSet<>();
        trusted.forEachEntry((key, entry) -> ProjectHook.named(key, this::isProjects)
                .filter(hook -> !brief.confined() || GUARD.matcher(key).matches())
                .filter(hook -> isOn(entry) && added.add(hook.event() + hook.group() + entry.path("trusted_hash")))
                .ifPresent(hook -> {
                    hook.requireConfinedTo(brief.relocation());
                    state.set(COMMAND_LINE + hook.addTo(table), entry);
                }));
    }

    /** An administrator's hooks need no hash. */
    private boolean machineHasGuards() {
        return Stream.concat(settings.layersOf(Owner.MACHINE), Stream.of(settings.requirements()))
                .anyMatch(layer -> EVENTS.stream().anyMatch(layer.table().path("hooks")::has)
                        || Files.exists(layer.file().resolveSibling("hooks.json")));
    }

    /** A linked worktree takes its hooks from the main checkout. */
    private boolean isProjects(File source) {
        Path checkout = Repositories.mainWorkTree(settings.root());
        return settings.layersOf(Owner.PROJECT)
                .flatMap(layer -> Stream.of(layer.file(), layer.file().resolveSibling("hooks.json")))
                .flatMap(
                        file -> Stream.of(file, checkout.resolve(settings.root().relativize(file))))
                .anyMatch(file -> isSame(source, file));
    }

    private boolean isPlugins(String source) {
        return !settings.isOff("/features/plugins")
                && settings.withoutProject()
                        .value("/plugins")
                        .propertyStream()
                        .anyMatch(plugin -> source.startsWith(plugin.getKey() + ":")
                                && plugin.getValue().path("enabled").asBoolean(true));
    }

    private static boolean isOn(JsonNode state) {
        return state.has("trusted_hash") && state.path("enabled").asBoolean(true);
    }

    private static boolean isSame(File source, Path file) {
        return source.isAbsolute() && source.exists() && Folders.isSame(source.toPath(), file);
    }
}
