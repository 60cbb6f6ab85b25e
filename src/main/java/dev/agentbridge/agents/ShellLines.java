package dev.agentbridge.agents;

import dev.agentbridge.json.JsonView;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Keeps the latest lines that an agent gave to its shell. They tell how the processes that it leaves were started. */
public final class ShellLines {
    private static final int MOST_LINES = 100;
    private static final int MOST_BYTES = 16 * 1024;

    private final Deque<String> lines = new ArrayDeque<>();

    /** Anything but text is ignored, so a decoder may pass the {@code command} argument of any tool. */
    public synchronized void add(JsonView command) {
        String line = command.textOr("", MOST_BYTES);
        if (!line.isEmpty()) {
            lines.addLast(line);
        }
        if (lines.size() > MOST_LINES) {
            lines.removeFirst();
        }
    }

    synchronized List<String> all() {
        return List.copyOf(lines);
    }
}
