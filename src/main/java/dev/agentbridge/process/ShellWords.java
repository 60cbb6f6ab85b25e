package dev.agentbridge.process;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a shell's line into its commands and their words. It expands nothing, and doesn't look inside quotes. */
public final class ShellWords {
    /** The first group is a word, with its quotes. Anything else that matches ends a command. */
    private static final Pattern TOKEN =
            Pattern.compile("(?s)((?:'[^']*+'|\"(?:\\\\.|[^\"\\\\])*+\"|\\\\.|[^\\s'\"\\\\;&|()`])++)|[;&|()`\\n]");

    private static final Pattern QUOTED = Pattern.compile("(?s)'([^']*+)'|\"((?:\\\\.|[^\"\\\\])*+)\"|\\\\(.)");

    private static final Pattern BEFORE_THE_PROGRAM =
            Pattern.compile("(?s)!|\\{|if|elif|then|else|while|until|do|time|env|command|exec|\\w+=.*");

    /** A word as it is written, and where it is in the line. */
    public record Word(String text, int start, int end) {
        /** Returns the word without its quotes and escapes. */
        public String value() {
            return QUOTED.matcher(text)
                    .replaceAll(part -> Matcher.quoteReplacement(
                            part.group(2) != null
                                    ? part.group(2).replaceAll("\\\\([\"\\\\$`])", "$1")
                                    : Objects.requireNonNullElse(part.group(1), part.group(3))));
        }
    }

    private ShellWords() {}

    /** Returns every word of the line, including keywords and variables. */
    static List<Word> all(String line) {
        return TOKEN.matcher(line)
                .results()
                .filter(token -> token.group(1) != null)
                .map(token -> new Word(token.group(1), token.start(), token.end()))
                .toList();
    }

    /** Returns the words of each command from its program on, without any keywords or variables before that. */
    public static List<List<Word>> commands(String line) {
        List<List<Word>> commands = new ArrayList<>();
        List<Word> words = new ArrayList<>();
        for (MatchResult token : TOKEN.matcher(line + "\n").results().toList()) {
            String text = token.group(1);
            if (text == null) {
                commands.add(List.copyOf(words));
                words.clear();
            } else if (!words.isEmpty() || !BEFORE_THE_PROGRAM.matcher(text).matches()) {
                words.add(new Word(text, token.start(), Math.min(token.end(), line.length())));
            }
        }
        commands.removeIf(List::isEmpty);
        return commands;
    }
}
