package dev.agentbridge.disk;

import dev.agentbridge.model.Cancellation;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A lock that threads and processes share through a file. The system frees it when its holder dies. */
public final class FileMutex implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(25);

    /**
     * The files that this process has locked. Closing any descriptor of a file drops the process's lock on it, so a
     * locked file must never be opened a second time.
     */
    private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

    private final Path file;
    private final FileChannel channel;
    private final AtomicBoolean released = new AtomicBoolean();

    private FileMutex(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    /** Returns empty if another thread or process holds the lock. */
    public static Optional<FileMutex> tryAcquire(Path lockFile) throws IOException {
        return tryAcquire(lockFile, true);
    }

    /** True if nobody holds the lock. It throws if the file is gone, and never makes it again behind its owner's back. */
    public static boolean isFree(Path lockFile) throws IOException {
        Optional<FileMutex> free = tryAcquire(lockFile, false);
        free.ifPresent(FileMutex::close);
        return free.isPresent();
    }

    private static Optional<FileMutex> tryAcquire(Path lockFile, boolean mayCreate) throws IOException {
        Path file = lockFile.toAbsolutePath().normalize();
        if (!HELD_HERE.add(file)) {
            return Optional.empty();
        }
        FileChannel channel = null;
        boolean locked = false;
        try {
            channel = mayCreate
                    ? PrivateFiles.open(file, StandardOpenOption.WRITE)
                    : FileChannel.open(file, StandardOpenOption.WRITE);
            locked = channel.tryLock() != null;
            return locked ? Optional.of(new FileMutex(file, channel)) : Optional.empty();
        } finally {
            if (!locked) {
                release(file, channel);
            }
        }
    }

    /**
     * Waits for the lock, and calls {@code whileWaiting} after each failed try. Returns empty if the wait was
     * cancelled.
     */
    public static Optional<FileMutex> acquire(Path lockFile, Cancellation cancellation, Runnable whileWaiting)
            throws IOException {
        Optional<FileMutex> mutex = tryAcquire(lockFile);
        while (mutex.isEmpty()) {
            whileWaiting.run();
            if (cancellation.await(POLL)) {
                break;
            }
            mutex = tryAcquire(lockFile);
        }
        return mutex;
    }

    @Override
    public void close() {
        if (released.compareAndSet(false, true)) {
            release(file, channel);
        }
    }

    private static void release(Path file, @Nullable FileChannel channel) {
        try {
            if (channel != null) {
                channel.close();
            }
        } catch (IOException e) {
            // The descriptor is gone either way, and the lock with it.
        } finally {
            HELD_HERE.remove(file);
        }
    }
}
