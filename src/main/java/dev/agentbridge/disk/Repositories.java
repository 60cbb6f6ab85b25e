package dev.agentbridge.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the git repository around a directory, without running git. */
public final class Repositories {
    private static final int MOST_LINK_BYTES = 8192;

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

    /** The main checkout of a work tree. Any folder can claim to be a linked one, so the repository must list it too. */
    public static Path mainWorkTree(Path root) {
        Path git = root.resolve(".git");
        return pointedAt(git)
                .filter(entry -> pointedAt(entry.resolve("gitdir")).equals(Optional.of(git)))
                .filter(entry -> Folders.real(entry.resolve("..")).endsWith(".git/worktrees"))
                .map(entry -> Folders.real(entry.resolve("../../..")))
                .orElse(root);
    }

    /** The path in one of the files that tie a linked work tree to its repository. */
    public static Optional<Path> pointedAt(Path file) {
        try {
            return Files.isRegularFile(file) && Files.size(file) < MOST_LINK_BYTES
                    ? Optional.of(Folders.real(file.resolveSibling(
                            Files.readString(file).replaceFirst("^gitdir:", "").strip())))
                    : Optional.empty();
        } catch (IOException | InvalidPathException e) {
            return Optional.empty();
        }
    }

    private static Stream<Path> projectRoots(Path directory, Path home) {
        return Folders.upFrom(directory)
                .takeWhile(at -> !Folders.isRootOrHome(at, home))
                .filter(Repositories::isTop);
    }
}
