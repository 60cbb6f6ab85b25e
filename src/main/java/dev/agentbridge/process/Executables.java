package dev.agentbridge.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.model.Refusal;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds programs as the user's shell would. */
public final class Executables {
    private static final List<String> SYSTEM_DIRECTORIES = List.of("/usr/bin", "/bin");

    private Executables() {}

    /**
     * Resolves a path, or looks a bare name up on the {@code PATH}. If the only match is not executable, it is returned
     * anyway, so that the attempt to start it can tell the user what is wrong.
     */
    public static Optional<Path> find(String nameOrPath, Environment environment) {
        return find(nameOrPath, environment, OperatingSystem.WINDOWS);
    }

    static Optional<Path> find(String nameOrPath, Environment environment, boolean windows) {
        boolean bare = !nameOrPath.contains("/") && !nameOrPath.contains(File.separator);
        List<Path> bases = bare ? searchPath(environment, windows) : List.of(environment.workingDirectory());
        List<String> suffixes = windows ? WindowsLaunch.suffixes(nameOrPath, environment) : List.of("");
        Path unrunnable = null;
        for (Path base : bases) {
            for (String suffix : suffixes) {
                Path file = environment.resolve(nameOrPath + suffix, base).toAbsolutePath();
                if (!Files.isRegularFile(file)) {
                    continue;
                }
                if (windows || Files.isExecutable(file)) {
                    return Optional.of(file);
                }
                unrunnable = unrunnable == null ? file : unrunnable;
            }
        }
        return Optional.ofNullable(unrunnable);
    }

    /** Returns the first bytes of a program's file, which is where a script names its interpreter. */
    public static String head(Path program) {
        try (InputStream in = new FileInputStream(program.toFile())) {
            return new String(in.readNBytes(256), ISO_8859_1);
        } catch (IOException unreadable) {
            // A binary can be executable without being readable.
            return "";
        }
    }

    /** Finds one of the system's own tools. The system directories come first, since the {@code PATH} may lack them. */
    static Optional<Path> system(String name, Environment environment) {
        return SYSTEM_DIRECTORIES.stream()
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst()
                .or(() -> find(name, environment).filter(Files::isExecutable));
    }

    public static List<Path> searchPath(Environment environment) {
        return searchPath(environment, OperatingSystem.WINDOWS);
    }

    /** Leaves out relative entries, because they would let a repository supply its own version of a program. */
    private static List<Path> searchPath(Environment environment, boolean windows) {
        String path = windows
                ? WindowsLaunch.variable("PATH", environment).orElse("").replace("\"", "")
                : environment.variables().getOrDefault("PATH", String.join(":", SYSTEM_DIRECTORIES));
        List<Path> directories = new ArrayList<>();
        for (String entry : path.split(windows ? ";" : ":", -1)) {
            try {
                Path directory = environment.resolve(entry, Path.of(""));
                if (directory.isAbsolute()) {
                    directories.add(directory);
                }
            } catch (Refusal unnameable) {
                // Java can't turn this entry into a path. The other entries must still be searched.
            }
        }
        return directories;
    }
}
