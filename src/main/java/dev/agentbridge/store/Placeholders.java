package dev.agentbridge.store;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the empty files and folders that a vendor's sandbox puts among the user's. A sandbox on Linux protects a
 * missing path by mounting something on it, for which it must first create it, and a CLI that is killed leaves that
 * behind. The list is stored, so that another process can clear up if ours is killed too.
 *
 * <p>Nothing real is lost: a path is removed only if it was missing before the run, and is now an empty folder, or an
 * empty file that nobody may write.
 */
public final class Placeholders implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Placeholders.class);
    private static final String LIST = ".json";
    private static final String LOCK = ".lock";

    /**
     * What a sandbox may create.
     *
     * @param folderNames the names of empty folders that may appear anywhere below {@code root}
     */
    public record Kinds(List<Path> paths, Path root, List<String> folderNames) {}

    private final PlaceholdersRecord record;
    private final Path list;
    private @Nullable FileMutex lock;

    private Placeholders(PlaceholdersRecord record, Path list) {
        this.record = record;
        this.list = list;
    }

    /** Notes what is there before a run. If the list can't be stored, {@link #close} still works. */
    public static Placeholders expect(Kinds kinds, Path state) {
        sweep(state);
        PlaceholdersRecord record = new PlaceholdersRecord(
                RecordFiles.FORMAT,
                kinds.paths().stream()
                        .distinct()
                        .filter(path -> Files.notExists(path, LinkOption.NOFOLLOW_LINKS))
                        .toList(),
                kinds.root(),
                kinds.folderNames(),
                foldersNamed(kinds.folderNames(), kinds.root()));
        Placeholders expected = new Placeholders(record, folder(state).resolve(UUID.randomUUID() + LIST));
        try {
            PrivateFiles.createDirectories(folder(state));
            // The lock comes first, so that a list whose lock is free always belongs to a dead process.
            expected.lock = FileMutex.tryAcquire(lockOf(expected.list)).orElse(null);
            RecordFiles.write(expected.list, record);
        } catch (IOException e) {
            LOG.debug("Could not store {}", expected.list, e);
        }
        return expected;
    }

    /** Clears up after the runs whose process has died. Call it before reading the files that such a run may have left. */
    public static synchronized void sweep(Path state) {
        for (Path list : lists(state)) {
            if (isAbandoned(list)) {
                RecordFiles.readOrSkip(list, PlaceholdersRecord.class)
                        .ifPresent(record -> new Placeholders(record, list).close());
            }
        }
    }

    /** Returns the paths at which the runs that are under way, in any process, may have a placeholder just now. */
    public static List<Path> expected(Path state) {
        return lists(state).stream()
                .flatMap(list -> RecordFiles.readOrSkip(list, PlaceholdersRecord.class).stream())
                .flatMap(record -> record.absent().stream())
                .toList();
    }

    /** Removes those of these paths that are placeholders. All of them must have been missing before the sandbox ran. */
    public static void remove(Collection<Path> paths) {
        // In reverse order, each folder comes after what is inside it.
        for (Path path : paths.stream().sorted(Comparator.reverseOrder()).toList()) {
            try {
                if (isPlaceholder(path)) {
                    Files.delete(path);
                }
            } catch (IOException e) {
                LOG.debug("Left {} alone", path, e);
            }
        }
    }

    @Override
    @SuppressWarnings("try")
    public void close() {
        Set<Path> paths = new HashSet<>(foldersNamed(record.folderNames(), record.root()));
        record.foldersBefore().forEach(paths::remove);
        paths.addAll(record.absent());
        remove(paths);
        try {
            try (FileMutex held = lock) {
                Files.deleteIfExists(list);
            }
            Files.deleteIfExists(lockOf(list));
        } catch (IOException e) {
            LOG.debug("Could not remove {}", list, e);
        }
    }

    private static boolean isPlaceholder(Path path) throws IOException {
        // The agent may have replaced a folder on the way with a link, which could lead to any of the user's files.
        Path parent = path.resolveSibling("");
        if (!Folders.real(parent).equals(parent)) {
            return false;
        }
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            return PrivateFiles.list(path).isEmpty();
        }
        return !OperatingSystem.WINDOWS
                && Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)
                && Files.size(path) == 0
                && !Files.getPosixFilePermissions(path).contains(PosixFilePermission.OWNER_WRITE);
    }

    private static List<Path> lists(Path state) {
        try {
            return PrivateFiles.list(folder(state)).stream()
                    .filter(file -> file.toString().endsWith(LIST))
                    .toList();
        } catch (IOException e) {
            LOG.debug("Could not list the placeholders", e);
            return List.of();
        }
    }

    private static boolean isAbandoned(Path list) {
        try {
            return FileMutex.isFree(lockOf(list));
        } catch (IOException justEndedOrUnlockable) {
            return false;
        }
    }

    private static List<Path> foldersNamed(List<String> names, Path root) {
        List<Path> found = new ArrayList<>();
        if (names.isEmpty()) {
            return found;
        }
        try {
            Files.walkFileTree(root, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                    if (names.stream().anyMatch(folder::endsWith)) {
                        found.add(folder);
                    }
                    return folder.endsWith(".git") ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFileFailed(Path unreadable, IOException e) {
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (IOException e) {
            LOG.debug("Could not search all of {}", root, e);
        }
        return found;
    }

    private static Path folder(Path state) {
        return state.resolve("locks/placeholders");
    }

    private static Path lockOf(Path list) {
        return list.resolveSibling(list.getFileName() + LOCK);
    }
}
