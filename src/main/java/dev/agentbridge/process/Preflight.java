package dev.agentbridge.process;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Checks, before a command starts, for anything that would keep it from running as written. Many commands start through
 * a wrapper such as {@code setsid}, where such a fault would show only as exit code 127.
 */
final class Preflight {
    private static final Pattern INTERPRETER = Pattern.compile("#![ \\t]*(/[!-~\\r]+)[ \\t\\n]");

    /**
     * The JDK encodes arguments and variables in this charset, and turns any character outside it into a question mark.
     */
    private static final Charset NATIVE = Runtime.version().feature() == 17
            ? Charset.defaultCharset()
            : Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));

    private Preflight() {}

    static void check(Command command) throws IOException {
        for (String argument : command.arguments()) {
            checkText(argument, "an argument", command);
        }
        if (!Files.isDirectory(command.directory())) {
            throw cannotRun(command, "the directory " + command.directory() + " does not exist.");
        }
        Path program = Path.of(command.program());
        if (!Files.isRegularFile(program)) {
            throw cannotRun(command, Files.exists(program) ? "it is not a file." : "there is no such file.");
        }
        if (OperatingSystem.WINDOWS) {
            return;
        }
        if (!Files.isExecutable(program)) {
            throw cannotRun(command, "it is not executable. Allow that with chmod +x.");
        }
        Matcher interpreter = INTERPRETER.matcher(Executables.head(program));
        if (interpreter.lookingAt() && !Files.isExecutable(Path.of(interpreter.group(1)))) {
            throw cannotRun(
                    command,
                    "its interpreter " + interpreter.group(1).replace("\r", "\\r")
                            + " is missing. Install the program again.");
        }
    }

    static void checkText(String text, String what, Command command) throws IOException {
        if (text.indexOf('\0') >= 0) {
            throw cannotRun(command, what + " holds a NUL character.");
        }
        if (!OperatingSystem.WINDOWS && !NATIVE.newEncoder().canEncode(text)) {
            throw cannotRun(
                    command,
                    what + " holds characters that Java can't pass on under this locale. " + Environment.LOCALE_FIX);
        }
    }

    private static IOException cannotRun(Command command, String reason) {
        return new IOException("Can't run " + command.program() + ": " + reason);
    }
}
