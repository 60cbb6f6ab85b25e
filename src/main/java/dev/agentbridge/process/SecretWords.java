package dev.agentbridge.process;

import dev.agentbridge.model.ShellCommand;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.secret.SecretNames;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Hides the secrets that only their place in a command gives away, such as the word after {@code --password} or the
 * value of a secret variable. Keys in known formats and values from withheld files are left to {@code Disclosure}.
 */
final class SecretWords {
    private static final Pattern OPTION = Pattern.compile("--?(?!no-)[\\w-]+");

    /** Options join their words more freely than variables do, as {@code --requirepass} shows. */
    private static final Pattern PASSWORD_OPTION = Pattern.compile("(?i)-.*(?:(?<!by|com)pass|(?<!o)auth|pw)");

    private static final Pattern SETTING = Pattern.compile("(?s)([\\w.-]+)=(.+)");
    private static final Pattern HEADER = Pattern.compile("(?s)((?:-H|--header=)?([\\w-]+): *).+");

    /** This is matched against an option and its value together. Docker's {@code -u 1000:1000} names a user and a group. */
    private static final Pattern LOGIN =
            Pattern.compile("(?s)(?:-[uU] ?|--[\\w-]*user[ =])([^:\\s]+):(?!(?:\\1|\\d{1,5})$)(.+)");

    /** These switch a login on or off, and are nobody's password. */
    private static final Pattern SWITCH = Pattern.compile("none|true|false|on|off");

    private final Redaction values;
    private final boolean isRedis;
    private final String directory;

    /** {@code isSecret} picks the variables whose values are hidden wherever they stand. */
    SecretWords(SeenProcess.Start start, Predicate<String> isSecret) {
        // The whole line is searched, because a password is often known only by the words around it.
        this.values = Redaction.KEYS_ONLY
                .and(start.variables(), isSecret.or(SecretNames::looksSecret))
                .and(Map.of("", String.join(" ", start.words())), name -> false);
        this.directory = start.directory();
        this.isRedis = start.words().stream().anyMatch(word -> word.contains("redis-cli"));
    }

    /** For a command of which only the line is known. */
    static String hiddenIn(String commandLine, String directory) {
        SeenProcess.Start start = new SeenProcess.Start(List.of(commandLine), directory, Map.of(), false, "", "");
        return new SecretWords(start, name -> false).hiddenInLine(commandLine);
    }

    ShellCommand hiddenIn(ShellCommand command) {
        return new ShellCommand(command.directory(), hiddenIn(command.variables()), hiddenIn(command.words()));
    }

    List<String> hiddenIn(List<String> words) {
        List<String> shown = new ArrayList<>();
        String before = "";
        for (String word : words) {
            // One word may hold a whole command, as a process's title or the script after `sh -c` does.
            shown.add(hiddenAfter(before, word).orElseGet(() -> hiddenInLine(word)));
            before = word;
        }
        return shown;
    }

    private String hiddenInLine(String line) {
        StringBuilder shown = new StringBuilder();
        int copied = 0;
        String before = "";
        for (ShellWords.Word word : ShellWords.all(line)) {
            String value = word.value();
            String hidden = hiddenAfter(before, value)
                    .map(safe -> value.equals(word.text()) ? safe : Shell.quote(safe))
                    .orElse(word.text());
            shown.append(line, copied, word.start()).append(hidden);
            copied = word.end();
            before = value;
        }
        return values.hideValues(shown.append(line, copied, line.length()).toString());
    }

    /** Returns the word without its secret, or empty if its place shows none. */
    private Optional<String> hiddenAfter(String before, String word) {
        boolean isOptionsValue = OPTION.matcher(before).matches() && !word.startsWith("-");
        if (isOptionsValue && (isSecret(before, word) || (isRedis && before.equals("-a")))) {
            return Optional.of(Redaction.HIDDEN);
        }
        Matcher login = LOGIN.matcher(isOptionsValue ? before + " " + word : word);
        if (login.matches() && login.group(2).length() < word.length()) {
            return Optional.of(word.substring(0, word.length() - login.group(2).length()) + Redaction.HIDDEN);
        }
        Matcher setting = SETTING.matcher(word);
        if (setting.matches() && isSecret(setting.group(1), setting.group(2))) {
            return Optional.of(setting.group(1) + "=" + Redaction.HIDDEN);
        }
        Matcher header = HEADER.matcher(word);
        boolean isHeader = header.matches() && (before.matches("-H|--header") || word.matches("(?s)-.*|[\\w-]+: .*"));
        return isHeader && SecretNames.looksSecret("-" + header.group(2))
                ? Optional.of(header.group(1) + Redaction.HIDDEN)
                : Optional.empty();
    }

    /** An option such as {@code --key} may also name the file that holds the secret. */
    private boolean isSecret(String name, String value) {
        return (SecretNames.looksSecret(name) || PASSWORD_OPTION.matcher(name).matches())
                && !SWITCH.matcher(value).matches()
                && !(value.startsWith("/") ? new File(value) : new File(directory, value)).isFile();
    }
}
