package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.SettingsFile;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One hook that the user has trusted in Codex, and that a project defines. Codex would load it only together with the
 * project's MCP servers, so a run that may have it gets it on the command line. Its hash still fits there, unless the
 * hook has changed since the user trusted it.
 *
 * @param event the event's name as in a key of {@code hooks.state}, such as {@code post_tool_use}
 * @param group the hook's entry, without the other handlers that share it
 */
record ProjectHook(Path file, String event, ObjectNode group) {
    private static final Pattern KEY = Pattern.compile("(.*):([a-z]++(?:_[a-z]++)*+):(\\d{1,6}):(\\d{1,6})");

    /** Returns the hook that a key of {@code hooks.state} names, if it is this project's and is still there. */
    static Optional<ProjectHook> named(String stateKey, Predicate<File> isProjects) {
        Matcher key = KEY.matcher(stateKey);
        if (!key.matches() || !isProjects.test(new File(key.group(1)))) {
            return Optional.empty();
        }
        Path file = Path.of(key.group(1));
        JsonNode whole = read(file).path("hooks").path(inSettings(key.group(2))).path(Integer.parseInt(key.group(3)));
        JsonNode handler = whole.path("hooks").path(Integer.parseInt(key.group(4)));
        return whole.deepCopy() instanceof ObjectNode group && handler.isObject()
                ? Optional.of(new ProjectHook(
                        file, key.group(2), group.set("hooks", Json.array().add(handler))))
                : Optional.empty();
    }

    /** Adds the hook to a run's {@code hooks} table, and returns the end of its key there. */
    String addTo(ObjectNode table) {
        return ":" + event + ":"
                + (table.withArrayProperty(inSettings(event)).add(group).size() - 1) + ":0";
    }

    /** The command can't be rewritten for the copy, since Codex would then no longer trust it. */
    void requireConfinedTo(@Nullable Relocation copy) {
        if (copy != null && copy.namesOriginal(group.at("/hooks/0/command").asText())) {
            throw new Refusal("A hook in " + file + " names the workspace by its path, so it would work there and not"
                    + " in the private copy. Have it use a relative path, or " + Advice.WRITE_IN_PLACE + ".");
        }
    }

    private static String inSettings(String event) {
        return Stream.of(event.split("_", -1))
                .map(word -> word.substring(0, 1).toUpperCase(Locale.ROOT) + word.substring(1))
                .collect(Collectors.joining());
    }

    private static JsonNode read(Path file) {
        try {
            return file.endsWith(CodexSettings.FILE)
                    ? Toml.read(file)
                    : SettingsFile.read(file).json();
        } catch (IOException e) {
            throw CodexSettings.unreadable(IoErrors.describe(e));
        }
    }
}
