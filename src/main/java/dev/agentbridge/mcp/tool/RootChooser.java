package dev.agentbridge.mcp.tool;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Works out from a client's roots whether it has left the directory in which it started this server. Claude Code does
 * that when it enters a worktree, and keeps the server running.
 */
public record RootChooser(Environment environment) {
    /** False if the user has set the default directory, which then holds wherever the client goes. */
    public boolean followsClient() {
        return environment.get("AGENT_BRIDGE_WORKSPACE").isEmpty();
    }

    /**
     * Returns the directory that the client has moved to, or empty if the default directory still holds.
     *
     * @param roots in the client's order, which puts its project before any folders that were added to it
     */
    public Optional<Path> movedTo(List<Path> roots) {
        Path start = Folders.real(environment.workingDirectory());
        List<Path> projects = roots.stream()
                .map(Folders::real)
                .filter(root -> !Folders.isRootOrHome(root, environment.userHome()))
                .toList();
        if (projects.isEmpty()) {
            return Optional.empty();
        }
        Path first = projects.get(0);
        if (!Files.isDirectory(first)) {
            // A client in a container names folders that this machine lacks. A missing folder in our own project is
            // a deleted worktree, and the call is refused for it.
            return Optional.of(first).filter(missing -> missing.startsWith(start) && start.getParent() != null);
        }
        boolean stayed = !areSiblingWorktrees(first, start) && projects.stream().anyMatch(start::startsWith);
        return stayed ? Optional.empty() : Optional.of(first);
    }

    /** True if the two directories are in different work trees of one repository. */
    static boolean areSiblingWorktrees(Path one, Path other) {
        Optional<Path> top = Repositories.top(one);
        Optional<Path> otherTop = Repositories.top(other);
        return !top.equals(otherTop)
                && top.map(Repositories::mainWorkTree).equals(otherTop.map(Repositories::mainWorkTree));
    }
}
