package dev.agentbridge.process;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Collectors;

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

    private static String quoted(List<String> words, String escapedQuote) {
        return words.stream()
                .map(word -> "'" + word.replace("'", escapedQuote) + "'")
                .collect(Collectors.joining(" "));
    }
}
