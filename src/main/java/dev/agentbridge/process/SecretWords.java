package dev.agentbridge.process;

import dev.agentbridge.model.ShellCommand;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.secret.SecretNames;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Hides the secrets in one process's words, and leaves each word in its place. */
final class SecretWords {
    private final Redaction redaction;
    private final String directory;

    SecretWords(SeenProcess.Start start) {
        this(start.words(), start.variables(), start.directory());
    }

    /** The whole line is searched, because a password is often known only by the word before it. */
    private SecretWords(List<String> words, Map<String, String> variables, String directory) {
        this.redaction = Redaction.KEYS_ONLY
                .and(variables, SecretNames::looksSecret)
                .and(Map.of("", String.join(" ", words)), name -> false);
        this.directory = directory;
    }

    /** For a process of which only the command line is known. */
    static String hiddenIn(String commandLine) {
        List<String> words = List.of(commandLine.split(" ", -1));
        return String.join(" ", new SecretWords(words, Map.of(), "").hiddenIn(words));
    }

    ShellCommand hiddenIn(ShellCommand command) {
        return new ShellCommand(command.directory(), hiddenIn(command.variables()), hiddenIn(command.words()));
    }

    List<String> hiddenIn(List<String> words) {
        List<String> shown = new ArrayList<>();
        String before = "";
        for (String word : words) {
            int sign = word.indexOf('=');
            if (before.matches("--?(?!no-)[\\w-]+") && !word.startsWith("-") && isSecret(before, word)) {
                shown.add(Redaction.HIDDEN);
            } else if (word.matches("(?s)[\\w.-]+=.+") && isSecret(word.substring(0, sign), word.substring(sign + 1))) {
                shown.add(word.substring(0, sign + 1) + Redaction.HIDDEN);
            } else if (shown.isEmpty() && words.size() == 1 && word.contains(" ")) {
                // A title has all the words in one.
                shown.add(String.join(" ", hiddenIn(List.of(word.split(" ", -1)))));
            } else {
                shown.add(redaction.hide(word));
            }
            before = word;
        }
        return shown;
    }

    /** An option such as {@code --key} may also name the file that holds the secret. */
    private boolean isSecret(String name, String value) {
        return SecretNames.looksSecret(name)
                && !(value.startsWith("/") ? new File(value) : new File(directory, value)).isFile();
    }
}
