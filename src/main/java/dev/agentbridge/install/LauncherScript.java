package dev.agentbridge.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.config.Environment;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Executables;
import dev.agentbridge.process.ProcessRunner;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The script that clients start. {@code launcher.sh} holds its logic and the JVM's flags; this fills in the paths. */
record LauncherScript(Layout layout, Path java, Clis clis, String locale) {
    private static final Pattern PLACEHOLDER = Pattern.compile("@([A-Z_]+)@");
    private static final String USUAL_LOCALE = "C.UTF-8";

    /** For the Java that is running now. */
    static LauncherScript forThisMachine(Layout layout, Clis clis, ProcessRunner processes) throws IOException {
        return new LauncherScript(
                layout,
                Path.of(System.getProperty("java.home"), "bin", "java"),
                clis,
                utf8Locale(layout.environment(), processes));
    }

    /** {@code archiveBytes} is the size of the whole class archive, or -1 to start without one. */
    byte[] script(long archiveBytes) throws IOException {
        Map<String, String> values = Map.of(
                "JAVA", java.toString(),
                "JAR", layout.jar().toString(),
                "ARCHIVE", layout.archive().toString(),
                "ARCHIVE_BYTES", Long.toString(archiveBytes),
                "LOCALE", locale,
                "CURSOR_CLI", clis.cursor().map(Path::toString).orElse(""),
                "CLAUDE_CLI", clis.claude().map(Path::toString).orElse(""),
                "CLAUDE_CONFIG",
                        layout.claudeConfigDirectory().map(Path::toString).orElse(""),
                "CLI_PATH", String.join(":", clis.interpreterDirectories(layout.environment())));
        return PLACEHOLDER
                .matcher(Resources.script("launcher.sh"))
                .replaceAll(name ->
                        Matcher.quoteReplacement(ShellWords.quote(Objects.requireNonNull(values.get(name.group(1))))))
                .getBytes(UTF_8);
    }

    /** Older macOS and RHEL lack C.UTF-8, and musl has it but no {@code locale} program. */
    private static String utf8Locale(Environment environment, ProcessRunner processes) throws IOException {
        Optional<Path> program = Executables.find("locale", environment);
        if (program.isEmpty()) {
            return USUAL_LOCALE;
        }
        Command list = new Command(List.of(program.get().toString(), "-a"), Path.of("/"), Map.of());
        List<String> installed = processes
                .capture(list, new byte[0], Duration.ofSeconds(10))
                .stdoutText()
                .lines()
                .map(name -> name.replaceFirst("(?i)\\.utf-?8$", ".UTF-8"))
                .filter(name -> name.endsWith(".UTF-8"))
                .toList();
        return Stream.concat(Stream.of(USUAL_LOCALE, "en_US.UTF-8").filter(installed::contains), installed.stream())
                .findFirst()
                .orElse(USUAL_LOCALE);
    }
}
