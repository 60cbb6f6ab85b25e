package dev.agentbridge.agents;

import static java.nio.charset.StandardCharsets.UTF_8;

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

    /** An absent file reads as an empty object, and one that isn't JSON as nothing. */
    public static Optional<JsonNode> read(Path file) {
        return read(file, UnaryOperator.identity());
    }

    /** As a program reads it that first rewrites the text. */
    public static Optional<JsonNode> read(Path file, UnaryOperator<String> rewrite) {
        if (!Files.isRegularFile(file)) {
            return Optional.of(Json.object());
        }
        try {
            if (Files.size(file) > MOST_BYTES) {
                return Optional.empty();
            }
            byte[] bytes = Files.readAllBytes(file);
            return parse(rewrite.apply(Unicode.decode(bytes).orElseGet(() -> new String(bytes, UTF_8))));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Takes comments and trailing commas. A text with no value in it gives a missing node. */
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
