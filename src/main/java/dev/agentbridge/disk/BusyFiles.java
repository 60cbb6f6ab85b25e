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

/** Renames and deletes files. Windows refuses both while any reader or virus scanner has one open, so there we wait. */
public final class BusyFiles {
    private static final int TRIES = OperatingSystem.WINDOWS ? 100 : 1;
    private static final Duration PAUSE = Duration.ofMillis(20);

    private BusyFiles() {}

    /** In one step, and over whatever is there. */
    public static void rename(Path from, Path to) throws IOException {
        patiently(to, () -> Files.move(from, to, StandardCopyOption.ATOMIC_MOVE));
    }

    /** One that is already gone is no error. */
    public static void delete(Path file) throws IOException {
        patiently(file, () -> Files.deleteIfExists(file));
    }

    /** To its end, since a program on Windows can lock any part. Tells whose fault a failed copy was. */
    public static boolean canBeRead(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            in.transferTo(OutputStream.nullOutputStream());
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static void patiently(Path doomed, IORunnable change) throws IOException {
        for (int tries = 1; ; tries++) {
            try {
                change.run();
                return;
            } catch (FileSystemException e) {
                // A sharing violation has no class of its own.
                if (tries == TRIES
                        || !(e instanceof AccessDeniedException || e.getClass() == FileSystemException.class)) {
                    throw e;
                }
            }
            // Nor does Windows let go of a read-only file, as each of git's objects is.
            if (Files.isRegularFile(doomed, LinkOption.NOFOLLOW_LINKS)
                    && !doomed.toFile().canWrite()) {
                doomed.toFile().setWritable(true);
            } else {
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }
}
