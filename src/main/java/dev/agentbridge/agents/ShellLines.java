package dev.agentbridge.agents;

import dev.agentbridge.json.JsonView;
import dev.agentbridge.process.UnfinishedCommand;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Keeps the latest lines that an agent gave to its shell. They tell how the processes that it leaves were started. */
public final class ShellLines {
    private static final int MOST_LINES = 100;
    private static final int MOST_BYTES = 16 * 1024;

    private final Deque<String> lines = new ArrayDeque<>();
    private final List<UnfinishedCommand> open = new ArrayList<>();

    /** Anything but text is ignored, so a decoder may pass the {@code command} argument of any tool. */
    public synchronized void add(JsonView command) {
        add(textOf(command));
    }

    public static String textOf(JsonView command) {
        return command.textOr("", MOST_BYTES);
    }

    public synchronized void add(String line) {
        if (!line.isEmpty()) {
            lines.addLast(line);
        }
        if (lines.size() > MOST_LINES) {
            lines.removeFirst();
        }
    }

    /** Records a command that was still running when the CLI finished. */
    public synchronized void leftOpen(UnfinishedCommand command) {
        if (!command.line().isBlank() && open.size() < MOST_LINES) {
            open.add(command);
        }
    }

    synchronized List<UnfinishedCommand> open() {
        return List.copyOf(open);
    }

    synchronized List<String> all() {
        return List.copyOf(lines);
    }
}
