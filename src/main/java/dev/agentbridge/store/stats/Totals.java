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
    private long writes;
    private long passingWrites;
    private long undonePassingWrites;
    private long undone;
    private long notLanded;
    private long failedCheck;

    void add(LogEntry entry) {
        calls++;
        durationMs += entry.durationMs();
        inputTokens += entry.inputTokens();
        outputTokens += entry.outputTokens();
        costUsd += entry.costUsd();
        count(entry.status(), 1);
        writes += entry.changedFiles() ? 1 : 0;
        if (entry.failedCheck()) {
            failedCheck++;
        } else if (entry.changedFiles() && isFinished(entry.status())) {
            passingWrites++;
        }
    }

    void add(LogEntry.Undone write) {
        if (write.byUndo()) {
            undone += write.count();
        } else {
            notLanded += write.count();
        }
        undonePassingWrites += isFinished(write.status()) ? write.count() : 0;
    }

    void add(Totals other) {
        calls += other.calls;
        durationMs += other.durationMs;
        inputTokens += other.inputTokens;
        outputTokens += other.outputTokens;
        costUsd += other.costUsd;
        writes += other.writes;
        passingWrites += other.passingWrites;
        undonePassingWrites += other.undonePassingWrites;
        undone += other.undone;
        notLanded += other.notLanded;
        failedCheck += other.failedCheck;
        other.outcomes.forEach(this::count);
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

    /** Writes that changed files, however they ended. */
    public long writes() {
        return writes;
    }

    /** Writes that changed files, were finished, landed and weren't undone. */
    public long kept() {
        return Math.max(0, passingWrites - undonePassingWrites);
    }

    public long undone() {
        return Math.max(0, undone);
    }

    /** Isolated writes whose results are held, or were discarded or left to expire. */
    public long notLanded() {
        return Math.max(0, notLanded);
    }

    public long failedCheck() {
        return failedCheck;
    }

    private void count(String status, long number) {
        outcomes.merge(outcomes.size() < 50 || outcomes.containsKey(status) ? status : Stats.OTHER, number, Long::sum);
    }

    /** The work of a job that ended in a conflict is finished, and is kept if the user lands it later. */
    private static boolean isFinished(String status) {
        return status.equals(Status.OK.wireName()) || status.equals(Status.CONFLICT.wireName());
    }
}
