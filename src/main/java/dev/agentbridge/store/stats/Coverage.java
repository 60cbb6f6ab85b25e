package dev.agentbridge.store.stats;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The total length of some ranges of numbers, in which a part that several of them cover counts once. */
final class Coverage {
    /**
     * Beyond this many separate ranges, the lowest are forgotten and only their length is kept. The log is written as jobs
     * end, so a later row doesn't reach back that far.
     */
    private static final int MAX_RANGES = 1000;

    /** Each range's end, by its start. No two of them touch. */
    private final NavigableMap<Long, Long> ranges = new TreeMap<>();

    private long length;

    /** Returns by how much the total grew. */
    long add(long from, long to) {
        if (to <= from) {
            return 0;
        }
        long before = length;
        long start = from;
        long end = to;
        Map.Entry<Long, Long> touching = ranges.floorEntry(end);
        while (touching != null && touching.getValue() >= start) {
            start = Math.min(start, touching.getKey());
            end = Math.max(end, touching.getValue());
            length -= touching.getValue() - touching.getKey();
            ranges.remove(touching.getKey());
            touching = ranges.floorEntry(end);
        }
        ranges.put(start, end);
        length += end - start;
        if (ranges.size() > MAX_RANGES) {
            ranges.pollFirstEntry();
        }
        return length - before;
    }

    long length() {
        return length;
    }
}
