package dev.agentbridge.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.WindowsAccess;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Appends to the log, which many servers share and nothing ever prunes. */
public final class CallLog {
    private static final Duration LOCK_PATIENCE = Duration.ofSeconds(1);

    /** File locks belong to the process, so its threads take turns here. */
    private static final Object IN_THIS_PROCESS = new Object();

    private final Supplier<Path> name;

    /**
     * Takes a supplier of the log's path. If the supplier throws a {@link Refusal}, that is treated like a log that
     * can't be written.
     */
    public CallLog(Supplier<Path> name) {
        this.name = name;
    }

    /**
     * A log file, and its size when a job began. It is stored with the job, so that the job's rows can be found without
     * reading the whole log.
     */
    public record Mark(Path file, long offset) {}

    /** Returns the log's current end, or null if the log's path can't be determined. */
    public @Nullable Mark mark() {
        try {
            Path file = name.get();
            return new Mark(file, file.toFile().length());
        } catch (Refusal unnameable) {
            return null;
        }
    }

    /**
     * Writes the row in a single system call. The row starts on a new line even if a crash left the last one
     * unfinished.
     */
    public void append(LogRow row) throws IOException {
        // An interrupt would close the file's channel while we write, so the flag is cleared until we are done.
        boolean interrupted = Thread.interrupted();
        try {
            Path file = name.get();
            synchronized (IN_THIS_PROCESS) {
                if (!Files.exists(file)) {
                    PrivateFiles.open(file, StandardOpenOption.WRITE).close();
                    WindowsAccess.restrict(file);
                }
                try (FileOutputStream out = new FileOutputStream(file.toFile(), true);
                        RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
                    lockBriefly(out.getChannel());
                    out.write(((endsMidLine(in) ? "\n" : "") + row.toJson() + "\n").getBytes(UTF_8));
                }
            }
        } catch (Refusal unnameable) {
            throw new IOException(unnameable.getMessage(), unnameable);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /**
     * The rows that the log has for one job.
     *
     * @param earlierAttempts the number of rows for attempts that another attempt followed
     * @param closed true if the row of the job's last attempt is there
     */
    public record Logged(long earlierAttempts, boolean closed) {}

    /** Counts the job's rows in the part of the log after the offset. */
    public Logged logged(String jobId, long offset) throws IOException {
        Path file = name.get();
        String mention = "\"" + LogRow.JOB_ID + "\":\"" + jobId + "\"";
        synchronized (IN_THIS_PROCESS) {
            if (!Files.isRegularFile(file)) {
                return new Logged(0, false);
            }
            try (InputStream in = new FileInputStream(file.toFile())) {
                // A log that has shrunk was rotated, and is read whole.
                in.skipNBytes(offset <= Files.size(file) ? offset : 0);
                List<JsonNode> rows = new BufferedReader(new InputStreamReader(in, UTF_8))
                        .lines()
                        .filter(line -> line.contains(mention))
                        .flatMap(line -> attempt(line).stream())
                        .toList();
                long earlier = rows.stream()
                        .filter(row -> row.has(LogRow.HANDED_OVER_TO))
                        .count();
                return new Logged(earlier, rows.size() > earlier);
            } catch (UncheckedIOException e) {
                throw new IOException(e.getMessage(), e);
            }
        }
    }

    private static Optional<JsonNode> attempt(String line) {
        try {
            return Optional.of(Json.mapper().readTree(line)).filter(row -> !row.has(LogRow.UNDO));
        } catch (IOException torn) {
            return Optional.empty();
        }
    }

    /**
     * Waits only briefly for the lock. Appends are atomic without it, and it only makes the test for an unfinished last
     * line reliable.
     */
    private static void lockBriefly(FileChannel channel) {
        long deadline = System.nanoTime() + LOCK_PATIENCE.toNanos();
        try {
            // The locked byte is far past the end, because Windows lets no other handle read a locked byte, not even
            // one of ours.
            while (channel.tryLock(Long.MAX_VALUE - 1, 1, false) == null && System.nanoTime() < deadline) {
                LockSupport.parkNanos(1_000_000);
            }
        } catch (IOException e) {
            // Some network file systems have no locks.
        }
    }

    private static boolean endsMidLine(RandomAccessFile log) throws IOException {
        long length = log.length();
        if (length == 0) {
            return false;
        }
        log.seek(length - 1);
        return log.read() != '\n';
    }
}
