package dev.agentbridge.workspace.tree;

import java.io.IOException;
import java.nio.file.Path;

/** How much a snapshot takes on. */
public record SnapshotLimits(long fileBytes, long grownFileBytes, int paths, long newBytes) {
    public static final SnapshotLimits STANDARD = new SnapshotLimits(10L << 20, 1L << 30, 250_000, 2L << 30);

    /** Ignored files are taken smallest first, so that a build's output can't crowd out a {@code .env}. */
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
