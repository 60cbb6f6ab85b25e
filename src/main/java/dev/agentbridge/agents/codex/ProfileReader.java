package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.Denial;
import dev.agentbridge.agents.codex.CodexSettings.Layer;
import dev.agentbridge.agents.codex.ProfileRule.Level;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Works out the profile that {@code default_permissions} selects, by merging it across the settings files and with the
 * profiles that it extends.
 */
final class ProfileReader {
    static final String WORKSPACE = ":workspace_roots";
    static final String SCAN_DEPTH = "glob_scan_max_depth";

    /**
     * An entry's place as it is written. {@code scope} is a path or a name such as {@code :tmpdir}, and {@code below}
     * is a path inside it, or "." for all of it.
     */
    private record Key(String scope, String below) {}

    private record Entry(Level level, Path source) {}

    private final CodexSettings settings;
    private final Map<Key, Entry> entries = new LinkedHashMap<>();
    private final Set<String> seen = new HashSet<>();

    /** The parts of the profile other than its entries, as Codex merges them. */
    private final ObjectNode rest = Json.object();

    private ProfileReader(CodexSettings settings) {
        this.settings = settings;
    }

    /**
     * Returns the selected profile. The result is empty if none is selected, or if it is one of Codex's built-in
     * profiles, which deny no file. Throws a {@link Refusal} if the profile is invalid.
     */
    static Optional<PermissionProfile> selected(CodexSettings settings) {
        return settings.setting("/default_permissions").flatMap(layer -> {
            String name = layer.table().path("default_permissions").asText();
            if (name.startsWith(":")) {
                return Optional.empty();
            }
            ProfileReader reader = new ProfileReader(settings);
            reader.read(name, layer.file());
            return Optional.of(reader.profile(layer.file()));
        });
    }

    /**
     * Returns the profile that is selected when the project's files are left out. If that profile is incomplete without
     * those files, returns the one that is selected with them.
     */
    static Optional<PermissionProfile> ofUser(CodexSettings settings) {
        Optional<PermissionProfile> withProject = selected(settings);
        try {
            return selected(settings.withoutProject());
        } catch (Refusal incomplete) {
            return withProject;
        }
    }

    /** Returns the denials of the user, the project and the administrator together. */
    static List<Denial> denials(CodexSettings settings) {
        return Stream.of(ofUser(settings), selected(settings), Optional.of(required(settings)))
                .flatMap(Optional::stream)
                .distinct()
                .flatMap(profile -> profile.denials().stream())
                .toList();
    }

    /** Returns Codex's built-in profile that lets everything be read and nothing be written. */
    static PermissionProfile readOnly(CodexSettings settings) {
        Path file = Codex.configFile(settings.environment());
        ProfileReader reader = new ProfileReader(settings);
        reader.read(":read-only", file);
        return reader.profile(file);
    }

    /** Returns the read-only profile, with the denials that an administrator requires added to it. */
    static PermissionProfile required(CodexSettings settings) {
        Layer requirements = settings.requirements();
        Path file = requirements.file();
        ProfileReader reader = new ProfileReader(settings);
        reader.read(":read-only", file);
        for (JsonNode denied : requirements.table().at("/permissions/filesystem/deny_read")) {
            String path = denied.asText();
            String scope = isAnchored(path) ? path : file.getParent() + "/" + path;
            reader.entries.put(new Key(scope, "."), new Entry(Level.DENY, file));
        }
        return reader.profile(file);
    }

    /** Reads a profile after those that it extends, so that its entries replace theirs. */
    private void read(String name, Path namedIn) {
        if (name.equals(":read-only") || name.equals(":workspace")) {
            entries.put(new Key(":root", "."), new Entry(Level.READ, namedIn));
            if (name.equals(":workspace")) {
                Stream.of(WORKSPACE, ":tmpdir", ":slash_tmp")
                        .forEach(scope -> entries.put(new Key(scope, "."), new Entry(Level.WRITE, namedIn)));
            }
            return;
        }
        String pointer = "/permissions/" + name.replace("~", "~0").replace("/", "~1");
        if (!settings.value(pointer).isObject()) {
            throw invalid(namedIn, "names the permission profile \"" + name + "\", which isn't defined");
        }
        if (!seen.add(name)) {
            throw invalid(namedIn, "makes the permission profile \"" + name + "\" extend itself");
        }
        settings.setting(pointer + "/extends")
                .ifPresent(layer -> read(layer.table().at(pointer + "/extends").asText(), layer.file()));
        for (Layer layer : settings.layers()) {
            if (layer.table().at(pointer) instanceof ObjectNode profile) {
                Toml.merge(rest, profile);
                readFilesystem(profile.path("filesystem"), layer.file());
            }
        }
    }

