package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.WriteBounds;
import dev.agentbridge.agents.codex.ProfileRule.Level;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the sandbox allows in one run: the job's mode, narrowed by the user's permission profile. Codex's {@code
 * --sandbox} flag would replace that whole profile, so if the user has one, the mode is expressed as a profile too.
 */
final class RunPermissions {
    private final CodexSettings settings;
    private final Brief brief;

    /** The profile that Codex would select if the user started it here. */
    private final Optional<PermissionProfile> selected;

    /**
     * The profile that is selected without the project's files. A project may add denials, but its grants don't count.
     */
    private final Optional<PermissionProfile> usersOwn;

    /** The read-only profile with an administrator's denials. */
    private final PermissionProfile required;

    /** What the run starts from: the user's profile as the project narrows it, or else the read-only one. */
    private final PermissionProfile profile;

    /** Null unless the write is confined. */
    private final @Nullable ConfinedRules confined;

    RunPermissions(CodexSettings settings, Brief brief) {
        this.settings = settings;
        this.brief = brief;

        this.selected = ProfileReader.selected(settings);
        this.usersOwn = ProfileReader.ofUser(settings);
        this.required = ProfileReader.required(settings);
        PermissionProfile own = usersOwn.orElseGet(() -> ProfileReader.readOnly(settings));
        this.profile = selected.filter(withProject -> !withProject.equals(own))
                .map(withProject -> own.narrowedBy(withProject, settings.directory()))
                .orElse(own);
        this.confined = brief.confined()
                ? new ConfinedRules(
                        new WriteBounds(
                                settings.environment(), settings.directory(), Codex.directory(settings.environment())),
                        profile,
                        brief.relocation())
                : null;
    }

    /**
     * True if the run needs a profile instead of the {@code --sandbox} flag. Codex enforces an administrator's denials
     * itself, but doesn't know where the denied files are in a private copy. The flag also can't keep the settings inside a cache read-only, as a confined write must.
     */
    boolean needsProfile() {
        return hasProfile()
                || brief.confined()
                || (brief.relocation() != null && !required.denyingRules().isEmpty());
    }

    private Stream<PermissionProfile> selectedProfiles() {
        return Stream.concat(usersOwn.stream(), selected.stream());
    }

    private boolean hasProfile() {
        return selected.isPresent() || usersOwn.isPresent();
    }

    /** Refuses a call that could work only with access to a folder that the profile doesn't grant. */
    void check() {
        Path directory = settings.directory();
        if (!brief.access().mayWrite()) {
            profile.deniedFolderAbove(directory)
                    .filter(rule -> !OperatingSystem.MAC && !OperatingSystem.WINDOWS)
                    .ifPresent(rule -> {
                        throw new Refusal(
                                "The permission profile in " + rule.source() + " denies a folder above " + directory
                                        + ", and on Linux Codex can open a folder inside a denied one only for writing. Instead of that folder, deny the other"
                                        + " folders in it one by one, or ask another agent.");
                    });
            return;
        }
        for (PermissionProfile each : selectedProfiles().toList()) {
            Optional<ProfileRule> rule = each.ruleFor(directory);
            boolean readsByDefault = rule.filter(
                            found -> found.level() == Level.READ && found.place() instanceof ProfileRule.Named)
                    .isPresent();
            if (!readsByDefault && !each.opensPartOf(directory)) {
                throw new Refusal("The permission profile in "
                        + rule.map(ProfileRule::source).orElse(each.source())
                        + " doesn't let Codex write in " + directory
                        + ". Give that folder \"write\" access in the profile, or ask another agent.");
            }
        }
    }

    /** Returns the {@code sandbox_workspace_write} table for a write that needs no profile. */
    ObjectNode workspaceWrite() {
        ObjectNode table = Json.object();
        settings.withoutProject()
                .layers()
                .forEach(layer -> Toml.merge(table, layer.table().path("sandbox_workspace_write")));
        if (table.has("writable_roots")) {
            List<JsonNode> inForce = settings.value("/sandbox_workspace_write/writable_roots")
                    .valueStream()
                    .toList();
            table.withArrayProperty("writable_roots").removeIf(root -> !inForce.contains(root));
        }
        Stream.of("exclude_slash_tmp", "exclude_tmpdir_env_var")
                .filter(key -> settings.value("/sandbox_workspace_write/" + key).asBoolean())
                .forEach(key -> table.put(key, true));
        return table.put("network_access", hasNetwork());
    }

    /**
     * True if commands may use the network. Without it a test can't even listen on loopback, so a write with full
     * access has it unless the user's settings say otherwise.
     */
    boolean hasNetwork() {
        String access = "/sandbox_workspace_write/network_access";
        return brief.access() == Access.FULL
                && !settings.isOff(access)
                && !settings.withoutProject().isOff(access)
                && selectedProfiles()
                        .allMatch(own -> own.network().path("enabled").asBoolean());
    }

