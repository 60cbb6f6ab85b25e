package dev.agentbridge.agents.stream;

import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentEvent.Progress;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Reads the words that the vendors use for the state of a to-do item or a background task. */
public final class ProgressWords {
    private static final int MOST_TODOS = 200;

    private ProgressWords() {}

    public static Progress of(JsonView status, Progress otherwise) {
        String word = status.word().toLowerCase(Locale.ROOT);
        return switch (word.replace("todo_status_", "")) {
            case "pending" -> Progress.PENDING;
            case "in_progress" -> Progress.IN_PROGRESS;
            case "completed" -> Progress.COMPLETED;
            case "failed", "cancelled", "stopped", "killed" -> Progress.FAILED;
            default -> otherwise;
        };
    }

    /**
     * Returns the earlier to-do items, updated with those in the list. The key is an item's id, or its text if it has
     * no id.
     */
    public static Map<String, AgentEvent.Todo> todos(JsonView list, Map<String, AgentEvent.Todo> earlier) {
        Map<String, AgentEvent.Todo> todos = new LinkedHashMap<>(earlier);
        list.forEachElement(item -> {
            String id = item.firstText("id", "content").word();
            AgentEvent.Todo old = todos.get(id);
            String written = item.get("content").word();
            String text = written.isEmpty() && old != null ? old.text() : written;
            if (!text.isEmpty() && (old != null || todos.size() < MOST_TODOS)) {
                todos.put(id, new AgentEvent.Todo(text, of(item.get("status"), Progress.PENDING)));
            }
        });
        return todos;
    }
}
