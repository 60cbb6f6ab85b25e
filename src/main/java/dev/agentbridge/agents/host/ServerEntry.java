package dev.agentbridge.agents.host;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.json.JsonText;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Our entry in a host's list of MCP servers. We set its command and arguments, and the user may change the rest. */
public final class ServerEntry {
    private static final String SERVERS = "mcpServers";

    private final Layout layout;
    private final List<String> start;

    /** Takes {@link Layout#start} as {@code start}, spelled the way that this host's list spells it. */
    public ServerEntry(Layout layout, List<String> start) {
        this.layout = layout;
        this.start = start;
    }

    public ServerEntry(Layout layout) {
        this(layout, layout.start());
    }

    public String command() {
        return start.get(0);
    }

    public List<String> arguments() {
        return start.subList(1, start.size());
    }

    public static JsonNode in(JsonFile file) throws IOException {
        return file.get(path());
    }

    /**
     * True if the file's text mentions our name. It doesn't parse the file, so that a damaged file which never had our
     * entry doesn't fail an uninstall.
     */
    public static boolean mayBeIn(Path file) throws IOException {
        return Files.isRegularFile(file) && JsonFile.read(file).mentions('"' + Layout.SERVER_NAME + '"');
    }

    /** True if the file lists any other server, or if it can't be read. */
    public static boolean mayHaveOthers(Path file) {
        try {
            return JsonFile.read(file)
                    .get(SERVERS)
                    .propertyStream()
                    .anyMatch(server -> !server.getKey().equals(Layout.SERVER_NAME));
        } catch (IOException | Refusal e) {
            return true;
        }
    }

    /** The names that lead to the entry, or to something inside it. */
    public static String[] path(String... inside) {
        return Stream.concat(Stream.of(SERVERS, Layout.SERVER_NAME), Stream.of(inside))
                .toArray(String[]::new);
    }

    /**
     * True if the entry starts agent-bridge. Only the last word of the command is compared, because on Windows the Java
     * before it may be that of an earlier install.
     */
    public boolean isOurs(JsonNode entry) {
        String named = arguments().isEmpty()
                ? entry.path("command").asText()
                : entry.at("/args/0").asText();
        return Stream.of(start, layout.start())
                .anyMatch(words -> words.get(words.size() - 1).equals(named));
    }

    public boolean isCurrent(JsonNode entry) {
        return isOurs(entry) && command().equals(Json.text(entry, "command"));
    }

    /**
     * True if the user has added to or changed an entry of ours.
     *
     * @param usual the members that an install adds besides the type, the command and the arguments
     */
    public boolean hasAdditions(JsonNode entry, JsonNode usual) {
        return entry.propertyStream().anyMatch(member -> switch (member.getKey()) {
            case "type", "command" -> false;
            case "args" -> member.getValue().size() > arguments().size();
            default -> !isPartOf(member.getValue(), usual.path(member.getKey()));
        });
    }

    private static boolean isPartOf(JsonNode value, JsonNode whole) {
        return value.isObject()
                ? value.propertyStream().allMatch(member -> isPartOf(member.getValue(), whole.path(member.getKey())))
                : value.equals(whole);
    }

    /**
     * Adds or updates our entry. It also gets each member of {@code usual}, which the host needs, unless the user has
     * chosen a value for it.
     */
    public JsonText add(JsonText config, JsonNode usual) throws IOException {
        if (!config.get(path("url")).isMissingNode()) {
            throw new Refusal("a remote server is already named \"" + Layout.SERVER_NAME + "\"");
        }
        JsonText added =
                config.with(TextNode.valueOf("stdio"), path("type")).with(TextNode.valueOf(command()), path("command"));
        // Arguments from an entry written by hand, such as -jar, would stop the launcher from serving.
        ArrayNode wanted = Json.array();
        arguments().forEach(wanted::add);
        JsonNode present = added.get(path("args"));
        added = present.equals(wanted) || (present.isEmpty() && wanted.isEmpty())
                ? added
                : added.with(wanted, path("args"));
        return withMissing(added, usual, List.of());
    }

    private static JsonText withMissing(JsonText config, JsonNode usual, List<String> inside) throws IOException {
        String[] path = path(inside.toArray(String[]::new));
        if (config.get(path).isMissingNode()) {
            return config.with(usual, path);
        }
        JsonText filled = config;
        for (Map.Entry<String, JsonNode> member : usual.properties()) {
            filled = withMissing(
                    filled,
                    member.getValue(),
                    Stream.concat(inside.stream(), Stream.of(member.getKey())).toList());
        }
        return filled;
    }

    public Finding passesTooFew(String subject, Path file, List<String> missing) {
        return Finding.warning(
                subject,
                "the entry in " + file + " doesn't pass on " + Excerpts.head(String.join(", ", missing), 80),
                layout.reinstall());
    }

    public Finding check(String subject, Path file) {
        return Step.attempt(subject, "Fix that file. " + layout.reinstall(), () -> {
            JsonNode entry = in(JsonFile.read(file));
            if (entry.isMissingNode()) {
                return Finding.failed(subject, "no entry in " + file, layout.reinstall());
            }
            return isCurrent(entry)
                    ? Finding.ok(subject, "registered in " + file)
                    : Finding.warning(
                            subject,
                            "the entry in " + file + " doesn't start the installed launcher",
                            layout.reinstall());
        });
    }
}
