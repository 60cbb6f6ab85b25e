package dev.agentbridge.store;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * The format of {@code copy.json}, which says what workspace a private copy belongs to and which job works in it.
 *
 * @param fileBytes the disk space that its files took when it was last filled or read
 * @param snapshotBytes the disk space that its snapshots took then
 * @param fingerprint the workspace's fingerprint when the copy was last filled
 * @param jobId the job whose work the copy holds; null once that work has been stored for the last time
 * @param watchdog the pid of the process that ends the programs in the copy if their server dies; null once the copy is
 *     released
 * @param historyBytes the disk space that the copy's git repositories took then; null if an earlier release made the
 *     copy, since that used hard links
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
    /** The disk space that the files and the history take together. */
    public long copiedBytes() {
        return fileBytes + (historyBytes == null ? 0 : historyBytes);
    }
}
