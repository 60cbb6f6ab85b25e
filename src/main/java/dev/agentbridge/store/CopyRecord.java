package dev.agentbridge.store;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * The format of {@code copy.json}: what one private copy is of, and who works in it.
 *
 * @param fileBytes the disk that its files took when it was last filled
 * @param snapshotBytes the disk that its first snapshot took
 * @param fingerprint of the workspace when the copy was last filled
 * @param jobId the job whose work it holds, until that has been stored for the last time
 * @param watchdog the pid of the process that ends what runs in the copy if its server dies, until it is given back
 * @param historyBytes the disk that the user's git history takes in it; absent where an earlier release linked that
 */
@RecordBuilder
@RecordFiles.SnakeCase
public record CopyRecord(
        Integer format,
        URI origin,
        Long fileBytes,
        Long snapshotBytes,
        Long fingerprint,
        @Nullable String jobId,
        @Nullable Long watchdog,
        @Nullable Long historyBytes)
        implements CopyRecordBuilder.With {
    /** The disk that the files and the history take together. */
    public long copiedBytes() {
        return fileBytes + (historyBytes == null ? 0 : historyBytes);
    }
}
