package dev.agentbridge.agents;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PathPatterns;
import dev.agentbridge.disk.Repositories;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * Collects the files that one list of rules such as {@code Read(secrets/**)} covers. The vendors share this class,
 * because their rules differ only in how they spell paths.
 */
public final class DeniedPaths {
    private final Path project;
    private final Path home;
    private final List<Predicate<Path>> places = new ArrayList<>();
    private final List<String> relativeLines = new ArrayList<>();

    /** Starts an empty list whose relative patterns begin at the folder {@code project}. */
    public DeniedPaths(Path project, Path home) {
        this.project = project;
        this.home = home;
    }

    public void addEverything() {
        places.add(file -> true);
    }

    public void add(AnchoredGlob glob) {
        places.add(glob.matcher());
    }

    /**
     * Adds a pattern that is relative to wherever the user starts the agent. That can be any folder of the project, so
     * the pattern applies at every depth. A pattern that begins with {@code !} exempts files from the relative patterns
     * before it.
     */
    public void addRelative(String pattern) {
        boolean negated = pattern.startsWith("!");
        String path = pattern.substring(negated ? 1 : 0);
        String below = path.replaceFirst("^(\\.{1,2}(/+|$))+", "");
        // After "**/", a "#" or a "!" is read as part of a name. A leading slash ties the pattern to the project's
        // root.
        String line = path.startsWith("/") ? path : "**/" + (below.isEmpty() ? "*" : below);
        relativeLines.add((negated ? "!" : "") + line);
        if (!negated) {
            AnchoredGlob glob = AnchoredGlob.of(project, path);
            if (!glob.start().startsWith(project) || glob.leadsThroughLink()) {
                add(glob);
            }
        }
    }

    /** Returns the patterns as one denial from this settings file, or an empty list if nothing was added. */
    public List<Denial> deniedBy(Path source) {
        if (places.isEmpty() && relativeLines.isEmpty()) {
            return List.of();
        }
        Path top = Objects.requireNonNull(project.getRoot());
        PathPatterns relative = PathPatterns.of(top, relativeLines);
        return List.of(new Denial(
                source,
                file -> places.stream().anyMatch(place -> place.test(file))
                        || relative.matches(top.resolve(projectOf(file).relativize(file)))));
    }

    /**
     * Returns the folder from which relative patterns are matched against this file. The folders above a project must
     * not count, or a rule for {@code build/**} would cover all of {@code ~/build/shop}.
     */
    private Path projectOf(Path file) {
        if (file.startsWith(project)) {
            return project;
        }
        Path folder = Objects.requireNonNullElse(file.getParent(), file);
        return Repositories.projectOf(folder, Folders.real(home));
    }
}
