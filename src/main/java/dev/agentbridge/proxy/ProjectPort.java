package dev.agentbridge.proxy;

import dev.agentbridge.disk.SafeNames;
import java.nio.file.Files;
import java.nio.file.Path;

/** Gives each project a port of its own, the same from any directory or worktree inside it. */
final class ProjectPort {
    /** The range lies below the ports that systems hand out to outgoing connections. */
    private static final int FIRST = 20_000;

    private static final int COUNT = 10_000;

    private ProjectPort() {}

    static int of(Path directory, Path home) {
        String digest = SafeNames.of(root(directory, home).toString());
        return FIRST + Integer.parseInt(digest.substring(0, 7), 16) % COUNT;
    }

    /** A linked worktree or a submodule has a {@code .git} file, and counts only when no repository holds it. */
    private static Path root(Path directory, Path home) {
        Path root = directory;
        for (Path at = directory; at != null && !WorkspaceHeader.isBroad(at, home); at = at.getParent()) {
            if (Files.isDirectory(at.resolve(".git"))) {
                return at;
            }
            if (Files.exists(at.resolve(".git"))) {
                root = at;
            }
        }
        return root;
    }
}
