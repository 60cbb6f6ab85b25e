package dev.agentbridge.agents.claude;

import static dev.agentbridge.agents.claude.SandboxPaths.ALLOW_READ;
import static dev.agentbridge.agents.claude.SandboxPaths.ALLOW_WRITE;
import static dev.agentbridge.agents.claude.SandboxPaths.CREDENTIAL_FILES;
import static dev.agentbridge.agents.claude.SandboxPaths.DENY_READ;
import static dev.agentbridge.agents.claude.SandboxPaths.DENY_WRITE;
import static dev.agentbridge.agents.claude.SandboxPaths.PATH_LISTS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.agents.AnchoredGlob;
import dev.agentbridge.agents.SandboxNotes;
import dev.agentbridge.agents.WriteBounds;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.Confinement;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code sandbox} of one run: the user's own, with what the project's files add to it. For a confined write it is always on, and keeps no setting that would let a command change the user's files. */
final class SandboxSettings {

    private static final String DOMAINS = "/network/allowedDomains";
    private static final String LISTENING = "/network/allowLocalBinding";

    private static final List<String> DENIALS =
            List.of(DENY_READ, DENY_WRITE, "/network/deniedDomains", CREDENTIAL_FILES, "/credentials/envVars");

    /** For each switch, the stricter of its two values. */
    private static final List<Map.Entry<String, Boolean>> STRICT =
            List.of(Map.entry("failIfUnavailable", true), Map.entry("allowUnsandboxedCommands", false));

    /**
     * The settings that loosen a sandbox. A project's builds may need them, so they apply if only the project asked for
     * the sandbox. They never loosen a sandbox that the user or a company turned on.
     */
    private static final List<String> ALLOWANCES = List.of(
            "/enabled",
            "/excludedCommands",
            "/enableWeakerNestedSandbox",
            ALLOW_READ,
            ALLOW_WRITE,
            DOMAINS,
            LISTENING,
            "/network/allowUnixSockets",
            "/network/allowAllUnixSockets",
            "/network/allowMachLookup");

    /** The allowances that a confined write still takes from a project. None of them lets a command write. */
    private static final List<String> HARMLESS_ALLOWANCES = List.of("/enabled", ALLOW_READ, DOMAINS, LISTENING);

    private final ObjectNode sandbox;

    /** True if the user or a company has turned the sandbox on, and not only the project. */
    private final boolean required;

    private final List<SettingsSource> managed;
    private final Path directory;
    private final Path home;
    private final @Nullable Relocation relocation;
    private final List<AnchoredGlob> unreadable = new ArrayList<>();

    /** Null unless the write is confined. */
    private final @Nullable WriteBounds bounds;

    /** The places outside the workspace that the user's settings open to a confined write. */
    private final Set<String> opened = new LinkedHashSet<>();

    /** The places and settings of the user's that a confined write doesn't get. */
    private final Set<String> ignored = new LinkedHashSet<>();

    static SandboxSettings of(
            UserSettings settings,
            Environment environment,
            Path directory,
            @Nullable Relocation relocation,
            boolean confined) {
        WriteBounds bounds = confined ? new WriteBounds(environment, directory, Claude.directory(environment)) : null;
        return new SandboxSettings(settings, directory, environment.userHome(), relocation, bounds);
    }

