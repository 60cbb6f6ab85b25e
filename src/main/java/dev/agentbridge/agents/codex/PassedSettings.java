package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.agents.codex.CodexKeys.ProjectMay;
import dev.agentbridge.agents.codex.CodexKeys.Treatment;
import dev.agentbridge.agents.codex.CodexSettings.Layer;
import dev.agentbridge.agents.codex.CodexSettings.Owner;
import dev.agentbridge.agents.project.Project;
import dev.agentbridge.json.Json;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sorts the keys in Codex's settings files into those that a run gets, and those that its receipt must name. */
final class PassedSettings {
    private static final String UNKNOWN = "agent-bridge doesn't know what that allows";
    private static final int MOST_NAMED = 10;

    /** What one note says before and after its list of keys. */
    private record Wording(String opening, String ending) {}

    private final CodexSettings settings;
    private final Layer managed;
    private final List<List<String>> rejected;
    private final ObjectNode table = Json.object();
    private final Map<Wording, List<String>> named = new LinkedHashMap<>();

    /**
     * @param rejected the keys that the installed Codex has said it doesn't know. It only warns of such a key in its
     *     file, but refuses to start with one on its command line
     */
    PassedSettings(CodexSettings settings, Set<String> rejected) {
        this.settings = settings;
        this.rejected =
                rejected.stream().map(key -> List.of(key.split("\\.", -1))).toList();
        this.managed = settings.managed();
        settings.layersOf(Owner.PROJECT).forEach(this::addRoles);
        settings.layers().forEach(layer -> visitTable(layer, List.of(), layer.table()));
        visitTable(managed, List.of(), managed.table());
        switchOffMachinesPrograms();
    }

    /** Returns the settings of all the files as one table. */
    ObjectNode table() {
        return table;
    }

    List<String> notes() {
        return named.entrySet().stream()
                .map(note -> note.getKey().opening()
                        + listed(note.getValue())
                        + note.getKey().ending())
                .toList();
    }

    private void visitTable(Layer layer, List<String> key, JsonNode value) {
        value.forEachEntry((name, inner) ->
                visit(layer, Stream.concat(key.stream(), Stream.of(name)).toList(), inner));
    }

    private void visit(Layer layer, List<String> key, JsonNode value) {
        Treatment treatment = CodexKeys.of(key).orElse(null);
        if (treatment instanceof CodexKeys.Replaced) {
            boolean outranksUs = CodexKeys.isFeature(key)
                    ? value.asBoolean()
                    : value.asText().equals("auto_review");
            if (layer.equals(managed) && outranksUs) {
                nameAsInForce(layer, key, "no argument can switch that off");
            }
            return;
        }
        if (rejected.stream().anyMatch(pattern -> CodexKeys.matches(pattern, key))) {
            leaveOut(layer, key, "your Codex doesn't know it");
        } else if (isExporterWithSecret(key, value) && layer.owner() != Owner.MACHINE) {
            // Without its login the exporter would be of no use, so none of it is passed on.
            leaveOut(layer, key, CodexKeys.SEEN_BY_OTHERS);
        } else if (value.isObject() && !(treatment instanceof CodexKeys.LeftOut) && hasClassedKeys(key, value)) {
            visitTable(layer, key, value);
        } else if (layer.owner() == Owner.MACHINE) {
            visitMachines(layer, key, value, treatment);
        } else if (treatment instanceof CodexKeys.Passed passed && !value.isObject()) {
            pass(layer, key, value, passed.project());
        } else if (value.equals(BooleanNode.FALSE) && (treatment != null || CodexKeys.isFeature(key))) {
            // Switching something off never lets a run do more than the user's own Codex does.
            if (layer.owner() == Owner.USER) {
                put(key, value);
            } else if (treatment == null) {
                leaveOut(layer, key, UNKNOWN);
            }
        } else if (!(treatment instanceof CodexKeys.OnlyOff)) {
            leaveOut(layer, key, treatment instanceof CodexKeys.LeftOut withheld ? withheld.reason() : UNKNOWN);
        }
    }

    private static boolean isExporterWithSecret(List<String> key, JsonNode value) {
        return key.size() == 2
                && key.get(0).equals("otel")
                && (!value.findPath("headers").isEmpty() || ProviderTable.holdsSecret(value));
    }