    /**
     * Returns the profile to pass to Codex. {@code workingDirectory} is the job's directory, or its counterpart in a
     * private copy.
     */
    ObjectNode asProfile(Path workingDirectory, List<Path> alsoDenied, List<Path> alsoWritable) {
        Path directory = Folders.real(workingDirectory);
        List<ProfileRule> rules = new ArrayList<>(rules(directory));
        alsoDenied.forEach(path -> rules.add(profile.rule(ProfileRule.Tree.at(path), Level.DENY)));
        alsoWritable.forEach(path -> rules.add(profile.rule(ProfileRule.Tree.at(path), Level.WRITE)));
        ObjectNode filesystem = FilesystemTable.of(rules, directory);
        ObjectNode table = Json.object().set("filesystem", filesystem);
        if (!profile.scanDepth().isMissingNode()) {
            filesystem.set(ProfileReader.SCAN_DEPTH, profile.scanDepth());
        }
        ObjectNode network = table.putObject("network").put("enabled", hasNetwork());
        if (hasNetwork()) {
            Stream.concat(selected.stream(), usersOwn.stream()).forEach(own -> Toml.merge(network, own.network()));
        }
        return table;
    }

    /** Returns every rule that binds a run in the user's own directory, including an administrator's denials. */
    List<ProfileRule> allRules() {
        return Stream.concat(rules(settings.directory()).stream(), required.denyingRules().stream())
                .toList();
    }

    /** True if the network is open only to some domains, or closed to some. */
    boolean limitsDomains() {
        List<Map.Entry<String, JsonNode>> domains = selectedProfiles()
                .flatMap(own -> own.network().path("domains").propertyStream())
                .toList();
        JsonNode proxy = settings.value("/features/network_proxy");
        return domains.isEmpty()
                ? proxy.asBoolean() || proxy.path("enabled").asBoolean()
                : domains.stream()
                        .anyMatch(domain -> !domain.getKey().equals("*")
                                || !domain.getValue().asText().equals("allow"));
    }

    /** Returns the files and folders that the profile keeps a write from changing. */
    List<Path> guardedPaths(Path workingDirectory) {
        return rules(Folders.real(workingDirectory)).stream()
                .filter(rule -> rule.level() != Level.WRITE && rule.place() instanceof ProfileRule.Tree)
                .flatMap(rule -> rule.place().starts().stream())
                .toList();
    }

    /** Returns the files and folders that a write may change. */
    List<Path> writablePaths(Path workingDirectory) {
        return rules(Folders.real(workingDirectory)).stream()
                .filter(rule -> rule.level() == Level.WRITE)
                .flatMap(rule -> rule.place().starts().stream())
                .toList();
    }

    /** False for a place outside the workspace that must stay closed because the write is confined. */
    boolean mayOpen(Path place) {
        return confined == null || confined.bounds().mayOpen(place);
    }

    /** Returns what the receipt of a confined write says about the places that the user's own settings open. */
    List<String> notes(Path workingDirectory) {
        return Objects.requireNonNull(confined).notes(unconfinedRules(Folders.real(workingDirectory)));
    }

    private List<ProfileRule> rules(Path directory) {
        List<ProfileRule> rules = unconfinedRules(directory);
        return confined == null ? rules : confined.narrow(rules, /* opensCaches= */ !hasProfile());
    }

    private List<ProfileRule> unconfinedRules(Path directory) {
        List<ProfileRule> rules = new ArrayList<>(profile.rules());
        if (!brief.access().mayWrite()) {
            rules.replaceAll(rule -> rule.level() == Level.WRITE ? rule.with(Level.READ) : rule);
        }
        Relocation places = brief.relocation();
        if (places != null) {
            rules.addAll(required.denyingRules());
            profile.moveToCopy(rules, places);
        }
        if (brief.access().mayWrite()) {
            // A profile that allows writing in part of the directory is obeyed as it is. A profile that allows no
            // writing there is widened to what a write job usually gets.
            boolean onlyReads = selectedProfiles().noneMatch(own -> own.opensPartOf(settings.directory()));
            if (onlyReads || profile.levelOf(settings.directory()) == Level.WRITE) {
                rules.add(profile.rule(ProfileRule.Tree.at(directory), Level.WRITE));
            }
            if (onlyReads) {
                rules.addAll(usualPlacesToWrite());
            }
        }
        return rules;
    }

    private List<ProfileRule> usualPlacesToWrite() {
        JsonNode table = workspaceWrite();
        List<ProfileRule.Place> places = new ArrayList<>();
        if (!table.path("exclude_tmpdir_env_var").asBoolean()) {
            places.add(ProfileReader.named(":tmpdir", settings));
        }
        if (!table.path("exclude_slash_tmp").asBoolean()) {
            places.add(ProfileReader.named(":slash_tmp", settings));
        }
        if (!hasProfile()) {
            table.path("writable_roots")
                    .forEach(root -> places.add(ProfileRule.Tree.at(
                            settings.environment().resolve(root.asText(), Codex.directory(settings.environment())))));
        }
        return places.stream()
                .filter(place -> place.starts().stream()
                        .allMatch(start -> profile.ruleFor(start)
                                .filter(rule -> rule.level() != Level.DENY
                                        && !rule.place().equals(place))
                                .isPresent()))
                .map(place -> profile.rule(place, Level.WRITE))
                .toList();
    }
}
