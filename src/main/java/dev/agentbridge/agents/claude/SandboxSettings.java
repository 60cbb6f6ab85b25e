package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.agents.AnchoredGlob;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Relocation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code sandbox} of one run: the user's own, with what the project's files add to it. */
final class SandboxSettings {
    static final String DENY_WRITE = "/filesystem/denyWrite";
    static final String ALLOW_READ = "/filesystem/allowRead";
    static final String ALLOW_WRITE = "/filesystem/allowWrite";

    private static final String DENY_READ = "/filesystem/denyRead";
    private static final String CREDENTIAL_FILES = "/credentials/files";

    private static final List<String> PATH_LISTS =
            List.of(DENY_READ, DENY_WRITE, ALLOW_READ, ALLOW_WRITE, CREDENTIAL_FILES);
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
            "/network/allowedDomains",
            "/network/allowLocalBinding",
            "/network/allowUnixSockets",
            "/network/allowAllUnixSockets",
            "/network/allowMachLookup");

    private final ObjectNode sandbox;
    private final boolean required;
    private final List<SettingsSource> managed;
    private final Path directory;
    private final Path home;
    private final @Nullable Relocation relocation;
    private final List<AnchoredGlob> unreadable = new ArrayList<>();

    SandboxSettings(UserSettings settings, Path directory, Path home, @Nullable Relocation relocation) {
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
        List<SettingsSource> projects = settings.activeProjectFiles();
        for (int weakest = projects.size() - 1; weakest >= 0; weakest--) {
            SettingsSource project = projects.get(weakest);
            Stream.concat(DENIALS.stream(), required ? Stream.empty() : ALLOWANCES.stream())
                    .forEach(pointer -> take(pointer, project, directory));
            STRICT.stream()
                    .filter(strict ->
                            project.json().at("/sandbox/" + strict.getKey()).asBoolean(!strict.getValue())
                                    == strict.getValue())
                    .forEach(strict -> sandbox.put(strict.getKey(), strict.getValue()));
        }
        // The CLI reads a company's files itself, but their paths must be repeated for a copy.
        settings.managed().forEach(company -> DENIALS.forEach(pointer -> take(pointer, company, directory)));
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
                .flatMap(path -> places(path, directory, home).stream())
                .toList();
    }

    boolean allowsEveryDomain() {
        return items("/network/allowedDomains").anyMatch("*"::equals)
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
        places.forEach(place ->
                sandbox.withArray(DENY_READ, JsonNode.OverwriteMode.ALL, true).add(place.toString()));
    }

    /** The places that one file keeps sandboxed commands from reading. A relative path starts at {@code base}. */
    static List<AnchoredGlob> hiddenBy(SettingsSource source, Path base, Path home) {
        return Stream.of(DENY_READ, CREDENTIAL_FILES)
                .flatMap(list -> listed(list, source, base, home))
                .toList();
    }

    /** The places that one file opens again inside the hidden ones. */
    static List<AnchoredGlob> reopenedBy(SettingsSource source, Path base, Path home) {
        return listed(ALLOW_READ, source, base, home).toList();
    }

    private static Stream<AnchoredGlob> listed(String list, SettingsSource source, Path base, Path home) {
        return source.json()
                .at("/sandbox" + list)
                .valueStream()
                .map(item -> item.isObject() ? item.path("path") : item)
                .filter(JsonNode::isTextual)
                .flatMap(path -> places(path.asText(), base, home).stream());
    }

    private static List<AnchoredGlob> places(String written, Path base, Path home) {
        ClaudeRule asRule = asRule(written);
        return asRule.isRelative() ? List.of(AnchoredGlob.of(base, written)) : asRule.places(base, home);
    }

    /** Converts a sandbox path to a rule. An absolute path has one leading slash in the sandbox, and two in a rule. */
    private static ClaudeRule asRule(String written) {
        return new ClaudeRule("Read", written.startsWith("/") ? "/" + written : written);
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
        List<String> paths = new ArrayList<>(List.of(asRule(written).isRelative() ? base + "/" + written : written));
        for (AnchoredGlob place : places(written, base, home)) {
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
