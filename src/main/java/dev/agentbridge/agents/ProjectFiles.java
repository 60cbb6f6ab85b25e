package dev.agentbridge.agents;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.json.JsonTrees;
import dev.agentbridge.text.Unicode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Reads the settings files that the vendors' CLIs keep in a project. */
public final class ProjectFiles {
    private static final int MOST_BYTES = 1 << 20;

    private ProjectFiles() {}

    /**
     * Reads a JSON file. A missing file reads as an empty object. The result is empty if the file is too large, can't
     * be read or isn't JSON.
     */
    public static Optional<JsonNode> read(Path file) {
        return read(file, UnaryOperator.identity());
    }

    /** Reads a JSON file after rewriting its text, to match a CLI that does so before it parses the file. */
    public static Optional<JsonNode> read(Path file, UnaryOperator<String> rewrite) {
        if (!Files.isRegularFile(file)) {
            return Optional.of(Json.object());
        }
        try {
            if (Files.size(file) > MOST_BYTES) {
                return Optional.empty();
            }

            return parse(rewrite.apply(Unicode.decodeLeniently(Files.readAllBytes(file))));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Parses JSON that may have comments and trailing commas. A text with no value in it gives a missing node. */
    static Optional<JsonNode> parse(String text) {
        try (JsonParser json = Json.byHand().createParser(text)) {
            JsonNode tree = json.nextToken() == null ? Json.object().missingNode() : JsonTrees.read(json);
            return json.nextToken() == null ? Optional.of(tree) : Optional.empty();
        } catch (IOException e) {
            // The parser's message would quote the file, which may hold a key.
            return Optional.empty();
        }
    }
}
