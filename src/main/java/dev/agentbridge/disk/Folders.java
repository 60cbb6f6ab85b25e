package dev.agentbridge.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares paths through their links. */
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

    /** The real path of a directory that is there. */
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

    /** Editors start servers in these, and neither is anybody's project. */
    public static boolean isRootOrHome(Path directory, Path home) {
        return directory.getParent() == null || isSame(directory, home);
    }

    /** The directory, and then each one above it. */
    public static Stream<Path> upFrom(Path directory) {
        return Stream.iterate(directory, Objects::nonNull, Path::getParent);
    }
}
