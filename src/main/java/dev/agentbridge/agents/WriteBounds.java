package dev.agentbridge.agents;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.process.Confinement;
import dev.agentbridge.process.Confinement.Level;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Decides which places a confined write and its check may change beside their own directory. Builds need the temporary
 * folders and the package caches, and the user's settings for the agent may open more. None of those is opened if that
 * would also open the workspace, the home, the agent's settings or our own state.
 */
public final class WriteBounds {

    private final Environment environment;
    private final Path directory;
    private final Path project;
    private final Path home;
    private final Path state;

    /** The folders of which no part is opened. */
    private final List<Path> closed;

    /** {@code directory} is the user's own, and never a copy. {@code settings} is the folder of the agent's settings. */
    public WriteBounds(Environment environment, Path directory, Path settings) {
        this.environment = environment;
        this.directory = Folders.real(directory);
        this.home = Folders.real(environment.userHome());
        this.state = Folders.real(environment.stateDirectory());
        this.project = Repositories.projectOf(this.directory, home);
        this.closed = List.of(project, Folders.real(Repositories.mainWorkTree(project)), state, Folders.real(settings));
    }

    /** True for a real path in the workspace. An isolated write may get its counterpart in the copy, and never the place itself. */
    public boolean isInProject(Path place) {
        return place.startsWith(project);
    }

    /** True if this real path lies outside the workspace and may be opened. */
    public boolean mayOpen(Path place) {
        return !home.startsWith(place)
                && closed.stream().noneMatch(folder -> folder.startsWith(place) || place.startsWith(folder));
    }

    /** The shared temporary folders that may be opened. A {@link Scratch} stands in for the others. */
    public List<Path> temporaryFolders() {
        return Scratch.sharedFolders(environment).stream().filter(this::mayOpen).toList();
    }

    /** The package caches that may be opened, with the settings inside them that stay read-only. */
    public Map<Path, Level> caches() {
        Path root = Objects.requireNonNull(directory.getRoot());
        Map<Path, Level> caches = new TreeMap<>(
                PackageCaches.openedIn(Confinement.closed(false).with(root, Level.READ), environment, this::mayOpen)
                        .places());
        caches.remove(root);
        return caches;
    }

    /** Returns our state folder if the workspace holds it, since it must then be closed again. */
    public Optional<Path> stateInProject() {
        return Optional.of(state).filter(this::isInProject);
    }
}
