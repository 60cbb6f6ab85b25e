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
import dev.agentbridge.process.Confinement;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the sandbox allows in one run: the job's mode, narrowed by the user's permission profile. Codex's {@code
 * --sandbox} flag would replace that whole profile, so if the user has one, the mode is expressed as a profile too.
 */
final class RunPermissions {
    private final CodexSettings settings;
    private final Brief brief;
    private final Optional<PermissionProfile> selected;

    /**
     * The profile that is selected without the project's files. A project may add denials, but its grants don't count.
     */
    private final Optional<PermissionProfile> usersOwn;

    private final PermissionProfile required;
    private final PermissionProfile profile;

    /** Null unless the write is confined. */
    private final @Nullable WriteBounds bounds;

    RunPermissions(CodexSettings settings, Brief brief) {
        this.settings = settings;
        this.brief = brief;
        this.bounds = brief.confined()
                ? new WriteBounds(settings.environment(), settings.directory(), Codex.directory(settings.environment()))
                : null;
        this.selected = ProfileReader.selected(settings);
        this.usersOwn = ProfileReader.ofUser(settings);
        this.required = ProfileReader.required(settings);
        PermissionProfile own = usersOwn.orElseGet(() -> ProfileReader.readOnly(settings));
        this.profile = selected.filter(withProject -> !withProject.equals(own))
                .map(withProject -> own.narrowedBy(withProject, settings.directory()))
                .orElse(own);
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
            deniedFolderAbove(directory)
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
        alsoDenied.forEach(path -> rules.add(rule(ProfileRule.Tree.at(path), Level.DENY)));
        alsoWritable.forEach(path -> rules.add(rule(ProfileRule.Tree.at(path), Level.WRITE)));
        // A later entry replaces an earlier one for the same place, so the one that Codex would obey comes last.
        rules.sort(Comparator.comparing(ProfileRule::level));

        ObjectNode table = Json.object();
        ObjectNode filesystem = table.putObject("filesystem");
        rules.stream()
                .filter(rule -> !isInsideDeniedFolder(rule, rules))
                .forEach(rule -> write(rule, directory, filesystem));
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
        return bounds == null || bounds.mayOpen(place);
    }

    /** Returns what the receipt of a confined write says about the places that the user's own settings open. */
    List<String> notes(Path workingDirectory) {
        WriteBounds within = Objects.requireNonNull(bounds);
        Set<String> opened = new LinkedHashSet<>();
        Set<String> ignored = new LinkedHashSet<>();
        unconfinedRules(Folders.real(workingDirectory)).stream()
                .filter(rule -> rule.level() == Level.WRITE && !rule.isTemporaryFolder())
                .flatMap(rule -> rule.place().starts().stream())
                .filter(place -> !within.isInProject(place) && !isInCopy(place))
                .forEach(place -> (within.mayOpen(place) ? opened : ignored).add(place.toString()));
        return WriteBounds.notes(opened, ignored);
    }

    private List<ProfileRule> rules(Path directory) {
        List<ProfileRule> rules = unconfinedRules(directory);
        return bounds == null ? rules : confined(rules, bounds);
    }

    /** Takes back each grant that reaches the user's files. A profile of the user's own is not opened for the caches. */
    private List<ProfileRule> confined(List<ProfileRule> unconfined, WriteBounds within) {
        Predicate<Path> isAllowed = place ->
                isInCopy(place) || within.mayOpen(place) || (within.isInProject(place) && brief.relocation() == null);
        List<ProfileRule> rules = new ArrayList<>();
        for (ProfileRule rule : unconfined) {
            List<Path> starts = rule.place().starts();
            if (rule.level() != Level.WRITE
                    || (!starts.isEmpty() && starts.stream().allMatch(isAllowed))) {
                rules.add(rule);
            } else if (starts.stream()
                    .allMatch(start -> deniedFolderAbove(start).isEmpty())) {
                // Inside a denied folder, Codex can't grant read-only access, so such a place stays denied.
                rules.add(rule.with(Level.READ));
            }
        }
        if (!hasProfile()) {
            within.caches()
                    .forEach((place, level) -> rules.add(rule(
                            ProfileRule.Tree.at(place), level == Confinement.Level.WRITE ? Level.WRITE : Level.READ)));
        }
        within.stateInProject().ifPresent(state -> rules.add(rule(ProfileRule.Tree.at(state), Level.READ)));
        return rules.stream().filter(rule -> !repeatsReadAccess(rule, rules)).toList();
    }

    /** Such a rule changes nothing, and yet the call would be refused if its path looked like a pattern. */
    private static boolean repeatsReadAccess(ProfileRule rule, List<ProfileRule> rules) {
        return rule.level() == Level.READ
                && rule.place() instanceof ProfileRule.Tree tree
                && tree.starts().stream()
                        .map(Path::getParent)
                        .allMatch(parent -> parent != null
                                && PermissionProfile.ruleFor(parent, rules)
                                        .filter(above -> above.level() == Level.READ)
                                        .isPresent());
    }

