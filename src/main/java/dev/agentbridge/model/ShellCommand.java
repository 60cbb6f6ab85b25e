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
                variables.stream()
                        .map(variable -> withItsName(variable, rewrite.apply(variable)))
                        .toList(),
                words.stream().map(rewrite).toList());
    }

    /** A variable that is hidden as a whole keeps its name, or nobody could fill it in. */
    private static String withItsName(String variable, String rewritten) {
        String name = variable.substring(0, variable.indexOf('=') + 1);
        return rewritten.contains("=") ? rewritten : name + rewritten;
    }
}
