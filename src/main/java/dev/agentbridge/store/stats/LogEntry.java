package dev.agentbridge.store.stats;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.RunMeasures.CapRise;
import dev.agentbridge.model.RunMeasures.CappedPeriod;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One row of the log, as it is read back. For a row with only the ten basic fields, the agent and the status are
 * derived from those.
 *
 * @param agent the agent with its account, if that has a name; null for a row that gave no agent any work, such as a model listing or an undo
 * @param changedFiles true if it was a write that left changes behind
 * @param failedCheck true if its job ended with a failed check; false for an attempt that was retried
 * @param reportedModel the CLI's own name for the model
 * @param undone the write that this row undid or redid
 * @param jobId null for a row with only the basic fields
 * @param followed true if another attempt of the same job came after this one
 * @param worked true if the agent did some work, and wasn't just turned away or stopped before it began
 * @param othersCapped null if the row doesn't say whether other plans were capped
 */
record LogEntry(
        Instant time,
        String tool,
        @Nullable String agent,
        @Nullable String model,
        @Nullable String reportedModel,
        String status,
        long durationMs,
        long inputTokens,
        long outputTokens,
        double costUsd,
        boolean changedFiles,
        boolean failedCheck,
        Map<String, Double> caps,
        @Nullable Undone undone,
        @Nullable String jobId,
        boolean followed,
        boolean worked,
        List<CapRise> rises,
        @Nullable List<CappedPeriod> othersCapped) {

    private static final int LAST_YEAR = 9999;

    /**
     * Reads any ISO 8601 time with an offset, including the form that {@code date +%z} prints. A time without an offset
     * is rejected, because its zone is unknown.
     */
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .appendPattern("[XXX][X]")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private static final ObjectReader JSON =
            Json.mapper().reader().forType(JsonNode.class).with(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY);

    /**
     * A write whose changes have left the workspace, or have reached it.
     *
     * @param count 1 if they are no longer or not yet there, and -1 if they now are, as after a redo or an apply
     * @param byUndo true if an undo or a redo moved them, and false if they are held or have just landed
     */
    record Undone(Instant time, String agent, @Nullable String model, String status, int count, boolean byUndo) {}

    /**
     * Returns empty if a field is missing or has the wrong type, because a guess could make the statistics wrong
     * without any warning.
     */
    static Optional<LogEntry> of(String line) {
        try {
            return Optional.of(read(JSON.readTree(line)));
        } catch (JsonProcessingException | IllegalArgumentException | DateTimeException damaged) {
            return Optional.empty();
        }
    }

    /** True if no agent was started for the call. */
    boolean wasRefused() {
        return status.equals(Status.REFUSED.wireName()) || status.equals(Status.NOT_INSTALLED.wireName());
    }

    private static LogEntry read(JsonNode row) {
        String tool = required(text(row, "tool"));
        String status = status(row);
        boolean undo = row.has("undo");
        Double filesChanged = number(row, "files_changed");
        boolean changed =
                filesChanged != null ? filesChanged > 0 : status.equals("ok") || status.equals("verify_failed");
        String model = text(row, "model");
        String reported = text(row, "reported_model");
        int undone = row.path("undone_jobs").asInt("undone".equals(text(row, "undo")) ? 1 : 0);
        return new LogEntry(
                time(row, "timestamp"),
                tool,
                undo || tool.startsWith("list_") ? null : agent(row, tool),
                model != null ? model : reported,
                reported,
                status,
                required(number(row, "duration_ms")).longValue(),
                (long) amount(row, "input_tokens"),
                (long) amount(row, "output_tokens"),
                amount(row, "cost_usd"),
                changed && "write".equalsIgnoreCase(text(row, "mode")) && !row.has("handed_over_to"),
                status.equals("verify_failed") && !row.has("handed_over_to"),
                caps(row.path("caps")),
                undone != 0
                        ? new Undone(
                                time(row, "job_timestamp"),
                                withAccount(required(text(row, "agent")), row),
                                text(row, "job_model"),
                                required(text(row, "job_status")),
                                Integer.signum(undone),
                                undo && !Set.of("apply", "discard").contains(tool))
                        : null,
                text(row, "job_id"),
                row.has("handed_over_to"),
                worked(row, status),
                rises(row.path("cap_use")),
                row.has("others_capped") ? periods(row.get("others_capped")) : null);
    }

    /** A row of an earlier release, or of a job whose server was killed, doesn't say this outright. */
    private static boolean worked(JsonNode row, String status) {
        return row.path("worked").asBoolean()
                || amount(row, "output_tokens") > 0
                || switch (status) {
                    case "ok", "verify_failed", "conflict", "timed_out" -> true;
                    case "cancelled", "interrupted", "steered" -> text(row, "session_id") != null;
                    default -> false;
                };
    }

    private static List<CapRise> rises(JsonNode byWindow) {
        List<CapRise> rises = new ArrayList<>();
        for (Map.Entry<String, JsonNode> cap : byWindow.properties()) {
            double from = required(number(cap.getValue(), "from"));
            double to = required(number(cap.getValue(), "to"));
            if (to < from || to > 1) {
                throw new IllegalArgumentException("a share falls, or is more than the whole");
            }
            rises.add(new CapRise(cap.getKey(), from, to, time(cap.getValue(), "resets_at")));
        }
        return rises;
    }

    private static List<CappedPeriod> periods(JsonNode list) {
        if (!list.isArray()) {
            throw new IllegalArgumentException("others_capped is not a list");
        }
        List<CappedPeriod> periods = new ArrayList<>();
        for (JsonNode period : list) {
            periods.add(new CappedPeriod(required(text(period, "plan")), time(period, "from"), time(period, "until")));
        }
        return periods;
    }

    private static @Nullable String agent(JsonNode row, String tool) {
        String agent = text(row, "agent");
        if (agent != null) {
            return withAccount(agent, row);
        }
        return tool.startsWith("ask_") && !tool.equals("ask_" + Target.AUTO) ? tool.substring("ask_".length()) : null;
    }

    private static String withAccount(String agent, JsonNode row) {
        return new Target(agent, text(row, "account"), null).plan();
    }

    private static String status(JsonNode row) {
        String status = "steer".equals(text(row, "followed_by")) ? "steered" : text(row, "status");
        if (status != null) {
            return status.toLowerCase(Locale.ROOT);
        }
        if (row.path("timed_out").asBoolean()) {
            return Status.TIMED_OUT.wireName();
        }
        Long exitCode = Json.wholeNumber(row, "exit_code");
        if (exitCode == null) {
            return "unknown";
        }
        return (exitCode == 0 ? Status.OK : Status.FAILED).wireName();
    }

    private static Map<String, Double> caps(JsonNode caps) {
        Map<String, Double> shares = new TreeMap<>();
        caps.fieldNames().forEachRemaining(window -> shares.put(window, required(number(caps, window))));
        return shares;
    }

    private static Instant time(JsonNode row, String field) {
        OffsetDateTime time = OffsetDateTime.parse(required(text(row, field)).replace(' ', 'T'), TIME);
        if (time.getYear() < 0 || time.getYear() > LAST_YEAR) {
            throw new DateTimeException("No call was made in the year " + time.getYear());
        }
        return time.toInstant();
    }

    private static double amount(JsonNode row, String field) {
        return Objects.requireNonNullElse(number(row, field), 0.0);
    }

    private static @Nullable Double number(JsonNode row, String field) {
        if (!row.hasNonNull(field)) {
            return null;
        }
        JsonNode value = row.get(field);
        double number = value.isNumber() ? value.asDouble() : Double.parseDouble(value.asText());
        if (number < 0 || !Double.isFinite(number)) {
            throw new IllegalArgumentException(field);
        }
        return number;
    }

    private static @Nullable String text(JsonNode row, String field) {
        String text = row.hasNonNull(field) ? required(Json.text(row, field)).strip() : "";
        return text.isEmpty() ? null : text;
    }

    private static <T> T required(@Nullable T value) {
        if (value == null) {
            throw new IllegalArgumentException("a field is missing or has the wrong type");
        }
        return value;
    }
}
