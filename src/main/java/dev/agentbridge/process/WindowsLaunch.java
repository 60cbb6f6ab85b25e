package dev.agentbridge.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Builds Windows command lines that {@code cmd.exe} never parses. */
final class WindowsLaunch {
    private static final List<String> STARTABLE = List.of(".com", ".exe", ".bat", ".cmd", ".ps1");

    /**
     * Matches the last line of a shim that npm or pnpm wrote. That line names a file below the shim's own folder, and
     * passes it all the arguments.
     */
    private static final Pattern SHIM_TARGET =
            Pattern.compile("\"%(?:dp0%|~dp0)\\\\?([^\"%]+\\.(?:exe|[cm]?js))\"\\s+%\\*", Pattern.CASE_INSENSITIVE);

    /** Windows PowerShell drops, splits or reinterprets these arguments when a script passes them on. */
    private static final Pattern UNSAFE_FOR_SCRIPTS = Pattern.compile("(?s)|-|--%|.*[\"\\r\\n].*|.*\\s.*\\\\");

    /** Without these settings, text outside the console's code page is lost, and progress bars arrive as XML. */
    private static final String UTF_8_OUTPUT =
            "try { [Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new($false) } catch {}; $ProgressPreference = 'SilentlyContinue'\n";

    /**
     * Exits with the program's real exit code. By itself, Windows PowerShell counts a program as failed if any line of
     * its stderr goes through {@code 2>&1}.
     */
    private static final String EXIT_CODE = "\nif ($?) { exit 0 } elseif ($LASTEXITCODE) { exit $LASTEXITCODE }"
            + " elseif ($Error[0].FullyQualifiedErrorId -like 'NativeCommandError*') { exit 0 } else { exit 1 }";

    private WindowsLaunch() {}

    /** Returns an equivalent command in which a batch file or a script is replaced by a real executable. */
    static List<String> arguments(List<String> command, Environment environment) throws IOException {
        if (OperatingSystem.WINDOWS) {
            // Without this the JDK leaves the quotes inside an argument unescaped.
            System.setProperty("jdk.lang.Process.allowAmbiguousCommands", "false");
        }
        Path program = Path.of(command.get(0));
        List<String> rest = command.subList(1, command.size());
        if (hasSuffix(program, ".ps1")) {
            return script(program, rest, environment);
        }
        if (!hasSuffix(program, ".cmd") && !hasSuffix(program, ".bat")) {
            return executable(List.of(program.toString()), rest);
        }
        Optional<List<String>> target = shimTarget(program, environment);
        if (target.isPresent()) {
            return executable(target.get(), rest);
        }
        Path script = Path.of(command.get(0).replaceFirst("\\.\\w+$", ".ps1"));
        if (Files.isRegularFile(script)) {
            return script(script, rest, environment);
        }
        throw new IOException(program + " is a batch file, and cmd.exe would read its arguments as commands."
                + " Name the program's .exe or .ps1 file instead.");
    }

    /** Avoids {@code -EncodedCommand}, with which Windows PowerShell prints its errors as XML. */
    static List<String> shell(String commandLine, Environment environment) {
        return join(powerShell(environment), List.of("-Command", UTF_8_OUTPUT + commandLine + EXIT_CODE));
    }

    /**
     * Returns the suffixes to try when looking for a program, best first. The bare name is not tried, because a file
     * with no suffix is npm's shim for sh.
     */
    static List<String> suffixes(String name, Environment environment) {
        if (STARTABLE.stream().anyMatch(name.toLowerCase(Locale.ROOT)::endsWith)) {
            return List.of("");
        }
        String preferred = variable("PATHEXT", environment).orElse("").toLowerCase(Locale.ROOT);
        return Stream.concat(Stream.of(preferred.split(";", -1)).filter(STARTABLE::contains), STARTABLE.stream())
                .distinct()
                .toList();
    }

    /** Windows ignores the case of a variable's name. */
    static Optional<String> variable(String name, Environment environment) {
        return environment.variables().entrySet().stream()
                .filter(entry -> entry.getKey().equalsIgnoreCase(name))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    private static Optional<List<String>> shimTarget(Path shim, Environment environment) throws IOException {
        Matcher matcher = SHIM_TARGET.matcher(Files.readString(shim, ISO_8859_1));
        if (!matcher.find()) {
            return Optional.empty();
        }
        Path target = shim.resolveSibling(matcher.group(1).replace('\\', '/')).normalize();
        if (!Files.isRegularFile(target)) {
            return Optional.empty();
        }
        if (hasSuffix(target, ".exe")) {
            return Optional.of(List.of(target.toString()));
        }
        return Optional.of(shim.resolveSibling("node.exe"))
                .filter(Files::isRegularFile)
                .or(() -> Executables.find("node.exe", environment, true))
                .map(node -> List.of(node.toString(), target.toString()));
    }

    private static List<String> executable(List<String> program, List<String> arguments) throws IOException {
        for (String argument : arguments) {
            // Java assumes that such an argument is already quoted, so the program would not receive the quotes.
            if (argument.length() > 1 && argument.startsWith("\"") && argument.endsWith("\"")) {
                throw new IOException("Windows can't pass " + program.get(0)
                        + " an argument that begins and ends with a double quote. Remove the outer quotes.");
            }
        }
        return join(program, arguments);
    }

    private static List<String> script(Path script, List<String> arguments, Environment environment)
            throws IOException {
        if (arguments.stream().anyMatch(UNSAFE_FOR_SCRIPTS.asMatchPredicate())) {
            throw new IOException("PowerShell would change an argument for " + script + ": it can't pass one that is"
                    + " empty, holds a double quote or a line break, or has a space and ends in a backslash."
                    + " Name the program's .exe file instead.");
        }
        return join(join(powerShell(environment), List.of("-File", script.toString())), arguments);
    }

    private static List<String> powerShell(Environment environment) {
        String program = variable("SystemRoot", environment).orElse("C:\\Windows")
                + "\\System32\\WindowsPowerShell\\v1.0\\powershell.exe";
        return List.of(program, "-NoLogo", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass");
    }

    private static boolean hasSuffix(Path file, String suffix) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(suffix);
    }

    private static List<String> join(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
