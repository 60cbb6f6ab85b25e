package dev.agentbridge.cli.terminal;

import dev.agentbridge.config.Terminal;
import java.io.IOException;
import java.util.Optional;

/** Asks the person at the terminal a question. */
public final class Question {
    private Question() {}

    /** Returns true only for a clear yes. An empty line and the end of the input mean no. */
    public static boolean agrees(Terminal terminal, String question) {
        return answer(terminal, question).orElse(false);
    }

    /** Like {@link #agrees}, but returns empty if the input ends before anything is typed. */
    public static Optional<Boolean> answer(Terminal terminal, String question) {
        return line(terminal, question + " [y/N]").map(answer -> answer.matches("(?i)y|yes"));
    }

    /** Returns the line that is typed in answer, without the spaces around it, or empty if the input ends first. */
    public static Optional<String> line(Terminal terminal, String prompt) {
        terminal.err().print(prompt + " ");
        terminal.err().flush();
        StringBuilder answer = new StringBuilder();
        try {
            // No buffer is used, because it would take what the user has typed ahead for their shell.
            int next = terminal.in().read();
            if (next < 0) {
                return Optional.empty();
            }
            for (; next >= 0 && next != '\n'; next = terminal.in().read()) {
                answer.append((char) next);
            }
        } catch (IOException closed) {
            return Optional.empty();
        }
        return Optional.of(answer.toString().strip());
    }
}
