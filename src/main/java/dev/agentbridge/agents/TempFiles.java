package dev.agentbridge.agents;

import dev.agentbridge.config.AcpVariables;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.WindowsAccess;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A private directory for one run, created on first use. It may hold secrets, so it is deleted when the run ends. It is
 * locked while in use. The system frees the lock if this process dies, which tells a later server that the directory
 * was left behind by a crash.
 */
public final class TempFiles implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TempFiles.class);
    private static final String PREFIX = "agent-bridge-run-";
    private static final String LOCK = "lock";
    private static final Duration TIME_TO_LOCK = Duration.ofMinutes(10);

    private final Environment environment;
    private @Nullable Path directory;
    private @Nullable FileMutex lock;

    public TempFiles(Environment environment) {
        this.environment = environment;
    }

    /** Creates an owner-only file. The name may start with directories. */
    public Path write(String name, byte[] content) throws IOException {
        Path file = resolve(name);
        PrivateFiles.replace(file, content);
        return file;
    }

    public Path resolve(String name) throws IOException {
        return directory().resolve(name);
    }

    Path directory() throws IOException {
        if (directory == null) {
            Path root = PrivateFiles.createDirectories(root(environment));
            directory = WindowsAccess.restrict(Files.createTempDirectory(root, PREFIX));
            lock = tryLock(directory);
        }
        return directory;
    }

    @Override
    @SuppressWarnings("try")
    public void close() {
        if (directory == null) {
            return;
        }
        try {
            // The files go while the lock is held, or another server would take them for a crash's and delete them too.
            try (FileMutex held = lock) {
                for (Path file : PrivateFiles.list(directory)) {
                    if (!file.endsWith(LOCK)) {
                        PrivateFiles.deleteTree(file);
                    }
                }
            }
            PrivateFiles.deleteTree(directory);
        } catch (IOException e) {
            LOG.warn("Could not remove {}: {}", directory, e.toString());
        }
    }

    /** Removes the directories of servers that crashed. */
    public static void sweep(Environment environment) {
        try (DirectoryStream<Path> candidates = Files.newDirectoryStream(root(environment), PREFIX + "*")) {
            for (Path candidate : candidates) {
                if (Files.isDirectory(candidate, LinkOption.NOFOLLOW_LINKS)) {
                    removeIfAbandoned(candidate);
                }
            }
        } catch (IOException | RuntimeException e) {
            LOG.debug("Could not look for abandoned temporary files", e);
        }
    }

    /** Returns null on a file system without locks, where the run must still be able to go on. */
    private static @Nullable FileMutex tryLock(Path directory) {
        try {
            return FileMutex.tryAcquire(directory.resolve(LOCK)).orElse(null);
        } catch (IOException e) {
            LOG.debug("Could not lock {}", directory, e);
            return null;
        }
    }

    private static void removeIfAbandoned(Path directory) {
        try {
            if (isAbandoned(directory)) {
                PrivateFiles.deleteTree(directory);
            }
        } catch (IOException e) {
            LOG.debug("Left {} alone", directory, e);
        }
    }

    private static boolean isAbandoned(Path directory) throws IOException {
        Path lockFile = directory.resolve(LOCK);
        Instant changed = Files.getLastModifiedTime(directory).toInstant();
        boolean isOld = changed.plus(TIME_TO_LOCK).isBefore(Instant.now());
        if (!Files.isRegularFile(lockFile, LinkOption.NOFOLLOW_LINKS)) {
            return isOld;
        }
        // The owner creates the lock file a moment before it locks it, and writes nothing else until then.
        if (!isOld && PrivateFiles.list(directory).equals(List.of(lockFile))) {
            return false;
        }
        return FileMutex.isFree(lockFile);
    }

    private static Path root(Environment environment) {
        return environment.path(AcpVariables.TEMP_DIR).orElseGet(environment::tempDirectory);
    }
}