    /** Codex finds the roles in the user's own folder by itself, and a project's only together with its servers. */
    private void addRoles(Layer project) {
        for (Path file : Project.filesBelow(project.file().resolveSibling("agents"), ".toml")) {
            Layer role = new Layer(Owner.PROJECT, file, Json.object());
            try {
                String name = Toml.read(file).path("name").asText();
                if (!name.isEmpty()) {
                    visit(role, List.of("agents", name, "config_file"), TextNode.valueOf(file.toString()));
                }
            } catch (IOException e) {
                leaveOut(role, List.of("the role"), "that file is not valid TOML");
            }
        }
    }

    private static boolean hasClassedKeys(List<String> key, JsonNode value) {
        return value.isEmpty() || CodexKeys.isTable(key);
    }

    private void pass(Layer layer, List<String> key, JsonNode value, ProjectMay project) {
        if (layer.owner() == Owner.PROJECT && project != ProjectMay.SET) {
            boolean switchesOff =
                    value.equals(BooleanNode.FALSE) || value.asText().equals("none");
            if (project == ProjectMay.NOTHING) {
                leaveOut(layer, key, "a delegated run takes that only from your own settings");
                return;
            }
            if (!switchesOff) {
                return;
            }
        }
        if (!CodexKeys.isPath(key)) {
            put(key, value);
            return;
        }
        Path path = settings.environment().resolve(value.asText(), layer.file().resolveSibling(""));
        // Codex sends such a file to its model, and a repository must not be able to have any of the user's files sent.
        if (layer.owner() == Owner.PROJECT
                && !new Project(settings.root(), settings.directory(), List.of()).holds(path)) {
            leaveOut(layer, key, "that names a file outside the project");
        } else {
            put(key, TextNode.valueOf(path.toString()));
        }
    }

    /** Codex loads the machine's file whatever our flags say, so a key there can only be overridden. */
    private void visitMachines(Layer layer, List<String> key, JsonNode value, @Nullable Treatment treatment) {
        if (treatment instanceof CodexKeys.OnlyOff && !layer.equals(managed)) {
            put(key, BooleanNode.FALSE);
        } else if (!(treatment instanceof CodexKeys.Passed) && !value.equals(BooleanNode.FALSE)) {
            nameAsInForce(layer, key, treatment == null ? UNKNOWN : "a delegated run can't leave that file out");
        }
    }

    /** Switches off an administrator's MCP servers and {@code notify}. The managed file outranks our arguments, so a
     * {@code notify} there, or a server with {@code enabled = true}, stays on and is only named. */
    private void switchOffMachinesPrograms() {
        String outranks = "that runs outside the sandbox, and no argument can switch it off";
        for (Layer layer : Stream.concat(settings.layersOf(Owner.MACHINE), Stream.of(managed))
                .toList()) {
            layer.table().path("mcp_servers").forEachEntry((name, server) -> {
                put(List.of("mcp_servers", name, "enabled"), BooleanNode.FALSE);
                if (layer.equals(managed) && server.path("enabled").asBoolean()) {
                    nameAsInForce(layer, List.of("mcp_servers", name), outranks);
                }
            });
            if (!layer.table().path("notify").isEmpty()) {
                table.putArray("notify");
                if (layer.equals(managed)) {
                    nameAsInForce(layer, List.of("notify"), outranks);
                }
            }
        }
    }

    private void put(List<String> key, JsonNode value) {
        ObjectNode inner = table;
        for (String name : key.subList(0, key.size() - 1)) {
            inner = inner.get(name) instanceof ObjectNode present ? present : inner.putObject(name);
        }
        inner.set(key.get(key.size() - 1), value.deepCopy());
    }

    private void leaveOut(Layer layer, List<String> key, String reason) {
        name(key, new Wording("Codex ran without ", " from " + layer.file() + ", because " + reason + "."));
    }

    private void nameAsInForce(Layer layer, List<String> key, String caution) {
        name(key, new Wording("Codex ran with ", " from " + layer.file() + ": " + caution + "."));
    }

    private void name(List<String> key, Wording wording) {
        named.computeIfAbsent(wording, unused -> new ArrayList<>()).add(Excerpts.oneLine(String.join(".", key), 80));
    }

    private static String listed(List<String> keys) {
        List<String> shown = new ArrayList<>(keys.subList(0, Math.min(keys.size(), MOST_NAMED)));
        if (keys.size() > MOST_NAMED) {
            shown.add(keys.size() - MOST_NAMED + " more");
        }
        return Excerpts.listed(shown, "and");
    }
}
