package dev.agentbridge.workspace.tree;

import java.io.IOException;
import java.nio.file.Path;

/**
 * The limits on the size of a snapshot.
 *
 * @param fileBytes the largest file that is stored when it is first seen
 * @param grownFileBytes the size up to which a file that is already in the snapshot may grow and still be stored
 * @param paths the most paths in one snapshot
 * @param newBytes the most content that one scan may have to read and store
 */
public record SnapshotLimits(long fileBytes, long grownFileBytes, int paths, long newBytes) {
    public static final SnapshotLimits STANDARD = new SnapshotLimits(10L << 20, 1L << 30, 250_000, 2L << 30);

    /**
     * The most ignored files that are stored. The smallest are taken first, so that a build's output can't crowd out a
     * {@code .env}.
     */
    static final int IGNORED_FILES = 1000;

    public static final long IGNORED_FILE_BYTES = 1 << 20;
    static final long IGNORED_BYTES = 16 << 20;

    /** A workspace is past one of the limits. */
    public static final class Exceeded extends IOException {
        Exceeded(Path root, String amount) {
            super(root + " holds more than " + amount + " that git doesn't ignore");
        }
    }
}
