package dev.agentbridge.process;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.model.ShellCommand;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Builds the few commands that go through a shell. A task, or any other text from an agent, never does. */
public final class Shell {
    private Shell() {}

    /**
     * Returns the arguments that run a line that the caller wrote for a shell. Only a check ({@code verify}) is such a
     * line.
     */
    public static List<String> arguments(String commandLine, Environment environment) {
        return OperatingSystem.WINDOWS
                ? WindowsLaunch.shell(commandLine, environment)
                : List.of("/bin/sh", "-c", "--", commandLine);
    }

    /**
     * Writes a script that runs this command with the script's own arguments appended. Returns its path, which is
     * {@code name} plus {@code .sh} or {@code .ps1}.
     */
    public static Path writeScript(Path name, List<String> command) throws IOException {
        if (OperatingSystem.WINDOWS) {
            // Windows PowerShell reads a script as UTF-8 only after a byte order mark.
            String script = "\uFEFF& " + quoted(command, "''") + " @args\r\nexit $LASTEXITCODE\r\n";
            return Files.writeString(Path.of(name + ".ps1"), script);
        }
        String script = "#!/bin/sh\nexec " + quoted(command, "'\\''") + " \"$@\"\n";
        return Files.setPosixFilePermissions(
                Files.writeString(Path.of(name + ".sh"), script), PosixFilePermissions.fromString("rwx------"));
    }

    /** Quotes text so that a POSIX shell reads it as one word. */
    public static String quote(String text) {
        return text.matches("[A-Za-z0-9_./-]+") ? text : quoted(List.of(text), "'\\''");
    }

    /**
     * Like {@link #quote}, but for the shell that the user will paste the text into, which on Windows is PowerShell.
     */
    public static String quoteForUser(String text) {
        return OperatingSystem.WINDOWS ? quoted(List.of(text), "''") : quote(text);
    }

    /**
     * Writes a command on one line for the user's shell. It changes directory first, unless the user is {@code here}
     * already.
     */
    public static String lineForUser(ShellCommand command, @Nullable Path here) {
        List<String> parts = new ArrayList<>();
        if (!command.directory().equals(String.valueOf(here))) {
            parts.add("cd " + visibleWord(command.directory()) + (OperatingSystem.WINDOWS ? ";" : " &&"));
        }
        for (String variable : command.variables()) {
            int value = variable.indexOf('=') + 1;
            String setting = variable.substring(0, value) + visibleWord(variable.substring(value));
            parts.add(OperatingSystem.WINDOWS ? "$env:" + setting + ";" : setting);
        }
        if (OperatingSystem.WINDOWS) {
            parts.add("&");
        }
        command.words().forEach(word -> parts.add(visibleWord(word)));
        return String.join(" ", parts);
    }

    /**
     * Quotes a word so that all of it can be seen. A line break or an invisible character is written in the {@code $'…'}
     * form of bash and zsh, because it could otherwise hide a part of what the user is about to run.
     */
    private static String visibleWord(String word) {
        if (OperatingSystem.WINDOWS || word.codePoints().noneMatch(Shell::isInvisible)) {
            return !OperatingSystem.WINDOWS && word.matches("[\\w./-][\\w./:@,+-]*|-[\\w./:@,+=-]+")
                    ? word
                    : quoteForUser(word);
        }
        StringBuilder escaped = new StringBuilder("$'");
        word.codePoints().forEach(point -> {
            if (isInvisible(point) || point == '\'' || point == '\\' || point == '!') {
                for (byte unit : Character.toString(point).getBytes(StandardCharsets.UTF_8)) {
                    escaped.append(String.format(Locale.ROOT, "\\%03o", unit & 0xFF));
                }
            } else {
                escaped.appendCodePoint(point);
            }
        });
        return escaped.append('\'').toString();
    }

    private static boolean isInvisible(int point) {
        int type = Character.getType(point);
        return type == Character.CONTROL
                || type == Character.FORMAT
                || type == Character.LINE_SEPARATOR
                || type == Character.PARAGRAPH_SEPARATOR;
    }

    private static String quoted(List<String> words, String escapedQuote) {
        return words.stream()
                .map(word -> "'" + word.replace("'", escapedQuote) + "'")
                .collect(Collectors.joining(" "));
    }
}
