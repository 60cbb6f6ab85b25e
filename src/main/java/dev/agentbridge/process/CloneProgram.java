package dev.agentbridge.process;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Clones files with {@code cp}, since Java 17 has no call for that. A clone shares its original's disk blocks. */
public final class CloneProgram {
    private final Environment environment;
    private final ProcessRunner processes;
    private final Duration timeout;

    public CloneProgram(Environment environment, ProcessRunner processes, Duration timeout) {
        this.environment = environment;
        this.processes = processes;
        this.timeout = timeout;
    }

    /** A program gets a path as text, which loses the bytes that the locale can't decode. */
    public static boolean canName(Path file) {
        try {
            return Path.of(file.toString()).equals(file);
        } catch (InvalidPathException outsideTheLocale) {
            return false;
        }
    }

    /**
     * Clones the files into a directory, or one file to a new path. Returns false where the system, the disk or a
     * file's name doesn't allow it.
     */
    public boolean cloneTo(List<Path> files, Path target) throws IOException {
        Optional<Path> cp = Executables.find("cp", environment).filter(any -> !OperatingSystem.WINDOWS);
        if (cp.isEmpty() || !files.stream().allMatch(CloneProgram::canName)) {
            return false;
        }
        String clone = OperatingSystem.MAC ? "-c" : "--reflink=always";
        List<String> arguments = new ArrayList<>(List.of(cp.get().toString(), clone, "-pP", "--"));
        files.forEach(file -> arguments.add(file.toString()));
        arguments.add(target.toString());
        return processes
                .capture(new Command(arguments, environment.stateDirectory(), Map.of()), new byte[0], timeout)
                .succeeded();
    }
}
