package dev.agentbridge.model;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Something that was still running when its job ended, and that we ended with all its descendants.
 *
 * @param restart the command that starts it again; null if that can't be told
 */
public record EndedProcess(String commandLine, @Nullable ShellCommand restart) {
    public EndedProcess withText(UnaryOperator<String> rewrite) {
        return new EndedProcess(rewrite.apply(commandLine), restart == null ? null : restart.withText(rewrite));
    }
}
