package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * Remembers which files of a copy matched their sources when it was last filled, so that the next fill can skip them.
 * A copied file's stamp includes its change time, which no program can set back, so any write to it shows.
 */
final class FillStamps {
    private final Path file;

    /** One number for each pair of a source and its copy, sorted. */
    private final long[] last;

    private final LongStream.Builder next = LongStream.builder();

    FillStamps(Path file) throws IOException {
        this.file = file;
        LongBuffer stored = ByteBuffer.wrap(Files.exists(file) ? Files.readAllBytes(file) : new byte[0])
                .asLongBuffer();
        last = new long[stored.remaining()];
        stored.get(last);
    }

    /** True if neither the source nor its copy has changed since the last fill. */
    boolean matched(long sourceStamp, Stat copy) {
        return Arrays.binarySearch(last, Stat.mix(sourceStamp, copy.stamp())) >= 0;
    }

    synchronized void add(long sourceStamp, Stat copy) {
        next.add(Stat.mix(sourceStamp, copy.stamp()));
    }

    /** Replaces the last fill's stamps with those that were added. Call it once. */
    synchronized void save() throws IOException {
        long[] stamps = next.build().sorted().toArray();
        ByteBuffer bytes = ByteBuffer.allocate(stamps.length * Long.BYTES);
        bytes.asLongBuffer().put(stamps);
        PrivateFiles.replace(file, bytes.array());
    }
}
