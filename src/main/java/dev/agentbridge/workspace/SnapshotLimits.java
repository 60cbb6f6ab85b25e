package dev.agentbridge.workspace;

/** How much a snapshot takes on. */
record SnapshotLimits(long fileBytes, long grownFileBytes, int paths, long newBytes) {
    static final SnapshotLimits STANDARD = new SnapshotLimits(10L << 20, 1L << 30, 250_000, 2L << 30);
}
