package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.tomlj.MutableTomlArray;
import org.tomlj.MutableTomlTable;
import org.tomlj.TomlInvalidTypeException;
import org.tomlj.TomlPosition;
import org.tomlj.TomlValue;

/** Edits our table in the text of {@code config.toml}, and leaves every other byte as it is. */
final class ServerTable {
    private static final String SERVERS = "mcp_servers";
    private static final List<String> PATH = List.of(SERVERS, Layout.SERVER_NAME);
    static final String HEADER = "[" + String.join(".", PATH) + "]";
    private static final String MARK = "{ " + Codex.HOST_MARK + " = \"1\" }";

    private final String original;
    private final String byteOrderMark;
    private final String newline;
    private final boolean endsMidLine;

    /** The text without its byte order mark, and with a line break after its last line. */
    private final String body;

    ServerTable(String text) {
        original = text;
        byteOrderMark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
        newline = text.contains("\r\n") ? "\r\n" : "\n";
        endsMidLine = text.length() > byteOrderMark.length() && !text.endsWith("\n");
        body = text.substring(byteOrderMark.length()) + (endsMidLine ? newline : "");
    }

    static JsonNode in(JsonNode config) {
        return config.path(SERVERS).path(Layout.SERVER_NAME);
    }

    static String of(ServerEntry start, List<String> variables) {
        String arguments = start.arguments().isEmpty() ? "" : "\nargs = " + list(start.arguments());
        return HEADER + "\ncommand = " + Toml.quoted(start.command()) + arguments + "\nenv_vars = " + list(variables)
                + "\nenv = " + MARK + "\n";
    }

    String added(ServerEntry start, List<String> variables) throws IOException {
        String appended = body + ((body.isEmpty() ? "" : "\n") + of(start, variables)).replace("\n", newline);
        if (isValid(appended)) {
            return checked(appended);
        }
        // No header can add to servers that are written as an inline table.
        MutableTomlTable entry = Toml.document(of(start, variables)).getOrCreateTable(PATH);
        return edited(ours -> entry.entrySet().forEach(key -> ours.set(List.of(key.getKey()), key.getValue())));
    }

    String alsoPassing(List<String> variables) throws IOException {
        return edited(ours -> {
            MutableTomlArray listed = ours.getArray("env_vars");
            if (listed == null) {
                ours.set("env_vars", TomlValue.parse(list(variables).replace("\n", newline)));
            } else {
                variables.forEach(listed::add);
            }
        });
    }

    /** Returns the text with {@link Codex#HOST_MARK} set in our table's {@code env}. */
    String marked() throws IOException {
        return edited(ours -> {
            if (ours.contains("env")) {
                ours.set(List.of("env", Codex.HOST_MARK), "1");
            } else {
                ours.set("env", TomlValue.parse(MARK));
            }
        });
    }

    /** Returns the text with a key of our table set. The key may have dots, and the value is written as TOML. */
    String alsoSetting(String key, String value) throws IOException {
        // One line below the header is what we tell users to add by hand. The library would open a table for each dot.
        String line = key + " = " + value + newline;
        String inserted = body.replace(HEADER + newline, HEADER + newline + line);
        boolean fits = !inserted.equals(body) && isValid(inserted) && changesOnlyOurs(inserted);
        return fits ? checked(inserted) : edited(ours -> ours.set(key, TomlValue.parse(value)));
    }

    /** Returns the text without a key of our table, and without the tables that held nothing else. */
    String withoutSetting(String key) throws IOException {
        return edited(ours -> {
            List<String> names = new ArrayList<>(List.of(key.split("\\.", -1)));
            do {
                ours.remove(names);
                names.remove(names.size() - 1);
            } while (!names.isEmpty() && ours.getTableOrEmpty(names).isEmpty());
        });
    }

    String starting(String command) throws IOException {
        return edited(ours -> ours.set("command", command));
    }

    String removed() throws IOException {
        // The library takes the comments and blank lines above a table away with it. A comment that stands apart stops
        // it.
        String fence = "# " + UUID.randomUUID() + newline;
        MutableTomlTable document = Toml.document(withAboveHeader(fence + newline));
        document.remove(PATH);
        // The library gives the emptied table of servers a line of its own, which stays only if the user wrote one.
        Set<String> lines = (body + fence).lines().collect(Collectors.toSet());
        if (document.getTableOrEmpty(SERVERS).isEmpty()
                && !document.toToml().lines().allMatch(line -> line.isBlank() || lines.contains(line))) {
            document.remove(SERVERS);
        }
        // One blank line above the table is ours. The library puts one below the fence, unless the user has one there.
        String gap = "(?:(?<![^\n])\r?\n)?";
        String rest = document.toToml();
        String below = rest.substring(Math.max(0, rest.indexOf(fence))).replace(fence, "");
        boolean addedGap = below.startsWith(newline) && !body.endsWith(newline + below);
        return checked(rest.replaceFirst(gap + Pattern.quote(fence) + (addedGap ? gap : ""), ""));
    }

    /** Returns the text with these lines above our table's header, if it has one. */
    private String withAboveHeader(String lines) throws IOException {
        List<String> all = new ArrayList<>(List.of(body.split("(?<=\n)", -1)));
        TomlPosition header = Toml.document(body).inputPositionOf(PATH);
        if (header != null && all.get(header.line() - 1).stripLeading().startsWith("[")) {
            all.add(header.line() - 1, lines);
        }
        return String.join("", all);
    }

    private String edited(Consumer<MutableTomlTable> change) throws IOException {
        MutableTomlTable document = Toml.document(body);
        try {
            change.accept(document.getOrCreateTable(PATH));
        } catch (TomlInvalidTypeException e) {
            throw new Refusal("config.toml has a value of the wrong type in or above " + HEADER);
        }
        return checked(document.toToml());
    }

    private String checked(String edited) throws IOException {
        if (!changesOnlyOurs(edited)) {
            throw new Refusal("config.toml can't be edited without changing more than " + HEADER);
        }
        return byteOrderMark + (endsMidLine ? edited.replaceFirst("\r?\n\\z", "") : edited);
    }

    private boolean changesOnlyOurs(String edited) throws IOException {
        return Objects.equals(withoutOurs(original), withoutOurs(edited));
    }

    private static JsonNode withoutOurs(String text) throws IOException {
        JsonNode rest = Toml.parse(text);
        if (rest.get(SERVERS) instanceof ObjectNode servers
                && servers.without(Layout.SERVER_NAME).isEmpty()) {
            ((ObjectNode) rest).remove(SERVERS);
        }
        return rest;
    }

    private static boolean isValid(String text) {
        try {
            return in(Toml.parse(text)).isObject();
        } catch (IOException e) {
            return false;
        }
    }

    /** Formats a TOML array, with a few items on each line. */
    private static String list(List<String> names) {
        return names.stream()
                        .map(name -> Toml.quoted(name) + ",")
                        .collect(Collectors.joining(" ", "[\n  ", ""))
                        .replaceAll("(.{70,}?\",) ", "$1\n  ")
                + "\n]";
    }
}