    private SandboxSettings(
            UserSettings settings,
            Path directory,
            Path home,
            @Nullable Relocation relocation,
            @Nullable WriteBounds bounds) {
        this.bounds = bounds;
        this.managed = settings.managed();
        this.directory = directory;
        this.home = home;
        this.relocation = relocation;
        SettingsSource user = settings.user();
        sandbox = user.json().path("sandbox") instanceof ObjectNode own ? own.deepCopy() : Json.object();
        for (String list : PATH_LISTS) {
            if (sandbox.at(list) instanceof ArrayNode paths) {
                paths.removeAll();
                take(list, user, user.anchor());
            }
        }
        required = Stream.concat(Stream.of(user), settings.managed().stream())
                .anyMatch(source -> source.json().at("/sandbox/enabled").booleanValue());
        List<String> allowances = bounds == null ? ALLOWANCES : HARMLESS_ALLOWANCES;
        List<SettingsSource> projects = settings.activeProjectFiles();
        for (int weakest = projects.size() - 1; weakest >= 0; weakest--) {
            SettingsSource project = projects.get(weakest);
            Stream.concat(DENIALS.stream(), required ? Stream.empty() : allowances.stream())
                    .forEach(pointer -> take(pointer, project, directory));
            STRICT.stream()
                    .filter(strict ->
                            project.json().at("/sandbox/" + strict.getKey()).asBoolean(!strict.getValue())
                                    == strict.getValue())
                    .forEach(strict -> sandbox.put(strict.getKey(), strict.getValue()));
        }
        // The CLI reads a company's files itself, but their paths must be repeated for a copy.
        settings.managed().forEach(company -> DENIALS.forEach(pointer -> take(pointer, company, directory)));
        if (bounds != null) {
            confine(bounds);
        }
    }

    /** Turns the sandbox on. If it was off, it also opens what builds need. If it was on, the user has chosen its limits,
     * and those stay. */
    private void confine(WriteBounds within) {
        if (!isOn()) {
            openForBuilds(within);
        }
        sandbox.put("enabled", true);
        STRICT.forEach(strict -> sandbox.put(strict.getKey(), strict.getValue()));
        ignored.addAll(SandboxLoopholes.removeFrom(sandbox));
        within.stateInProject().ifPresent(state -> add(DENY_WRITE, state));
    }

    private void openForBuilds(WriteBounds within) {
        within.temporaryFolders().stream().filter(this::isReadable).forEach(folder -> add(ALLOW_WRITE, folder));
        within.caches().forEach((place, level) -> {
            if (isReadable(place)) {
                add(level == Confinement.Level.WRITE ? ALLOW_WRITE : DENY_WRITE, place);
            }
        });
        ObjectNode network = sandbox.withObject("/network", JsonNode.OverwriteMode.ALL, true);
        boolean listsDomains = managed.stream()
                        .anyMatch(company -> company.json()
                                .at("/sandbox/network/allowManagedDomainsOnly")
                                .booleanValue())
                || network.has("allowedDomains")
                || items(DOMAINS).findAny().isPresent();
        if (!listsDomains) {
            network.putArray("allowedDomains").add("*");
        }
        // On a Mac, a test can't listen on loopback without this.
        network.putIfAbsent("allowLocalBinding", BooleanNode.TRUE);
    }

    private boolean isReadable(Path place) {
        return unreadable.stream()
                .noneMatch(hidden -> hidden.isWholeFolder() && place.startsWith(Folders.real(hidden.start())));
    }

    /** Returns why a company's settings, which outrank ours, keep a write from being confined. */
    Optional<String> companysLoophole() {
        WriteBounds within = Objects.requireNonNull(bounds);
        return managed.stream()
                .flatMap(company -> SandboxLoopholes.ofCompany(company, within, directory, home).stream())
                .findFirst();
    }

    /** What the receipt of a confined write says about the user's own settings. */
    List<String> notes() {
        return SandboxNotes.onPlaces(opened, ignored);
    }

    Optional<WriteBounds> bounds() {
        return Optional.ofNullable(bounds);
    }

    /** True if the user has set the sandbox up for a container, where it can't mount a {@code /proc} of its own. */
    boolean isNested() {
        return sandbox.path("enableWeakerNestedSandbox").booleanValue();
    }

    /** True if {@code allowWrite} opens this real path, and {@code denyWrite} doesn't close it again. */
    boolean opens(Path folder) {
        Predicate<AnchoredGlob> covers =
                place -> place.isWholeFolder() && folder.startsWith(Folders.real(place.start()));
        return places(ALLOW_WRITE).stream().anyMatch(covers)
                && places(DENY_WRITE).stream().noneMatch(covers);
    }