    private void readFilesystem(JsonNode table, Path file) {
        if (!table.isObject() && !table.isMissingNode()) {
            throw invalid(file, "has a profile whose filesystem is not a table");
        }
        for (Map.Entry<String, JsonNode> entry : table.properties()) {
            String scope = entry.getKey();
            if (entry.getValue().isObject()) {
                entry.getValue().forEachEntry((below, level) -> put(new Key(scope, below), level, file));
            } else if (!scope.equals(SCAN_DEPTH)) {
                entries.keySet().removeIf(key -> key.scope().equals(scope));
                put(new Key(scope, "."), entry.getValue(), file);
            }
        }
    }

    private void put(Key key, JsonNode written, Path file) {
        Level level = switch (written.asText()) {
            case "read" -> Level.READ;
            case "write" -> Level.WRITE;
            case "deny", "none" -> Level.DENY;
            default -> throw invalid(file, "gives " + key.scope() + " an access other than read, write or deny");
        };
        entries.put(key, new Entry(level, file));
    }

    private PermissionProfile profile(Path source) {
        List<ProfileRule> rules = new ArrayList<>();
        entries.forEach((key, entry) ->
                places(key, entry).forEach(place -> rules.add(new ProfileRule(place, entry.level(), entry.source()))));
        return new PermissionProfile(
                source, rules, rest.path("network"), rest.path("filesystem").path(SCAN_DEPTH));
    }

    private Stream<ProfileRule.Place> places(Key key, Entry entry) {
        if (key.scope().equals(WORKSPACE)) {
            return workspaceRoots(entry.level()).flatMap(root -> below(root, key.below(), entry));
        }
        if (key.scope().startsWith(":")) {
            // Codex ignores a path below a name that it doesn't know, and rejects a path below any other of its names.
            return key.below().equals(".") ? Stream.of(named(key.scope(), settings)) : Stream.empty();
        }
        if (!isAnchored(key.scope())) {
            throw invalid(
                    entry.source(), "has the path \"" + key.scope() + "\", which must be absolute or start with ~/");
        }
        return below(settings.directory(), key.scope() + (key.below().equals(".") ? "" : "/" + key.below()), entry);
    }

    /**
     * Returns the folders that {@code :workspace_roots} stands for. For a denial they include the top of the project,
     * so that a call can't escape the denial by working in a subfolder.
     */
    private Stream<Path> workspaceRoots(Level level) {
        Stream<Path> listed = rest.path("workspace_roots")
                .propertyStream()
                .filter(root -> root.getValue().asBoolean())
                .map(root -> settings.environment().resolve(root.getKey(), settings.directory()));
        Path top = level == Level.DENY ? settings.root() : settings.directory();
        return Stream.concat(Stream.of(settings.directory(), top), listed).distinct();
    }

    /** Returns the places that a path or a pattern names. A relative one starts at the folder. */
    private Stream<ProfileRule.Place> below(Path folder, String written, Entry entry) {
        String slashed = OperatingSystem.WINDOWS ? written.replace('\\', '/') : written;
        String text = entry.level() == Level.DENY ? slashed : slashed.replaceFirst("/\\*\\*$", "");
        if (!Globs.isPattern(text)) {
            return Stream.of(ProfileRule.Tree.at(resolve(text, folder)));
        }
        List<String> globs = Globs.withoutBraces(text);
        if (entry.level() != Level.DENY || globs.isEmpty()) {
            throw invalid(entry.source(), "has the pattern \"" + written + "\", which is too large or not a denial");
        }
        return globs.stream().map(glob -> {
            String fixed = glob.split("[*?\\[\\]]", 2)[0];
            int start = fixed.lastIndexOf('/') + 1;
            Path base = Folders.real(Folders.realParents(resolve(glob.substring(0, start), folder)));
            return new ProfileRule.Matches(base, glob.substring(start));
        });
    }

    private Path resolve(String path, Path folder) {
        return settings.environment().resolve(path, folder).normalize();
    }

    static ProfileRule.Named named(String name, CodexSettings settings) {
        Stream<Path> start = switch (name) {
            case ":root" -> Stream.ofNullable(settings.directory().getRoot());
            case ":tmpdir" -> settings.environment().path("TMPDIR").stream();
            case ":slash_tmp" -> Stream.of(Path.of("/tmp"));
            default -> Stream.empty();
        };
        return new ProfileRule.Named(name, start.map(Folders::real).toList());
    }

    private static boolean isAnchored(String path) {
        return new File(path).isAbsolute() || path.equals("~") || path.startsWith("~/") || path.startsWith("~\\");
    }

    private static Refusal invalid(Path file, String fault) {
        return CodexSettings.unreadable(file + " " + fault);
    }
}
