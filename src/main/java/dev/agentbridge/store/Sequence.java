package dev.agentbridge.store;

import dev.agentbridge.disk.PrivateFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/**
 * Gives times that never go back, for putting jobs and undos in order. Each is the time of day, or just after the last
 * one that any server gave if the clock has been set back since.
 */
public final class Sequence {
    /** A later time would not fit a job id, so a file that holds one is damaged. */
    private static final long LATEST_MILLIS = Long.parseLong("z00000000", 36);

    private final Path file;

    public Sequence(Path stateDirectory) {
        this.file = stateDirectory.resolve("locks/sequence");
    }

    /** Returns {@code now} if the last time can't be read or stored, since no job should fail for that. */
    public Instant next(Instant now) {
        try {
            return advance(file, now);
        } catch (IOException e) {
            return now;
        }
    }

    /** The file is overwritten in place, because replacing it would make some file systems flush it on every call. */
    private static synchronized Instant advance(Path file, Instant now) throws IOException {
        if (!Files.exists(file)) {
            PrivateFiles.replace(file, new byte[Long.BYTES]);
        }
        try (RandomAccessFile stored = new RandomAccessFile(file.toFile(), "rw")) {
            ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES);
            long last = stored.read(bytes.array()) == Long.BYTES ? bytes.getLong(0) : 0;
            long next = Math.max(now.toEpochMilli(), last < LATEST_MILLIS ? last + 1 : 0);
            stored.seek(0);
            stored.write(bytes.putLong(0, next).array());
            return Instant.ofEpochMilli(next);
        }
    }
}
