package dev.agentbridge.process;

import dev.agentbridge.secret.Redaction;
import java.io.File;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The lines that a run is known to have given to a shell. They tell what the agent typed from what the shell filled in,
 * which may come from any file.
 */
record TypedLines(List<String> lines) {
    /** Matches the start of a variable or of a command's output. Arithmetic gives only a number. */
    private static final String EXPANSION = "(?:\\$(?!\\(\\()|`)";

    /** Quotes are ignored, since the shell has taken them out of a process's words, and so is npm's {@code --}. */
    boolean contain(String text) {
        String wanted = unquoted(text);
        return !wanted.isBlank()
                && lines.stream().anyMatch(line -> unquoted(line).contains(wanted));
    }

    boolean assign(String variable) {
        return assign(variable, "");
    }

    /** True if the variable was set from another variable, or from what a command printed. */
    boolean fillIn(String variable) {
        return assign(variable, "(?:[^\\s\"]*\"[^\"]*|\\S*)" + EXPANSION);
    }

    /** Hides the arguments that the shell filled in, apart from the names of files. */
    List<String> withoutFilledIn(List<String> words, String directory) {
        List<String> beginnings = lines.stream()
                .flatMap(line -> ShellWords.commands(line.replace("`", "$(")).stream())
                .map(command -> command.stream().map(ShellWords.Word::value).toList())
                .filter(command -> command.stream().anyMatch(typed -> isAmong(typed, words)))
                .flatMap(List::stream)
                .filter(typed -> typed.contains("$"))
                .map(typed -> typed.substring(0, typed.indexOf('$')))
                .toList();
        if (beginnings.isEmpty()) {
            return words;
        }
        return Stream.concat(
                        words.stream().limit(1),
                        words.stream().skip(1).map(word -> isPlain(word, directory) ? word : hidden(word, beginnings)))
                .toList();
    }

    private boolean isPlain(String word, String directory) {
        return word.isBlank()
                || word.equals("--")
                || contain(word.replace(Redaction.HIDDEN, ""))
                || (word.startsWith("/") ? new File(word) : new File(directory, word)).exists();
    }

    /** What was typed before the variable stays, as the {@code -p} of {@code -p$PASSWORD} does. */
    private static String hidden(String word, List<String> beginnings) {
        return beginnings.stream()
                        .filter(word::startsWith)
                        .max(Comparator.comparingInt(String::length))
                        .orElse("")
                + Redaction.HIDDEN;
    }

    private static boolean isAmong(String typed, List<String> words) {
        return words.stream().anyMatch(word -> word.equals(typed) || word.endsWith("/" + typed));
    }

    private boolean assign(String variable, String valuePattern) {
        return variable.matches("[A-Za-z_]\\w*")
                && lines.stream()
                        .anyMatch(Pattern.compile("(?<![\\w-])" + variable + "=" + valuePattern)
                                .asPredicate());
    }

    private static String unquoted(String line) {
        return line.replaceAll("['\"\\\\]", "").replace(" -- ", " ");
    }
}
