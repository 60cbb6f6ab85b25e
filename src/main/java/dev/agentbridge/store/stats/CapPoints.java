package dev.agentbridge.store.stats;

import dev.agentbridge.model.RunMeasures.CapRise;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The percentage points of one cap that a plan's jobs used, over all of that cap's windows. Jobs that run side by side
 * each see the other's use. If one saw 10% become 16% and the other 12% become 20%, they used 10 points together.
 */
public final class CapPoints {
    private static final double STEPS_IN_A_CAP = 10_000;

    /** Several logins that the user hasn't named count as one plan, and each has windows of its own. */
    private static final int MAX_OPEN_WINDOWS = 16;

    private record Window(Instant resetsAt, Coverage used) {}

    private final Deque<Window> latest = new ArrayDeque<>();
    private long steps;
    private long measuredJobs;

    void add(CapRise rise, boolean isJobsFirst) {
        steps += windowOf(rise.resetsAt())
                .used()
                .add(Math.round(rise.from() * STEPS_IN_A_CAP), Math.round(rise.to() * STEPS_IN_A_CAP));
        measuredJobs += isJobsFirst ? 1 : 0;
    }

    /** A whole window is 100 points, so a longer period can have more. */
    public double points() {
        return steps * 100 / STEPS_IN_A_CAP;
    }

    public long measuredJobs() {
        return measuredJobs;
    }

    private Window windowOf(Instant resetsAt) {
        for (Window window : latest) {
            if (CapRise.isSameReset(window.resetsAt(), resetsAt)) {
                return window;
            }
        }
        if (latest.size() == MAX_OPEN_WINDOWS) {
            latest.removeLast();
        }
        latest.addFirst(new Window(resetsAt, new Coverage()));
        return latest.getFirst();
    }
}
