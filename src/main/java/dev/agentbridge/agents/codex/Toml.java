package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.json.Json;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.tomlj.MutableTomlTable;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlTable;
import org.tomlj.TomlVersion;

/** Reads Codex's TOML settings, and formats single values as TOML. */
final class Toml {
    /** The parser needs about two hundred times a file's size in memory. */
    private static final int MOST_MEGABYTES = 8;

    private static final int MOST_KEPT = 8;

    /** The tables of the latest texts. One call reads each file a dozen times, and reading is much cheaper than parsing. */
    private static final Map<String, JsonNode> PARSED = new ConcurrentHashMap<>();

    private Toml() {}

    /** Returns the file's text, including any byte order mark, or an empty string if the file doesn't exist. */
    static String text(Path file) throws IOException {
        if (!Files.exists(file)) {
            return "";
        }
        if (!Files.isRegularFile(file)) {
            throw new IOException(file + " is not a regular file");
        }
        if (Files.size(file) > MOST_MEGABYTES << 20) {
            throw new IOException(file + " is larger than " + MOST_MEGABYTES + " MB");
        }
        try {
            return Files.readString(file, UTF_8);
        } catch (CharacterCodingException e) {
            throw new IOException(file + " is not UTF-8", e);
        }
    }

    static JsonNode read(Path file) throws IOException {
        String text = text(file);
        try {
            return parse(text);
        } catch (IOException e) {
            throw new IOException(file + " is " + e.getMessage());
        }
    }

    /** Returns a table that the caller may change. */
    static JsonNode parse(String text) throws IOException {
        JsonNode table = text.isEmpty() ? Json.object() : PARSED.get(text);
        if (table == null) {
            table = tree(document(text));
            if (PARSED.size() >= MOST_KEPT) {
                PARSED.clear();
            }
            PARSED.put(text, table);
        }
        return table.deepCopy();
    }

    /** Parses the text as TOML 1.1, as Codex does. The result can be edited, and keeps the layout of all the rest. */
    static MutableTomlTable document(String text) throws IOException {
        TomlParseResult document;
        try {
            document = org.tomlj.Toml.parse(text.replaceFirst("^\uFEFF", ""), TomlVersion.V1_1_0);
        } catch (RuntimeException e) {
            // The parser crashes as it tries to read on after some mistakes, such as an inline table that isn't closed.
            throw new IOException(
                    "not valid TOML (look for a { without its }, or start Codex, which names the line)", e);
        }
        if (document.hasErrors()) {
            TomlParseError first = document.errors().get(0);
            // The parser quotes what it didn't expect, which may be a key.
            String cause = String.valueOf(first.getMessage()).replaceFirst("(?s)^Unexpected .*, expected", "expected");
            throw new IOException("not valid TOML at line " + first.position().line() + " (" + cause + ")");
        }
        return document;
    }

    private static JsonNode tree(Object value) {
        if (value instanceof TomlTable table) {
            ObjectNode object = Json.object();
            table.entrySet().forEach(entry -> object.set(entry.getKey(), tree(entry.getValue())));
            return object;
        }
        if (value instanceof TomlArray array) {
            return Json.array()
                    .addAll(IntStream.range(0, array.size())
                            .mapToObj(i -> tree(array.get(i)))
                            .toList());
        }
        if (value instanceof Long number) {
            return number == number.intValue() ? IntNode.valueOf(number.intValue()) : LongNode.valueOf(number);
        }
        if (value instanceof Double number) {
            return DoubleNode.valueOf(number);
        }
        return value instanceof Boolean flag ? BooleanNode.valueOf(flag) : TextNode.valueOf(value.toString());
    }

    /** Lays one table over another as Codex does: tables are merged, and any other value replaces the one below. */
    static void merge(ObjectNode below, JsonNode above) {
        above.forEachEntry((key, value) -> {
            if (value.isObject() && below.get(key) instanceof ObjectNode table) {
                merge(table, value);
            } else {
                below.set(key, value.deepCopy());
            }
        });
    }

    /** Formats the value as TOML on one line. */
    static String value(JsonNode value) {
        if (value.isObject()) {
            return value.propertyStream()
                    .map(entry -> quoted(entry.getKey()) + "=" + value(entry.getValue()))
                    .collect(Collectors.joining(",", "{", "}"));
        }
        if (value.isArray()) {
            return value.valueStream().map(Toml::value).collect(Collectors.joining(",", "[", "]"));
        }
        return value.isTextual() ? quoted(value.asText()) : value.asText();
    }

    /** Quotes the text using only ASCII, since under the C locale Java garbles any other character in an argument. */
    static String quoted(String text) {
        return text.codePoints()
                .mapToObj(c -> c < ' ' || c > '~'
                        ? String.format(Locale.ROOT, Character.isBmpCodePoint(c) ? "\\u%04X" : "\\U%08X", c)
                        : (c == '"' || c == '\\' ? "\\" : "") + (char) c)
                .collect(Collectors.joining("", "\"", "\""));
    }
}
