package dev.agentbridge.store;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.json.JsonTrees;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.RunMeasures;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.Usage;
import dev.agentbridge.model.WorkspaceReport;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One line of the log. The first ten fields and their order are fixed; later releases may only add fields after them.
 * A row never holds the text of a task or an answer.
 */
public final class LogRow {
    static final String JOB_ID = "job_id";
    static final String HANDED_OVER_TO = "handed_over_to";
    static final String UNDO = "undo";

    private static final DateTimeFormatter TIMESTAMP = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final ObjectNode fields = Json.object();

    private LogRow(Instant began, String tool, Duration duration, Status status) {
        fields.put("timestamp", TIMESTAMP.format(began)).put("tool", tool);
        List.of("mode", "model", "cwd", "task_chars", "output_chars").forEach(fields::putNull);
        fields.put("duration_ms", duration.toMillis())
                .putNull("exit_code")
                .put("timed_out", status == Status.TIMED_OUT);
        fields.put("status", status.wireName());
        List.of("agent", JOB_ID, "session_id").forEach(fields::putNull);
    }

    public static LogRow of(String tool, int taskChars, Outcome outcome) {
        Ending ending = outcome.ending();
        Path directory = outcome.directory();
        LogRow row = new LogRow(outcome.createdAt(), tool, outcome.duration(), outcome.status());
        row.fields
                .put("mode", outcome.access().mode())
                .put("model", outcome.model())
                .put("cwd", directory == null ? null : directory.toString())
                .put("task_chars", taskChars)
                .put("output_chars", ending.answer().length())
                .put("exit_code", ending.exitCode())
                .put("agent", outcome.agent().isEmpty() ? null : outcome.agent())
                .put(JOB_ID, outcome.jobId())
                .put("session_id", ending.sessionId());
        row.addAccount(outcome);
        row.addWhatIsKnown(outcome);
        return row;
    }

    public static LogRow ofListing(String tool, String agent, Instant began, Duration duration, Status status) {
        LogRow row = new LogRow(began, tool, duration, status);
        row.fields.put("agent", agent);
        return row;
    }

    /**
     * The row of an undo, a redo, an apply or a discard.
     *
     * @param job null if no job has the requested id
     * @param undoneCountChange 1 when the job now counts as undone, -1 when it no longer does, and otherwise 0
     */
    public static LogRow ofReport(
            @Nullable Outcome job, Instant began, Duration duration, WorkspaceReport report, int undoneCountChange) {
        LogRow row = new LogRow(began, report.operation().verb(), duration, report.status());
        row.fields.put(UNDO, report.result().name().toLowerCase(Locale.ROOT));
        if (job != null) {
            Path directory = job.directory();
            row.fields
                    .put("cwd", directory == null ? null : directory.toString())
                    .put("agent", job.agent())
                    .put(JOB_ID, job.jobId());
            row.addAccount(job);
            row.addUndoneJob(job, undoneCountChange);
        }
        return row;
    }

    /**
     * Adds whether the job has landed, for the last row of an isolated job. One that has not is counted in
     * {@code undone_jobs} until an apply, and the statistics tell it from an undo by the row's tool.
     */
    public LogRow withLanding(Outcome job) {
        if (job.subject().isolation().usesCopy()) {
            fields.put("landed", job.changes() != null && job.standing().hasLanded());
        }
        return countingIfHeld(job);
    }

    /** Counts the job among those that have not landed, if it holds a result. A killed one does, though none is recorded. */
    public LogRow countingIfHeld(Outcome job) {
        if (job.standing().canApply()) {
            addUndoneJob(job, 1);
        }
        return this;
    }

    private void addAccount(Outcome job) {
        Optional.ofNullable(job.target().account()).ifPresent(name -> fields.put("account", name));
    }

    private void addUndoneJob(Outcome job, int undoneCountChange) {
        // These fields let the statistics count the undo against its job without remembering every job.
        fields.put("job_timestamp", TIMESTAMP.format(job.createdAt()))
                .put("job_status", job.status().wireName())
                .put(
                        "job_model",
                        job.model() != null ? job.model() : job.ending().model())
                .put("undone_jobs", undoneCountChange);
    }

    public LogRow queuedFor(Duration wait) {
        fields.put("queue_ms", wait.toMillis());
        return this;
    }

    /** Marks an attempt that was not the job's last. */
    public LogRow followedBy(Target next, Outcome.NextAttemptReason reason) {
        fields.put(HANDED_OVER_TO, next.toString())
                .put("followed_by", reason.name().toLowerCase(Locale.ROOT));
        return this;
    }

    public void add(RunMeasures measures) {
        fields.put("worked", measures.worked());
        for (RunMeasures.CapRise rise : measures.rises()) {
            fields.withObjectProperty("cap_use")
                    .putObject(rise.window())
                    .put("from", rise.from())
                    .put("to", rise.to())
                    .put("resets_at", TIMESTAMP.format(rise.resetsAt()));
        }
        // The list is written even when it is empty, which tells "none was capped" from "nobody looked".
        ArrayNode capped = fields.putArray("others_capped");
        for (RunMeasures.CappedPeriod period : measures.othersCapped()) {
            capped.addObject()
                    .put("plan", period.plan())
                    .put("from", TIMESTAMP.format(period.from()))
                    .put("until", TIMESTAMP.format(period.until()));
        }
    }

    String toJson() {
        return JsonTrees.text(fields);
    }

    private void addWhatIsKnown(Outcome outcome) {
        Usage usage = outcome.ending().usage();
        ObjectNode more = Json.object()
                .put("reported_model", outcome.ending().model())
                .put("input_tokens", usage.inputTokens())
                .put("output_tokens", usage.outputTokens())
                .put("cache_read_tokens", usage.cacheReadTokens())
                .put("cache_write_tokens", usage.cacheWriteTokens())
                .put("cost_usd", usage.costUsd())
                .put("files_changed", outcome.changedFiles().orElse(null));
        Outcome.Verification verification = outcome.verification();
        if (verification != null) {
            more.put("verify_exit_code", verification.exitCode());
        }
        outcome.ending().caps().forEach(cap -> more.withObjectProperty("caps").put(cap.window(), cap.share()));
        more.properties().stream()
                .filter(field -> !field.getValue().isNull())
                .forEach(field -> fields.set(field.getKey(), field.getValue()));
    }
}
