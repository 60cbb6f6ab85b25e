package dev.agentbridge.agents.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.GitProgram;
import dev.agentbridge.process.ProcessRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** Tells what git ignores, and edits a clone's own list of ignored files, {@code .git/info/exclude}, which is never committed. */
public final class GitExcludes {
    private final Environment environment;
    private final ProcessRunner processes;
    private final Path directory;

    public GitExcludes(Environment environment, ProcessRunner processes, Path directory) {
        this.environment = environment;
        this.processes = processes;
        this.directory = directory;
    }

    /** False if the file is tracked or outside any repository, or if git can't be run. */
    public boolean ignores(String file) {
        try {
            return git("check-ignore", "-q", "--", "./" + file).succeeded();
        } catch (IOException | Refusal e) {
            return false;
        }
    }

    /** False if git can't be run. */
    public boolean tracks(String file) {
        try {
            return !git("ls-files", "--", file).stdoutText().isEmpty();
        } catch (IOException | Refusal e) {
            return false;
        }
    }

    /**
     * Makes git ignore a file. Returns false if the file is tracked, behind a link or outside any repository, or if git
     * still doesn't ignore it.
     */
    public boolean hide(String file) {
        if (Files.isSymbolicLink(directory.resolve(file)) || tracks(file)) {
            return false;
        }
        if (!ignores(file)) {
            editList(
                    file,
                    (list, line) -> list.lines().anyMatch(line::equals)
                            ? list
                            : list + (list.isEmpty() || list.endsWith("\n") ? "" : "\n") + line + "\n");
        }
        return ignores(file);
    }

    /** Takes out the line that {@link #hide} added. */
    public void unhide(String file) {
        editList(file, (list, line) -> list.replaceAll("(?m)^" + Pattern.quote(line) + "\n", ""));
    }

    /** {@code change} is given the list and the file's line for it. Latin-1 keeps every byte of the list as it is. */
    private void editList(String file, BinaryOperator<String> change) {
        try {
            Captured places = git("rev-parse", "--git-path", "info/exclude", "--show-prefix");
            List<String> lines = places.stdoutText().lines().toList();
            if (places.succeeded() && lines.size() == 2) {
                Path list = directory.resolve(lines.get(0));
                String line = "/" + (lines.get(1) + file).replaceAll("[\\\\*?\\[]", "\\\\$0");
                String present = new String(UserFiles.read(list).orElseGet(() -> new byte[0]), ISO_8859_1);
                Files.createDirectories(Objects.requireNonNull(list.getParent()));
                Files.writeString(
                        list, change.apply(present, new String(line.getBytes(UTF_8), ISO_8859_1)), ISO_8859_1);
            }
        } catch (IOException | Refusal e) {
            LoggerFactory.getLogger(GitExcludes.class)
                    .debug("Could not edit the list of ignored files in {}", directory, e);
        }
    }

    private Captured git(String... arguments) throws IOException {
        List<String> line = new ArrayList<>(List.of("-c", "core.fsmonitor="));
        line.addAll(List.of(arguments));
        Map<String, String> variables = new HashMap<>(environment.variables());
        // Variables such as GIT_DIR would point git at another repository.
        variables.keySet().removeIf(name -> name.startsWith("GIT_") && !name.startsWith("GIT_CONFIG_"));
        return GitProgram.require(environment, processes).run(directory, variables, Duration.ofSeconds(30), line);
    }
}
