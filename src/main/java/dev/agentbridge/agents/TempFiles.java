package dev.agentbridge.agents;

import dev.agentbridge.config.AcpVariables;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.WindowsAccess;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run's private directory, made on first use. It may hold secrets, so it goes when the run ends. A lock, which
 * dies with this process, tells a later server which directories a crash left behind.
 */
public final class TempFiles implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TempFiles.class);
    private static final String PREFIX = "agent-bridge-run-";
    private static final String LOCK = "lock";
    private static final Duration TIME_TO_LOCK = Duration.ofMinutes(10);

    /** Closing any channel on a file drops this process's lock on it, so a sweep must not open our own. */
    private static final Set<Path> IN_USE = ConcurrentHashMap.newKeySet();

    private final Environment environment;
    private @Nullable Path directory;
    private @Nullable FileChannel lock;

    TempFiles(Environment environment) {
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
            IN_USE.add(directory);
            lock(directory);
        }
        return directory;
    }

    @Override
    public void close() {
        if (directory == null) {
            return;
        }
        try {
            if (lock != null) {
                lock.close();
            }
            PrivateFiles.deleteTree(directory);
        } catch (IOException e) {
            LOG.warn("Could not remove {}: {}", directory, e.toString());
        } finally {
            IN_USE.remove(directory);
        }
    }

    /** Removes the directories of servers that crashed. */
    public static void sweep(Environment environment) {
        try (DirectoryStream<Path> candidates = Files.newDirectoryStream(root(environment), PREFIX + "*")) {
            for (Path candidate : candidates) {
                if (!IN_USE.contains(candidate) && Files.isDirectory(candidate, LinkOption.NOFOLLOW_LINKS)) {
                    removeIfAbandoned(candidate);
                }
            }
        } catch (IOException | RuntimeException e) {
            LOG.debug("Could not look for abandoned temporary files", e);
        }
    }

    /** The file gets its name only once it is locked, so that no sweep finds it free. */
    private void lock(Path directory) throws IOException {
        Path draft = directory.resolve(LOCK + ".new");
        lock = PrivateFiles.open(draft, StandardOpenOption.WRITE);
        try {
            lock.tryLock();
        } catch (IOException e) {
            LOG.debug("No locks in {}", directory, e);
        }
        Files.move(draft, directory.resolve(LOCK));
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
        try (FileChannel lock = FileChannel.open(directory.resolve(LOCK), StandardOpenOption.WRITE)) {
            return lock.tryLock() != null;
        } catch (NoSuchFileException e) {
            Instant changed = Files.getLastModifiedTime(directory).toInstant();
            return changed.plus(TIME_TO_LOCK).isBefore(Instant.now());
        }
    }

    private static Path root(Environment environment) {
        return environment.path(AcpVariables.TEMP_DIR).orElseGet(environment::tempDirectory);
    }
}