    private boolean isInCopy(Path place) {
        Relocation places = brief.relocation();
        return places != null && place.startsWith(Folders.real(places.copy()));
    }

    private List<ProfileRule> unconfinedRules(Path directory) {
        List<ProfileRule> rules = new ArrayList<>(profile.rules());
        if (!brief.access().mayWrite()) {
            rules.replaceAll(rule -> rule.level() == Level.WRITE ? rule.with(Level.READ) : rule);
        }
        Relocation places = brief.relocation();
        if (places != null) {
            rules.addAll(required.denyingRules());
            moveToCopy(rules, places);
        }
        if (brief.access().mayWrite()) {
            // A profile that allows writing in part of the directory is obeyed as it is. A profile that allows no
            // writing there is widened to what a write job usually gets.
            boolean onlyReads = selectedProfiles().noneMatch(own -> own.opensPartOf(settings.directory()));
            if (onlyReads || profile.levelOf(settings.directory()) == Level.WRITE) {
                rules.add(rule(ProfileRule.Tree.at(directory), Level.WRITE));
            }
            if (onlyReads) {
                rules.addAll(usualPlacesToWrite());
            }
        }
        return rules;
    }

    private Optional<ProfileRule> deniedFolderAbove(Path path) {
        return profile.denyingRules().stream()
                .filter(rule -> rule.place() instanceof ProfileRule.Tree tree
                        && tree.starts().stream().anyMatch(start -> path.startsWith(start) && !path.equals(start)))
                .findFirst();
    }

    /**
     * Adapts the rules for a job that works in a private copy. The workspace itself becomes read-only. It keeps its
     * denials, because the agent can still read it from the copy.
     */
    private void moveToCopy(List<ProfileRule> rules, Relocation places) {
        List<ProfileRule> moved =
                rules.stream().flatMap(rule -> rule.inCopy(places)).toList();
        List<ProfileRule> writes = rules.stream()
                .filter(rule -> rule.level() == Level.WRITE
                        && rule.inCopy(places).findAny().isPresent())
                .toList();
        rules.removeAll(writes);
        // Inside a denied folder, Codex can't grant read-only access, so a workspace there stays denied.
        writes.stream()
                .filter(rule -> deniedFolderAbove(rule.place().starts().get(0)).isEmpty())
                .forEach(rule -> rules.add(rule.with(Level.READ)));
        rules.addAll(moved);
        boolean topIsClosed = profile.levelOf(Folders.real(places.original())) == Level.DENY;
        Path copy = Folders.real(places.copy());
        if (!topIsClosed || profile.levelOf(copy) != Level.DENY) {
            rules.add(rule(ProfileRule.Tree.at(copy), topIsClosed ? Level.DENY : Level.READ));
        }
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
                .map(place -> rule(place, Level.WRITE))
                .toList();
    }

    /** Bubblewrap fails on a denied file inside a denied folder, since it can't mount anything there. */
    private boolean isInsideDeniedFolder(ProfileRule rule, List<ProfileRule> rules) {
        if (rule.level() != Level.DENY || !(rule.place() instanceof ProfileRule.Tree tree)) {
            return false;
        }
        List<ProfileRule> others = rules.stream()
                .filter(other ->
                        other.level() != Level.DENY || !other.place().starts().equals(tree.starts()))
                .toList();
        return tree.starts().stream()
                .allMatch(start -> PermissionProfile.ruleFor(start, others)
                        .filter(above -> above.level() == Level.DENY && above.place() instanceof ProfileRule.Tree)
                        .isPresent());
    }

    private ProfileRule rule(ProfileRule.Place place, Level level) {
        return new ProfileRule(place, level, profile.source());
    }

    /**
     * Adds the rule to the table. A place inside the working directory is written relative to it, so that Codex doesn't
     * mistake the directory's own name for a pattern.
     */
    private static void write(ProfileRule rule, Path directory, ObjectNode filesystem) {
        String level = rule.level().name().toLowerCase(Locale.ROOT);
        if (rule.place() instanceof ProfileRule.Named named) {
            filesystem.put(named.name(), level);
            return;
        }
        Path start = rule.place().starts().get(0);
        boolean inside = start.startsWith(directory);
        Path outside = rule.place() instanceof ProfileRule.Tree tree ? tree.path() : start;
        String path = (inside ? directory.relativize(start) : outside).toString();
        if (Globs.isPattern(path)) {
            throw new Refusal("Codex would treat the name " + start + " as a pattern, so the permissions in "
                    + rule.source() + " can't be enforced there. Run at the top of the project without isolation,"
                    + " or ask another agent.");
        }
        if (rule.place() instanceof ProfileRule.Matches matches) {
            path += (path.isEmpty() || path.endsWith("/") ? "" : "/") + matches.glob();
        }
        (inside ? filesystem.withObjectProperty(ProfileReader.WORKSPACE) : filesystem)
                .put(path.isEmpty() ? "." : path, level);
    }
}
