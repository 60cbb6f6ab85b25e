package dev.agentbridge.disk;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.function.IORunnable;

/**
 * Renames and deletes files. Windows refuses both while any reader or virus scanner has the file open, so on Windows we
 * wait and try again.
 */
public final class BusyFiles {
    private static final int TRIES = OperatingSystem.WINDOWS ? 100 : 1;
    private static final Duration PAUSE = Duration.ofMillis(20);

    private BusyFiles() {}

    /** Renames atomically, and replaces any file that is already at {@code to}. */
    public static void rename(Path from, Path to) throws IOException {
        withRetries(to, () -> Files.move(from, to, StandardCopyOption.ATOMIC_MOVE));
    }

    /** It is not an error if the file is already gone. */
    public static void delete(Path file) throws IOException {
        withRetries(file, () -> Files.deleteIfExists(file));
    }

    /**
     * True if the whole file can be read. After a failed copy, this tells whether the source was at fault. It reads to
     * the end, because a program on Windows can lock any part of a file.
     */
    public static boolean canBeRead(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            in.transferTo(OutputStream.nullOutputStream());
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static void withRetries(Path target, IORunnable change) throws IOException {
        for (int tries = 1; ; tries++) {
            try {
                change.run();
                return;
            } catch (FileSystemException e) {
                // Java has no exception class for a sharing violation, and throws a plain FileSystemException.
                if (tries == TRIES
                        || !(e instanceof AccessDeniedException || e.getClass() == FileSystemException.class)) {
                    throw e;
                }
            }
            // Windows also refuses to delete or replace a read-only file, and all of git's objects are read-only.
            if (Files.isRegularFile(target, LinkOption.NOFOLLOW_LINKS)
                    && !target.toFile().canWrite()) {
                target.toFile().setWritable(true);
            } else {
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }
}
