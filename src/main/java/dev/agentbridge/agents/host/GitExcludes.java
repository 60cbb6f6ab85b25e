package dev.agentbridge.agents.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.GitProgram;
import dev.agentbridge.process.ProcessRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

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

    /**
     * Makes git ignore a file. Returns false if the file is tracked, behind a link or outside any repository, or if git
     * still doesn't ignore it.
     */
    public boolean hide(String file) {
        try {
            if (Files.isSymbolicLink(directory.resolve(file))
                    || !git("ls-files", "--", file).stdoutText().isEmpty()) {
                return false;
            }
            if (ignores(file)) {
                return true;
            }
            Captured places = git("rev-parse", "--git-path", "info/exclude", "--show-prefix");
            List<String> lines = places.stdoutText().lines().toList();
            if (!places.succeeded() || lines.size() != 2) {
                return false;
            }
            add(directory.resolve(lines.get(0)), "/" + (lines.get(1) + file).replaceAll("[\\\\*?\\[]", "\\\\$0"));
            return ignores(file);
        } catch (IOException | Refusal e) {
            return false;
        }
    }

    private static void add(Path list, String pattern) throws IOException {
        String present = new String(UserFiles.read(list).orElseGet(() -> new byte[0]), UTF_8);
        if (present.lines().noneMatch(pattern::equals)) {
            Files.createDirectories(Objects.requireNonNull(list.getParent()));
            String gap = present.isEmpty() || present.endsWith("\n") ? "" : "\n";
            Files.writeString(list, gap + pattern + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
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