    /** True if sandboxed commands may not read something under this root. */
    boolean hidesPartOf(Path root) {
        return unreadable.stream().anyMatch(place -> !place.inside(root).isEmpty());
    }

    /** True if any file, a company's included, turns the sandbox on. */
    boolean isOn() {
        return required || sandbox.path("enabled").booleanValue();
    }

    /** The places that sandboxed commands may not read. */
    List<AnchoredGlob> unreadable() {
        return List.copyOf(unreadable);
    }

    /** The places in one of the lists of paths, with those that a company's files add. */
    List<AnchoredGlob> places(String list) {
        return items(list)
                .flatMap(path -> SandboxPaths.places(path, directory, home).stream())
                .toList();
    }

    boolean allowsEveryDomain() {
        return items(DOMAINS).anyMatch("*"::equals)
                && items("/network/deniedDomains").findAny().isEmpty();
    }

    private Stream<String> items(String list) {
        return Stream.concat(
                        Stream.of(sandbox),
                        managed.stream().map(company -> company.json().path("sandbox")))
                .flatMap(settings -> settings.at(list).valueStream())
                .filter(JsonNode::isTextual)
                .map(JsonNode::asText);
    }

    void hide(Collection<Path> places) {
        places.forEach(place -> add(DENY_READ, place));
    }

    void add(String list, Path place) {
        sandbox.withArray(list, JsonNode.OverwriteMode.ALL, true).add(place.toString());
    }

    ObjectNode json(Access access) {
        // A sandboxed command can still change the workspace, so it is approved automatically only with full access.
        return access == Access.FULL || sandbox.isEmpty()
                ? sandbox
                : sandbox.deepCopy().put("autoAllowBashIfSandboxed", false);
    }

    /**
     * Merges one setting from a file. As in the CLI, lists are joined, and a switch overrides that of a weaker file.
     */
    private void take(String pointer, SettingsSource source, Path base) {
        JsonNode value = source.json().at("/sandbox" + pointer);
        if (value.isArray()) {
            ArrayNode list = sandbox.withArray(pointer, JsonNode.OverwriteMode.ALL, true);
            value.forEach(
                    item -> list.addAll(PATH_LISTS.contains(pointer) ? located(pointer, item, base) : List.of(item)));
        } else if (value.isBoolean()) {
            int last = pointer.lastIndexOf('/');
            sandbox.withObject(pointer.substring(0, last), JsonNode.OverwriteMode.ALL, true)
                    .set(pointer.substring(last + 1), value);
        }
    }

    /**
     * Makes a relative path absolute, since it would otherwise start at our temporary file. For an isolated job, a path
     * in the workspace also gets an entry for the copy.
     */
    private List<JsonNode> located(String list, JsonNode item, Path base) {
        String written = (item.isObject() ? item.path("path") : item).textValue();
        if (written == null) {
            return List.of(item);
        }
        List<String> paths =
                new ArrayList<>(List.of(SandboxPaths.isRelative(written) ? base + "/" + written : written));
        for (AnchoredGlob place : SandboxPaths.places(written, base, home)) {
            if (bounds != null && list.equals(ALLOW_WRITE)) {
                Path start = Folders.real(place.start());
                if (bounds.mayOpen(start)) {
                    opened.add(written);
                } else if (!bounds.isInProject(start)) {
                    ignored.add(written);
                    return List.of();
                } else if (relocation != null) {
                    paths.clear();
                }
            }
            if (list.equals(DENY_READ) || list.equals(CREDENTIAL_FILES)) {
                unreadable.add(place);
            }
            if (relocation != null) {
                for (String inside : place.inside(relocation.original())) {
                    paths.add(relocation.copy() + "/" + inside);
                }
            }
        }
        return paths.stream()
                .<JsonNode>map(path ->
                        item instanceof ObjectNode entry ? entry.deepCopy().put("path", path) : TextNode.valueOf(path))
                .toList();
    }
}
