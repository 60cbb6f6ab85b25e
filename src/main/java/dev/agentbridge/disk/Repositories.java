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

    /** True if git would treat this directory as the top of a work tree. */
    public static boolean isTop(Path directory) {
        Path git = directory.resolve(".git");
        return Files.isRegularFile(git) || (Files.isDirectory(git) && Files.exists(git.resolve("HEAD")));
    }

    public static Optional<Path> top(Path directory) {
        return Folders.upFrom(directory).filter(Repositories::isTop).findFirst();
    }

    /**
     * True if the directory may be inside a repository, even a bare one. The test is loose, so it can be true when
     * there is none.
     */
    public static boolean mayHold(Path directory) {
        return Folders.upFrom(directory)
                .anyMatch(at -> Files.exists(at.resolve(".git")) || Files.exists(at.resolve("HEAD")));
    }

    /**
     * Returns the top of the nearest repository. A home directory that is under git, as for dotfiles, doesn't count as
     * a project.
     */
    public static Optional<Path> projectRoot(Path directory, Path home) {
        return projectRoots(directory, home).findFirst();
    }

    /** Like {@link #projectRoot}, but a directory that is in no repository counts as a project of its own. */
    public static Path projectOf(Path directory, Path home) {
        return projectRoot(directory, home).orElse(directory);
    }

    /**
     * Returns the folders that may hold a project's settings, from this directory up to the project's root. The home
     * directory is left out, because settings there are the user's own.
     */
    public static List<Path> projectFolders(Path directory, Path home) {
        Optional<Path> root = projectRoot(directory, home);
        return Folders.upFrom(directory)
                .takeWhile(at ->
                        !Folders.isSame(at, home) && root.map(at::startsWith).orElse(true))
                .toList();
    }

    /**
     * Like {@link #projectRoot}, but a linked worktree or a submodule, which has a {@code .git} file, counts only if it
     * is not inside another repository.
     */
    public static Optional<Path> mainProjectRoot(Path directory, Path home) {
        return projectRoots(directory, home)
                .reduce((inner, outer) -> Files.isDirectory(inner.resolve(".git")) ? inner : outer);
    }

    /**
     * Returns the main checkout of a linked work tree, or else {@code root} itself. Any folder can claim to be a linked
     * work tree, so the repository must list it too.
     */
    public static Path mainWorkTree(Path root) {
        Path git = root.resolve(".git");
        return pointedAt(git)
                .filter(entry -> pointedAt(entry.resolve("gitdir")).equals(Optional.of(git)))
                .filter(entry -> Folders.real(entry.resolve("..")).endsWith(".git/worktrees"))
                .map(entry -> Folders.real(entry.resolve("../../..")))
                .orElse(root);
    }

    /** Returns the top of each linked work tree of the repository around this directory. */
    public static List<Path> linkedWorkTrees(Path directory) throws IOException {
        Optional<Path> top = top(directory);
        return top.isEmpty() ? List.of() : workTreesListedIn(commonDirectory(top.get()));
    }

    /** Returns the top of each linked work tree that this git directory lists, even one that is gone. */
    public static List<Path> workTreesListedIn(Path gitDirectory) throws IOException {
        Path registry = gitDirectory.resolve("worktrees");
        List<Path> entries = Files.isDirectory(registry) ? PrivateFiles.list(registry) : List.of();
        return entries.stream()
                .flatMap(entry -> pointedAt(entry.resolve("gitdir")).stream())
                .map(link -> link.resolveSibling(""))
                .distinct()
                .toList();
    }

    /** Returns the git directory of the repository with this top. In a submodule or a linked work tree, {@code .git} is a file that names it. */
    public static Path gitDirectory(Path top) {
        return pointedAt(top.resolve(".git")).orElse(top.resolve(".git"));
    }

    /** Returns the directory that holds its objects and refs. A linked work tree shares it with the main work tree. */
    public static Path commonDirectory(Path top) {
        Path own = gitDirectory(top);
        return pointedAt(own.resolve("commondir")).orElse(own);
    }

    /**
     * True for a clone such as one made with {@code --filter=blob:none}, which lacks the content of older files until git
     * fetches it. Git marks each pack that it has fetched for such a clone.
     */
    public static boolean isPartialClone(Path top) {
        String[] packs = commonDirectory(top).resolve("objects/pack").toFile().list();
        return packs != null && Stream.of(packs).anyMatch(name -> name.endsWith(".promisor"));
    }

    /** Reads the path from one of the files that tie a linked work tree to its repository. */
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
