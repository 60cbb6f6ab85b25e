package dev.agentbridge.store.stats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.LineReader;
import dev.agentbridge.text.Unicode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The log, added up by tool, agent, model and day. The memory that it needs depends on the number of groups, not of
 * rows.
 */
public final class Stats {
    static final String OTHER = "(other)";
    private static final String DEFAULT_MODEL = "(default)";
    private static final int MAX_GROUPS = 200;
    private static final int MAX_UNFINISHED_JOBS = 1000;
    private static final int MAX_LINE_BYTES = 1 << 20;

    private final Instant since;
    private final ZoneId zone;
    private final Map<String, Totals> byTool = new TreeMap<>();
    private final Map<String, AgentStats> byAgent = new TreeMap<>();
    private final NavigableMap<LocalDate, Map<String, Long>> byDay = new TreeMap<>();
    /** For each model name that a CLI reports, the name by which a caller last asked for that model. */
    private final Map<Target, String> askedAs = new HashMap<>();

    /** The jobs whose last row has yet to come, oldest first. */
    private final Map<String, JobTrail> unfinished = new LinkedHashMap<>();

    private long skippedLines;

    /**
     * The figures for one agent. {@code caps} has the latest reading of each window, even one from before the chosen
     * period.
     */
    public record AgentStats(
            Totals totals, Map<String, Totals> byModel, Map<String, CapReading> caps, Takeovers takeovers) {}

    public record CapReading(CapUse cap, Instant time) {
        /**
         * True if the cap has been reset since this reading. A row of the log has no reset time, so its reading expires
         * after the length of the cap's window.
         */
        public boolean hasExpired(Instant now) {
            return Optional.ofNullable(cap.resetsAt())
                    .or(() -> cap.length().map(time::plus))
                    .filter(reset -> !reset.isAfter(now))
                    .isPresent();
        }
    }

    private Stats(Instant since, ZoneId zone) {
        this.since = since;
        this.zone = zone;
    }

    /** Adds up the log's rows from {@code since} on. A log that doesn't exist yet counts as empty. */
    public static Stats read(Path log, Instant since, ZoneId zone) throws IOException {
        Stats stats = new Stats(since, zone);
        try (InputStream text = Unicode.asUtf8(Files.newInputStream(log))) {
            LineReader.read(text, MAX_LINE_BYTES, stats.new Lines());
            stats.askedAs.forEach(stats::mergeModel);
        } catch (NoSuchFileException e) {
            return stats;
        }
        return stats;
    }

    /** Adds a reading of a cap, unless there is already a later one for the same window. */
    public void add(String agent, CapReading reading) {
        agent(agent)
                .caps()
                .merge(
                        reading.cap().window(),
                        reading,
                        (old, next) -> next.time().isBefore(old.time()) ? old : next);
    }

    public long calls() {
        return byTool.values().stream().mapToLong(Totals::calls).sum();
    }

    public long skippedLines() {
        return skippedLines;
    }

    public Map<String, Totals> byTool() {
        return byTool;
    }

    public Map<String, AgentStats> byAgent() {
        return byAgent;
    }

    /** Returns the number of calls to each agent, for each day that had any. Refused calls don't count. */
    public NavigableMap<LocalDate, Map<String, Long>> byDay() {
        return byDay;
    }

    private void add(LogEntry entry) {
        String agent = entry.agent();
        if (agent != null) {
            entry.caps()
                    .forEach((window, share) ->
                            add(agent, new CapReading(new CapUse(window, share, null), entry.time())));
        }
        if (entry.time().isBefore(since)) {
            return;
        }
        totals(byTool, entry.tool()).add(entry);
        if (agent != null) {
            agent(agent).totals().add(entry);
            agent(agent).takeovers().add(agent, entry, trailOf(entry, agent));
        }
        if (agent != null && !entry.wasRefused()) {
            model(agent, entry.model()).add(entry);
            String reported = entry.reportedModel();
            if (reported != null
                    && entry.model() != null
                    && !reported.equals(entry.model())
                    && askedAs.size() < MAX_GROUPS) {
                askedAs.put(new Target(agent, reported), entry.model());
            }
            byDay.computeIfAbsent(LocalDate.ofInstant(entry.time(), zone), day -> new TreeMap<>())
                    .merge(key(byAgent, agent), 1L, Long::sum);
        }
        LogEntry.Undone write = entry.undone();
        if (write != null && !write.time().isBefore(since)) {
            agent(write.agent()).totals().add(write);
            model(write.agent(), write.model()).add(write);
        }
    }

    private JobTrail trailOf(LogEntry attempt, String agent) {
        String id = attempt.jobId();
        JobTrail trail = Objects.requireNonNullElseGet(unfinished.remove(id), () -> new JobTrail(agent));
        if (id != null && attempt.followed()) {
            unfinished.put(id, trail);
            if (unfinished.size() > MAX_UNFINISHED_JOBS) {
                unfinished.remove(unfinished.keySet().iterator().next());
            }
        }
        return trail;
    }

    /**
     * Joins two rows of one model. A call that named no model is logged under the CLI's name for it, which may differ
     * from the name that other calls asked for.
     */
    private void mergeModel(Target reported, String asked) {
        Map<String, Totals> models = agent(reported.agent()).byModel();
        Totals same = models.containsKey(asked) ? models.remove(reported.model()) : null;
        if (same != null) {
            totals(models, asked).add(same);
        }
    }

    private AgentStats agent(String name) {
        return byAgent.computeIfAbsent(
                key(byAgent, name),
                key -> new AgentStats(new Totals(), new TreeMap<>(), new TreeMap<>(), new Takeovers()));
    }

    private Totals model(String agent, @Nullable String model) {
        return totals(agent(agent).byModel(), model == null ? DEFAULT_MODEL : model);
    }

    private static Totals totals(Map<String, Totals> groups, String name) {
        return groups.computeIfAbsent(key(groups, name), key -> new Totals());
    }

    /** A failed call can name any model, so the number of groups is limited, and further names share one group. */
    private static String key(Map<String, ?> groups, String name) {
        return groups.size() < MAX_GROUPS || groups.containsKey(name) ? name : OTHER;
    }

    private final class Lines implements LineReader.Handler {
        @Override
        public void line(byte[] bytes, int offset, int length) {
            new String(bytes, offset, length, UTF_8)
                    .lines()
                    .filter(row -> !row.isBlank())
                    .forEach(row -> LogEntry.of(row).ifPresentOrElse(Stats.this::add, () -> skippedLines++));
        }

        @Override
        public void tooLong(String head) {
            skippedLines++;
        }
    }
}
