package dev.agentbridge.store.stats;

import dev.agentbridge.model.Status;
import java.util.Map;
import java.util.TreeMap;

/** The sums for one group of rows. */
public final class Totals {
    private final Map<String, Long> outcomes = new TreeMap<>();
    private long calls;
    private long durationMs;
    private long inputTokens;
    private long outputTokens;
    private double costUsd;
    private long passingWrites;
    private long undonePassingWrites;
    private long undone;
    private long failedCheck;

    void add(LogEntry entry) {
        calls++;
        durationMs += entry.durationMs();
        inputTokens += entry.inputTokens();
        outputTokens += entry.outputTokens();
        costUsd += entry.costUsd();
        outcomes.merge(
                outcomes.size() < 50 || outcomes.containsKey(entry.status()) ? entry.status() : Stats.OTHER,
                1L,
                Long::sum);
        if (failedItsCheck(entry.status())) {
            failedCheck++;
        } else if (entry.changedFiles()) {
            passingWrites++;
        }
    }

    void add(LogEntry.Undone write) {
        undone++;
        undonePassingWrites += failedItsCheck(write.status()) ? 0 : 1;
    }

    public long calls() {
        return calls;
    }

    public long durationMs() {
        return durationMs;
    }

    public long inputTokens() {
        return inputTokens;
    }

    public long outputTokens() {
        return outputTokens;
    }

    public double costUsd() {
        return Math.round(costUsd * 1e6) / 1e6;
    }

    /** Calls by status. */
    public Map<String, Long> outcomes() {
        return outcomes;
    }

    /** Writes that changed files, didn't fail their check and weren't undone. */
    public long kept() {
        return Math.max(0, passingWrites - undonePassingWrites);
    }

    public long undone() {
        return undone;
    }

    public long failedCheck() {
        return failedCheck;
    }

    private static boolean failedItsCheck(String status) {
        return status.equals(Status.VERIFY_FAILED.wireName());
    }
}
