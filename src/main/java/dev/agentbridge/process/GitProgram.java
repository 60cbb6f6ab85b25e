package dev.agentbridge.process;

import dev.agentbridge.config.Environment;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The git program on the user's {@code PATH}. Callers choose its variables and options themselves, because they differ
 * in how much of the user's configuration should apply.
 */
public final class GitProgram {
    private final Path path;
    private final ProcessRunner processes;

    private GitProgram(Path path, ProcessRunner processes) {
        this.path = path;
        this.processes = processes;
    }

    /** Returns empty if git is not on the {@code PATH}. */
    public static Optional<GitProgram> find(Environment environment, ProcessRunner processes) {
        return Executables.find("git", environment).map(path -> new GitProgram(path, processes));
    }

    /** Throws if git is not on the {@code PATH}. */
    public static GitProgram require(Environment environment, ProcessRunner processes) throws IOException {
        return find(environment, processes).orElseThrow(() -> new IOException("git is not on the PATH"));
    }

    public Path path() {
        return path;
    }

    /** Builds a git command without running it. Git gets exactly these variables. */
    public Command command(Path directory, Map<String, String> variables, List<String> arguments) {
        List<String> line = new ArrayList<>(List.of(path.toString()));
        line.addAll(arguments);
        return new Command(line, directory, variables);
    }

    /** Runs git with no input. A nonzero exit code or a timeout is reported in the result, and is not thrown. */
    public Captured run(Path directory, Map<String, String> variables, Duration timeout, List<String> arguments)
            throws IOException {
        return processes.capture(command(directory, variables, arguments), new byte[0], timeout);
    }
}
