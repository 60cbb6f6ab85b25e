package dev.agentbridge.disk;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the git repository around a directory, without running git. */
public final class Repositories {
    private Repositories() {}

    /** Whether git would take this for the top of a work tree. */
    public static boolean isTop(Path directory) {
        Path git = directory.resolve(".git");
        return Files.isRegularFile(git) || (Files.isDirectory(git) && Files.exists(git.resolve("HEAD")));
    }

    public static Optional<Path> top(Path directory) {
        return Folders.upFrom(directory).filter(Repositories::isTop).findFirst();
    }

    /** Errs towards yes, and counts a bare repository too. */
    public static boolean mayHold(Path directory) {
        return Folders.upFrom(directory)
                .anyMatch(at -> Files.exists(at.resolve(".git")) || Files.exists(at.resolve("HEAD")));
    }

    /** A home directory under git, as for dotfiles, is no project. */
    public static Optional<Path> projectRoot(Path directory, Path home) {
        return projectRoots(directory, home).findFirst();
    }

    /** Where a project's settings may lie: from the directory up to its root. What is in the home is the user's own. */
    public static List<Path> projectFolders(Path directory, Path home) {
        Optional<Path> root = projectRoot(directory, home);
        return Folders.upFrom(directory)
                .takeWhile(at ->
                        !Folders.isSame(at, home) && root.map(at::startsWith).orElse(true))
                .toList();
    }

    /** A linked worktree or a submodule has a {@code .git} file, and counts only when no repository holds it. */
    public static Optional<Path> mainProjectRoot(Path directory, Path home) {
        return projectRoots(directory, home)
                .reduce((inner, outer) -> Files.isDirectory(inner.resolve(".git")) ? inner : outer);
    }

    private static Stream<Path> projectRoots(Path directory, Path home) {
        return Folders.upFrom(directory)
                .takeWhile(at -> !Folders.isRootOrHome(at, home))
                .filter(Repositories::isTop);
    }
}
