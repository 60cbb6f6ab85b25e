package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.TouchedPlaces;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.json.JsonView;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Finds the places that Claude Code touched, in the rows of a conversation's file or in the events of a run. */
final class ClaudePlaces {
    private static final int MOST_OPEN_CALLS = 1000;
    private static final Set<String> SEARCHING_TOOLS = Set.of("Grep", "Glob");

    /**
     * Matches the tags in which Claude Code records a command that the user ran with {@code !}, or a file or selection
     * from the user's editor.
     */
    private static final Pattern ADDED_BY_HOST =
            Pattern.compile("(?s)<bash-input>(.*?)(?:</bash-input>|$)|<ide_(?:selection|opened_file)>([^\n]*)");

    private final TouchedPlaces places;

    /** What to do with the result of each call that is under way. */
    private final Map<String, Consumer<JsonView>> results = new HashMap<>();

    ClaudePlaces(TouchedPlaces places) {
        this.places = places;
    }

    void read(JsonView row) {
        if (row.get("cwd").isText()) {
            places.workedIn(row.get("cwd").excerpt());
        }
        // This is a file that the user mentioned with @ or selected in an editor, or instructions from another folder.
        places.path(row.get("attachment").firstText("filename", "path").excerpt());
        JsonView content = row.get("message").get("content");
        ClearedPlan.in(row).flatMap(ClearedPlan::earlierFile).ifPresent(places::beganFrom);
        // Such a reply came from another agent through our plugin, and ends with its job's receipt.
        if (row.get("isUnmetered").isTrue()) {
            places.receipt(content);
        }
        addedByHost(content);
        content.forEachElement(this::block);
    }

    private void block(JsonView block) {
        if (block.get("type").is("tool_use")) {
            String tool = block.get("name").word();
            places.toolCall(block.get("input"), SEARCHING_TOOLS.contains(tool));
            if (results.size() < MOST_OPEN_CALLS) {
                results.put(block.get("id").word(), readerOfResult(tool, block.get("input")));
            }
        } else if (block.get("type").is("tool_result")) {
            Optional.ofNullable(results.remove(block.get("tool_use_id").word()))
                    .ifPresent(reader -> reader.accept(block.get("content")));
        } else {
            addedByHost(block.get("text"));
        }
    }

    /** A file's own content may name any path, so only the results of searches and commands count as lists of files. */
    private Consumer<JsonView> readerOfResult(String tool, JsonView input) {
        if (tool.equals("Read")) {
            String file = input.get("file_path").excerpt();
            return content -> places.showed(file, content);
        }
        String command = tool.equals("Grep")
                ? "grep " + input.get("path").excerpt()
                : input.get("command").excerpt();
        if (command.isEmpty() && !SEARCHING_TOOLS.contains(tool) && !tool.endsWith("Output")) {
            return places::receipt;
        }
        return output -> {
            places.printed(output);
            places.showedBy(command, output);
        };
    }

    private void addedByHost(JsonView text) {
        if (text.opening().startsWith("<bash-std")) {
            places.printed(ConversationCollector.textOf(text).replaceAll("</?bash-std\\w+>", "\n"));
        } else if (text.opening().startsWith("<")) {
            ADDED_BY_HOST
                    .matcher(ConversationCollector.textOf(text))
                    .results()
                    .forEach(found -> places.mentionedIn(Objects.requireNonNullElse(found.group(1), found.group(2))));
        }
    }
}
