package dev.agentbridge.model;

import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Something that was still running when its job ended, and that we or its agent's CLI ended with all its descendants.
 *
 * @param restart the command that starts it again; null if that can't be told
 */
public record EndedProcess(String commandLine, @Nullable ShellCommand restart) {
    /** Returns its command line, and each variable and word of its command. */
    public Stream<String> texts() {
        return Stream.concat(
                Stream.of(commandLine),
                restart == null
                        ? Stream.empty()
                        : Stream.concat(restart.variables().stream(), restart.words().stream()));
    }

    public EndedProcess withText(UnaryOperator<String> rewrite) {
        return new EndedProcess(rewrite.apply(commandLine), restart == null ? null : restart.withText(rewrite));
    }
}
