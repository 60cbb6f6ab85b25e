package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Unicode;
import java.io.IOException;
import java.util.List;
import java.util.Stack;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;

/**
 * The text for an agent that ends a command line. It is one argument, or {@code -} for stdin.
 *
 * @param words all that was left over after the options
 * @param attachesStdin true if piped input is to be added to the text
 */
record TaskArgument(List<String> words, boolean attachesStdin) {
    /**
     * The most that we read from stdin, so that an endless pipe cannot fill the memory. It is above the core's limit
     * for a task, so that the user gets the core's refusal, which names that limit.
     */
    private static final int MAX_STDIN_BYTES = 16 << 20;

    /** {@code noun} is what a mistake calls the text. */
    void checkUsage(String noun, CommandSpec command) {
        words.forEach(word -> requireNoOption(word, command));
        if (attachesStdin && words.get(0).equals("-")) {
            throw new WrongUsage("stdin can be the " + noun + " or be attached to it, but not both.");
        }
        if (words.size() > 1) {
            throw new WrongUsage("The " + noun + " must be one argument. Put it in quotes.");
        }
    }

    /** A misspelt option must not be sent, and paid for, as a task, even if there is no other task. */
    static void requireNoOption(String word, CommandSpec command) {
        boolean verbatim = command.commandLine().getParseResult().originalArgs().contains("--");
        if (!verbatim && word.matches("(-[a-z][a-z-]*|--[A-Za-z][\\w-]*)(=\\S*)?")) {
            throw WrongUsage.unknownOption(word, command);
        }
    }

    String text(Invocation invocation) throws IOException {
        if (words.get(0).equals("-")) {
            return input(invocation);
        }
        return attachesStdin
                ? words.get(0) + "\n\n<stdin>\n" + input(invocation).stripTrailing() + "\n</stdin>"
                : words.get(0);
    }

    private static String input(Invocation invocation) throws IOException {
        return Unicode.decode(invocation.terminal().in().readNBytes(MAX_STDIN_BYTES))
                .orElseThrow(
                        () -> new Refusal("The input on stdin is not UTF-8 text, or is far too long. Send at most 4 MB,"
                                + " and convert another encoding first, as with `iconv -f WINDOWS-1250 -t UTF-8`."));
    }

    /** Takes an argument as it is. Otherwise picocli would take a task such as "-help me" for {@code -h}. */
    static final class Verbatim implements IParameterConsumer {
        @Override
        public void consumeParameters(Stack<String> arguments, ArgSpec words, CommandSpec command) {
            words.<List<String>>getValue().add(arguments.pop());
        }
    }
}
