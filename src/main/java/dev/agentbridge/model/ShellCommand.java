package dev.agentbridge.model;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A command for the user to paste into a shell. It is kept as words, and quoted only when it is shown.
 *
 * @param variables each has the form {@code NAME=value}
 * @param words the program, then its arguments
 */
public record ShellCommand(String directory, List<String> variables, List<String> words) {
    public ShellCommand withText(UnaryOperator<String> rewrite) {
        return new ShellCommand(
                rewrite.apply(directory),
                variables.stream().map(rewrite).toList(),
                words.stream().map(rewrite).toList());
    }
}
