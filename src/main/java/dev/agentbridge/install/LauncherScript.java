package dev.agentbridge.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.Resources;
import dev.agentbridge.config.Environment;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Executables;
import dev.agentbridge.process.JavaProgram;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.process.Shell;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The script with which hosts start agent-bridge. {@code launcher.sh} holds its logic and the JVM's flags, and this
 * class fills in the paths.
 */
record LauncherScript(Layout layout, Path java, Hosts hosts, String locale, String path) {
    private static final Pattern PLACEHOLDER = Pattern.compile("@([A-Z_]+)@");
    private static final String USUAL_LOCALE = "C.UTF-8";

    /** Returns a launcher that uses the Java that is running now, or the installed copy of it. */
    static LauncherScript forThisMachine(Layout layout, Hosts hosts, ProcessRunner processes) throws IOException {
        Path java = Path.of(JavaProgram.java(new PackagedRuntime(layout).installedHome()));
        String path = new InstallingShell(layout.environment())
                .path(hosts.record().get(Section.PATHS, layout.launcher()).orElse(""));
        hosts.record().put(Section.PATHS, layout.launcher(), path);
        return new LauncherScript(layout, java, hosts, utf8Locale(layout.environment(), processes), path);
    }

    /** {@code archiveBytes} is the size of the whole class archive, or -1 to start without one. */
    byte[] script(long archiveBytes) throws IOException {
        Map<String, String> values = Map.of(
                "JAVA", Shell.quote(java.toString()),
                "JAR", Shell.quote(layout.jar().toString()),
                "ARCHIVE", Shell.quote(layout.archive().toString()),
                "ARCHIVE_BYTES", Long.toString(archiveBytes),
                "LOCALE", Shell.quote(locale),
                "PATH", Shell.quote(path),
                "DEFAULTS", defaults());
        return PLACEHOLDER
                .matcher(Resources.script("launcher.sh"))
                .replaceAll(name -> Matcher.quoteReplacement(Objects.requireNonNull(values.get(name.group(1)))))
                .getBytes(UTF_8);
    }

    private String defaults() {
        List<String> lines = new ArrayList<>();
        Stream.concat(
                        hosts.clis().keySet().stream(),
                        hosts.defaultLogins().stream()
                                .map(login -> login.folder().variable()))
                .forEach(name -> lines.add("if [ \"$%1$s\" = '%2$s' ]; then unset %1$s; fi"
                        .formatted(name, Environment.placeholderOf(name))));
        hosts.clis()
                .forEach((name, cli) -> lines.add("if [ -z \"$%1$s\" ] && [ -f %2$s ]; then export %1$s=%2$s; fi"
                        .formatted(name, Shell.quote(cli.toString()))));
        hosts.pathVariables()
                .forEach((name, path) ->
                        lines.add("if [ -z \"$%1$s\" ]; then export %1$s=%2$s; fi".formatted(name, Shell.quote(path))));
        for (DefaultLogin login : hosts.defaultLogins()) {
            String name = login.folder().variable();
            String marks = String.join("$", login.hostVariables());
            login.value()
                    .ifPresent(folder -> lines.add("if [ -z \"$%1$s$%2$s\" ]; then export %1$s=%3$s; fi"
                            .formatted(name, marks, Shell.quote(folder))));
        }
        return String.join("\n", lines);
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
