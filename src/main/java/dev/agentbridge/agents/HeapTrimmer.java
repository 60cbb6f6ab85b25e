package dev.agentbridge.agents;

/**
 * Keeps the server small while a flood of output passes. Started without flags on a large machine, the JVM fills
 * hundreds of megabytes with garbage before it collects any, and then keeps them.
 */
final class HeapTrimmer {
    private static final long CHECK_EVERY_BYTES = 1 << 20;
    private static final long GARBAGE_BYTES = 24 << 20;

    private long unchecked;
    private long usedAfterTrim;

    /** Counts output, and now and then collects garbage. An ordinary run prints too little to reach the first check. */
    void passed(int bytes) {
        unchecked += bytes;
        if (unchecked < CHECK_EVERY_BYTES) {
            return;
        }
        unchecked = 0;
        // Waiting for the heap to double bounds the cost when much of it is live.
        if (used() - usedAfterTrim > Math.max(GARBAGE_BYTES, usedAfterTrim)) {
            System.gc();
            usedAfterTrim = used();
        }
    }

    private static long used() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
