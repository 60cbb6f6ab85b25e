package dev.agentbridge.process;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Collectors;

/** The little that goes through a shell. No task or other text from an agent does. */
public final class Shell {
    private Shell() {}

    /** Runs a line that the caller wrote for a shell. Only {@code verify} commands are such lines. */
    public static List<String> arguments(String commandLine, Environment environment) {
        return OperatingSystem.WINDOWS
                ? WindowsLaunch.shell(commandLine, environment)
                : List.of("/bin/sh", "-c", "--", commandLine);
    }

    /** Writes a script that runs this command with its own arguments added. Returns its path, which gains a suffix. */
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

    /** Writes text so that a POSIX shell reads it as one word. */
    public static String quote(String text) {
        return text.matches("[A-Za-z0-9_./-]+") ? text : quoted(List.of(text), "'\\''");
    }

    /** The same for the shell that the user pastes it into, which on Windows is PowerShell. */
    public static String quoteForUser(String text) {
        return OperatingSystem.WINDOWS ? quoted(List.of(text), "''") : quote(text);
    }

    private static String quoted(List<String> words, String escapedQuote) {
        return words.stream()
                .map(word -> "'" + word.replace("'", escapedQuote) + "'")
                .collect(Collectors.joining(" "));
    }
}
