package dev.agentbridge.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Resolves and compares paths that may contain symbolic links. */
public final class Folders {
    private Folders() {}

    /** Resolves links, if the path exists. */
    public static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException e) {
            return path.toAbsolutePath().normalize();
        }
    }

    /** Resolves the links above a path, as far as those directories exist, and leaves the path itself as it is. */
    public static Path realParents(Path path) {
        Path parent = path.getParent();
        if (parent == null) {
            return path;
        }
        return (Files.exists(parent) ? real(parent) : realParents(parent))
                .resolve(path.getFileName())
                .normalize();
    }

    /** Returns the directory's real path, or empty if there is no such directory. */
    public static Optional<Path> existing(Path directory) {
        return Files.isDirectory(directory) ? Optional.of(real(directory)) : Optional.empty();
    }

    public static boolean isSame(Path one, Path other) {
        try {
            return Files.isSameFile(one, other);
        } catch (IOException e) {
            return false;
        }
    }

    /**
     * True for the file system's root and the home directory. Editors start servers in both, but neither is a project.
     */
    public static boolean isRootOrHome(Path directory, Path home) {
        return directory.getParent() == null || isSame(directory, home);
    }

    /** Returns the directory, and then each directory above it. */
    public static Stream<Path> upFrom(Path directory) {
        return Stream.iterate(directory, Objects::nonNull, Path::getParent);
    }
}
