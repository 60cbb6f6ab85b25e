package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.toml.TomlFactory;
import dev.agentbridge.json.JsonTrees;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Collectors;

/** Reads Codex's TOML settings, and formats single values as TOML. */
final class Toml {
    private static final TomlFactory FACTORY = new TomlFactory();

    private Toml() {}

    /** Returns the file's text, including any byte order mark, or an empty string if the file doesn't exist. */
    static String text(Path file) throws IOException {
        if (!Files.exists(file)) {
            return "";
        }
        if (!Files.isRegularFile(file)) {
            throw new IOException(file + " is not a regular file");
        }
        try {
            return Files.readString(file, UTF_8);
        } catch (CharacterCodingException e) {
            throw new IOException(file + " is not UTF-8", e);
        }
    }

    static JsonNode read(Path file) throws IOException {
        try {
            return parse(text(file));
        } catch (JsonProcessingException e) {
            // The whole message would quote the file, which may hold a key.
            String line =
                    e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
            throw new IOException(file + " is not TOML 1.0" + line + " (" + e.getOriginalMessage() + ")");
        }
    }

    static JsonNode parse(String text) throws IOException {
        try (JsonParser parser = FACTORY.createParser(text.replaceFirst("^\uFEFF", ""))) {
            parser.nextToken();
            return JsonTrees.read(parser);
        }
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
                        ? String.format(Locale.ROOT, "\\U%08X", c)
                        : (c == '"' || c == '\\' ? "\\" : "") + (char) c)
                .collect(Collectors.joining("", "\"", "\""));
    }
}
