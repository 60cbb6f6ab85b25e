package dev.agentbridge.agents;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Unicode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * One of a vendor's settings files that may hold denials. A file that can't be read causes a {@link Refusal}, because
 * skipping it would drop its denials. No message quotes the file, since it may also hold a key.
 */
public record SettingsFile(Path path, JsonNode json) {
    private static final int MOST_BYTES = 1 << 20;

    /** A file that is absent or empty reads as an object with nothing in it. */
    public static SettingsFile read(Path path) {
        if (!isThere(path) && !isHiddenByItsFolder(path)) {
            return new SettingsFile(path, Json.object());
        }
        JsonNode json = ProjectFiles.parse(text(path))
                .filter(parsed -> parsed.isObject() || parsed.isMissingNode())
                .orElseThrow(() -> unreadable(path, "it is not a valid JSON object", "Correct its syntax"));
        return new SettingsFile(path, json);
    }

    /** The lines of a file such as {@code .cursorignore}, or none if it is absent. */
    public static List<String> lines(Path path) {
        return isThere(path) ? withWildcardsForDamage(text(path)).lines().toList() : List.of();
    }

    /** The rules of one list under {@code permissions}, such as {@code deny}. */
    public List<String> rules(String kind) {
        JsonNode permissions = json.path("permissions");
        if (!isUnset(permissions) && !permissions.isObject()) {
            throw unreadable(path, "\"permissions\" is not an object", "Write it as {\"deny\": [...]}");
        }
        JsonNode list = permissions.path(kind);
        String name = "\"permissions." + kind + "\"";
        if (!isUnset(list) && !(list.isArray() && list.valueStream().allMatch(JsonNode::isTextual))) {
            throw unreadable(path, name + " is not a list of strings", "Write it as [\"Read(NAME)\", ...]");
        }
        List<String> rules = list.valueStream()
                .map(rule -> withWildcardsForDamage(rule.asText().strip()))
                .toList();
        if (rules.stream().anyMatch(rule -> rule.startsWith("Read(") && !rule.endsWith(")"))) {
            throw unreadable(path, "a Read rule in " + name + " doesn't end with \")\"", "Complete that rule");
        }
        return rules;
    }

    private static boolean isUnset(JsonNode value) {
        return value.isMissingNode() || value.isNull();
    }

    private static boolean isThere(Path path) {
        return Files.exists(path, LinkOption.NOFOLLOW_LINKS);
    }

    /**
     * True if we can't tell whether the file exists, because its folder, such as {@code .claude}, is a broken link or
     * may not be entered by this user.
     */
    private static boolean isHiddenByItsFolder(Path path) {
        Path folder = path.resolveSibling("");
        return Files.isDirectory(folder)
                ? !Files.isExecutable(folder)
                : Files.isSymbolicLink(folder) && !Files.exists(folder);
    }

    private static String text(Path path) {
        try {
            if (!Files.exists(path)) {
                throw unreadable(
                        path, "it is behind a broken link or in a folder that can't be opened", "Restore access to it");
            }
            if (!Files.isRegularFile(path) || Files.size(path) > MOST_BYTES) {
                throw unreadable(path, "it is not a regular file of at most 1 MB", "Replace it");
            }
            byte[] bytes = Files.readAllBytes(path);
            return Unicode.decode(bytes)
                    .or(() -> Optional.of(new String(bytes, UTF_8)).filter(text -> text.indexOf('\0') < 0))
                    .orElseThrow(() -> unreadable(path, "it is not text", "Save it as UTF-8"));
        } catch (IOException e) {
            throw unreadable(path, "it can't be opened", "Make it readable");
        }
    }

    /**
     * Replaces characters that could not be decoded with wildcards. A file in an old encoding such as Latin-1 loses its
     * accented letters, and its rules must still cover the names that had them.
     */
    private static String withWildcardsForDamage(String text) {
        return text.replaceAll("\uFFFD+", "*");
    }

    private static Refusal unreadable(Path path, String cause, String fix) {
        return new Refusal("The call is refused because " + path + " may hold denials, and " + cause + ". " + fix
                + ", or remove the file.");
    }
}
