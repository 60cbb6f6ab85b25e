package dev.agentbridge.process;

import dev.agentbridge.disk.OperatingSystem;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The terminal of the program that started us. A host reads our output from a pipe, and then shows it there. */
public final class ParentsTerminal {
    private static final String SIZE = "stty size < \"/dev/$(ps -o tty= -p \"$0\" | tr -d ' ')\"";
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private ParentsTerminal() {}

    /** Returns its width, or empty if that program has no terminal, as an editor's extension has none. */
    public static Optional<Integer> columns() {
        return ProcessHandle.current()
                .parent()
                .filter(parent -> !OperatingSystem.WINDOWS)
                .map(parent -> SystemTool.output(List.of("/bin/sh", "-c", SIZE, Long.toString(parent.pid())), PATIENCE))
                .map(String::strip)
                .filter(size -> size.matches("[0-9]+ [1-9][0-9]{1,3}"))
                .map(size -> Integer.valueOf(size.substring(size.indexOf(' ') + 1)));
    }
}
