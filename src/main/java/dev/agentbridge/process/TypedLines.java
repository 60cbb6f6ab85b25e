package dev.agentbridge.process;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Unicode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The lines that a run is known to have given to a shell. They tell what the agent typed from what the shell filled in,
 * which may come from any file.
 */
record TypedLines(List<String> lines) {
    /** Matches the start of a variable or of a command's output. Arithmetic gives only a number. */
    private static final String EXPANSION = "(?:\\$(?!\\(\\()|`)";

    /** Matches any beginning of a variable's value, which may end inside double quotes. */
    private static final String VALUE_START = "(?:[^\\s\"]*\"[^\"]*|\\S*)";

    /** Matches a name that ends in {@code .sh}, or a path without an extension, such as {@code bin/dev}. */
    private static final Pattern SCRIPT_NAME = Pattern.compile("[\\w./ -]+(?:\\.sh|/[\\w-]+)");

    private static final Pattern FOR_A_SHELL = Pattern.compile("#!.*\\b(?:ba|da|z|k)?sh\\b");
    private static final int LARGEST_SCRIPT = 64 << 10;

    /** True if one of the lines has this text. Quotes are ignored, since the shell takes them out of a process's words. So
     * is the {@code --} that npm leaves out of its title. */
    boolean contain(String text) {
        String wanted = unquoted(text);
        return !wanted.isBlank()
                && lines.stream().anyMatch(line -> unquoted(line).contains(wanted));
    }

    /** True if these lines gave the variable this value. It isn't enough that they set it, since a file that they read may
     * have set it again. */
    boolean assign(String variable, String value) {
        return sets(variable, VALUE_START + "[$`~]") || (sets(variable, "") && contain(variable + "=" + value));
    }

    /** True if the variable was set from another variable or from what a command printed, and is not a list of paths. */
    boolean mayPutSecretIn(String variable, String value) {
        return sets(variable, VALUE_START + EXPANSION)
                && !Stream.of(value.split(":", -1)).allMatch(part -> part.startsWith("/") && new File(part).exists());
    }

    /** Hides the arguments that a shell filled in, apart from the names of files. */
    List<String> withoutFilledIn(List<String> words, String directory) {
        return withScriptsRunFrom(directory).hideFilledIn(words, directory);
    }

    /** Adds the shell scripts that these lines run. A file that they only read with {@code source} holds values. */
    private TypedLines withScriptsRunFrom(String directory) {
        Stream<String> scripts = lines.stream()
                .flatMap(TypedLines::commandsIn)
                .filter(command -> !command.get(0).matches("\\.|source"))
                .flatMap(List::stream)
                .filter(SCRIPT_NAME.asMatchPredicate())
                .distinct()
                .flatMap(
                        name -> textOf(name, directory)
                                .filter(text -> name.endsWith(".sh")
                                        || FOR_A_SHELL.matcher(text).lookingAt())
                                .stream())
                // An apostrophe in a comment would be taken for the start of a quotation.
                .map(text -> text.replaceAll("(?m)(?<!\\S)#.*", ""));
        return new TypedLines(Stream.concat(lines.stream(), scripts).toList());
    }

    /** The script may have gone down into the process's folder, so the folders above are tried too. */
    private static Optional<String> textOf(String name, String directory) {
        try {
            Optional<Path> file = Folders.upFrom(Path.of(directory))
                    .map(folder -> folder.resolve(name))
                    .filter(script ->
                            Files.isRegularFile(script) && script.toFile().length() <= LARGEST_SCRIPT)
                    .findFirst();
            return file.isEmpty()
                    ? Optional.empty()
                    : Optional.of(Unicode.decodeLeniently(Files.readAllBytes(file.get())));
        } catch (IOException | InvalidPathException unreadable) {
            return Optional.empty();
        }
    }

    /** Returns the words of each command, and of those in a quoted script, as after {@code bash -c}. */
    private static Stream<List<String>> commandsIn(String line) {
        return ShellWords.commands(line.replace("`", "$(")).stream()
                .flatMap(command -> Stream.concat(
                        Stream.of(command.stream().map(ShellWords.Word::value).toList()),
                        command.stream()
                                .filter(word -> word.value().contains(" ")
                                        && !word.value().equals(word.text()))
                                .flatMap(script -> commandsIn(script.value()))));
    }

    private List<String> hideFilledIn(List<String> words, String directory) {
        List<String> beginnings = lines.stream()
                .flatMap(TypedLines::commandsIn)
                .filter(command -> command.stream().anyMatch(typed -> isAmong(typed, words)))
                .flatMap(List::stream)
                // Like a variable, xargs puts in words that nobody typed.
                .map(typed -> typed.equals("xargs") ? "$" : typed)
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

    private boolean sets(String variable, String valuePattern) {
        return variable.matches("[A-Za-z_]\\w*")
                && lines.stream()
                        .anyMatch(Pattern.compile("(?<![\\w-])" + variable + "=" + valuePattern)
                                .asPredicate());
    }

    private static String unquoted(String line) {
        return line.replaceAll("['\"\\\\]", "").replace(" -- ", " ");
    }
}
