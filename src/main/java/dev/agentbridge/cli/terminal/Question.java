package dev.agentbridge.cli.terminal;

import dev.agentbridge.config.Terminal;
import java.io.IOException;

/** Asks the person at the terminal for a yes or a no. */
public final class Question {
    private Question() {}

    /** Returns true only for a clear yes. An empty line and the end of the input mean no. */
    public static boolean agrees(Terminal terminal, String question) {
        terminal.err().print(question + " [y/N] ");
        terminal.err().flush();
        StringBuilder answer = new StringBuilder();
        try {
            // No buffer is used, because it would take what the user has typed ahead for their shell.
            for (int next = terminal.in().read();
                    next >= 0 && next != '\n';
                    next = terminal.in().read()) {
                answer.append((char) next);
            }
        } catch (IOException closed) {
            return false;
        }
        return answer.toString().strip().matches("(?i)y|yes");
    }
}
