package dev.agentbridge.workspace.copy;

import dev.agentbridge.model.Deadline;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;

/**
 * Gives files in a copy new modification times. Tools such as make and cargo rebuild only from a source that is newer
 * than their output. A source that came into a used copy with its own, older time would let a check pass on what was
 * built from the version before it.
 */
final class SourceTimes {
    /** Git, too, takes a file for text if this much of it has no zero byte. */
    private static final int SAMPLE = 8000;

    /** Longer than one tick of the coarsest file system's clock. */
    private static final Duration LONGEST_TICK = Duration.ofSeconds(3);

    private SourceTimes() {}

    /**
     * True for a text file that is not empty. Compiled output and empty stamp files must keep their times, because a
     * stale one would look up to date with a new time.
     */
    static boolean mayBeSource(Path file) throws IOException {
        if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS) || !Files.isReadable(file)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(file)) {
            String start = new String(in.readNBytes(SAMPLE), StandardCharsets.ISO_8859_1);
            return !start.isEmpty() && start.indexOf(0) < 0;
        }
    }

    /**
     * Makes these regular files newer than every file written before this call, and older than every file written after
     * it. They keep their order among themselves, so that one which was out of date still is.
     */
    static void renew(Collection<Path> files, Path copy) throws IOException {
        if (files.isEmpty()) {
            return;
        }
        Map<FileTime, List<Path>> byTime = new TreeMap<>();
        for (Path file : files) {
            byTime.computeIfAbsent(Files.getLastModifiedTime(file), time -> new ArrayList<>())
                    .add(file);
        }
        // The file system's clock lags behind Java's, so the time is read from a file.
        Path clock = Files.createTempFile(Objects.requireNonNull(copy.getParent()), ".clock", "");
        try {
            Instant time = awaitTimeAfter(Files.getLastModifiedTime(clock).toInstant(), clock);
            for (List<Path> equallyOld : byTime.values()) {
                time = time.plusNanos(1000);
                for (Path file : equallyOld) {
                    Files.setLastModifiedTime(file, FileTime.from(time));
                }
            }
            awaitTimeAfter(time, clock);
        } finally {
            Files.delete(clock);
        }
    }

    private static Instant awaitTimeAfter(Instant time, Path clock) throws IOException {
        Deadline deadline = Deadline.after(LONGEST_TICK, Deadline.STEADY_CLOCK);
        while (true) {
            Files.write(clock, new byte[1]);
            Instant now = Files.getLastModifiedTime(clock).toInstant();
            if (now.isAfter(time) || deadline.hasPassed()) {
                return now;
            }
            LockSupport.parkNanos(1_000_000);
        }
    }
}
