package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.host.HostTurn.Mode;
import dev.agentbridge.config.Environment;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.PaidUsage;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.Usage;
import dev.agentbridge.text.LineReader;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Works out a run's tokens, model and caps, and stops a run that has begun to spend credits. Codex's output gives only
 * the session's running totals of tokens. The rest comes from the session's file, which Codex writes during the run.
 */
final class SessionMeter implements LineReader.Handler {
    private record Tokens(long input, long cached, long cacheWrites, long output) {
        static @Nullable Tokens of(JsonView usage) {
            return usage.isObject()
                    ? new Tokens(
                            count(usage, "input_tokens"),
                            count(usage, "cached_input_tokens"),
                            count(usage, "cache_write_input_tokens"),
                            count(usage, "output_tokens"))
                    : null;
        }

        private static long count(JsonView usage, String field) {
            return Objects.requireNonNullElse(usage.get(field).wholeNumber(), 0L);
        }
    }

    private static final Tokens NONE = new Tokens(0, 0, 0, 0);

    private static final Duration WATCH_INTERVAL = Duration.ofMillis(100);

    private final AgentRun run;
    private final Rollouts rollouts;
    private final PlanMeter plan;

    /**
     * The session's totals before this run. Null if a resumed session's file can't be read, in which case the run's own
     * share is unknown.
     */
    private final @Nullable Tokens before;

    private @Nullable Tokens total;
    private @Nullable Tokens printed;
    private @Nullable String model;
    private @Nullable Long contextUsed;
    private @Nullable Long contextSize;
    private String errorCode = "";
    private boolean requestFollows;
    private boolean askedAtEnd;
    private @Nullable Path file;
    private long bytesRead;

    /** False while the rows of earlier runs are read, whose caps and errors are out of date. */
    private boolean inThisRun;

    /** The meter must be created before the run starts, because it reads the session's earlier totals. */
    SessionMeter(AgentRun run, CodexCredentials credentials) {
        this.run = run;
        Environment environment = credentials.cli().environment();
        this.rollouts = new Rollouts(environment);
        this.plan = new PlanMeter(() -> CodexCaps.ask(credentials), environment.steadyClock());
        String resumed = run.brief().sessionId();
        before = resumed == null
                ? NONE
                : read(resumed) || readCompressed(resumed) ? Objects.requireNonNullElse(total, NONE) : null;
        inThisRun = true;
    }

    /** Follows the session's file until the run ends. */
    void watch(String session) {
        run.watch(WATCH_INTERVAL, () -> stopIfPaying(session));
    }

    private void stopIfPaying(String session) {
        // Finding out who pays can take a second, in which the model may have given its answer.
        if (requestFollows(session) && plan.isOnCredits() && requestFollows(session)) {
            noteBilling();
            run.stopUnlessAllowedToPay();
        }
    }

    private synchronized boolean requestFollows(String session) {
        return read(session) && requestFollows;
    }

    private void noteBilling() {
        PaidUsage billed = plan.billed();
        if (billed != null) {
            run.billed(billed);
        }
    }

    /** Returns the model that the session used last. */
    @Nullable
    synchronized String model() {
        return model;
    }

    synchronized void completed(JsonView usage) {
        printed = Tokens.of(usage);
    }

    /**
     * Returns the limit that a failed run met, if it met one. The session's file and the caps often tell more than the
     * message does. Call this after {@link #report}.
     */
    synchronized Optional<CodexLimit> limit(String message, Environment environment) {
        Optional<CodexLimit> limit =
                CodexLimit.ofCode(errorCode, message, environment).or(() -> CodexLimit.in(message, environment));
        if (limit.isEmpty()) {
            return limit;
        }
        // Codex is asked only if there is something to learn, because another agent may be waiting to take over.
        if (!askedAtEnd
                && (!run.brief().options().persistSession()
                        || limit.get().seenIn(plan.reading()).resetsAt() == null)) {
            plan.ask();
            run.transcript().ending().caps(plan.reading().plan());
        }
        return limit.map(found -> found.seenIn(plan.reading()));
    }

    /**
     * Adds the model, caps and tokens to the run's ending. A failed or stopped run prints no totals, so its tokens come
     * from the session's file.
     *
     * @param turnEnded false if the run was stopped, in which case nobody wants to wait for a last reading of the caps
     */
    synchronized void report(@Nullable String session, boolean turnEnded) {
        if (session != null && read(session)) {
            askedAtEnd = turnEnded && plan.planIsHidden();
            if (askedAtEnd) {
                plan.ask();
            }
            run.transcript().ending().model(model).caps(plan.reading().plan());
        }
        noteBilling();
        Tokens after = printed != null ? printed : total;
        if (before != null && after != null && after.input() >= before.input()) {
            long cached = after.cached() - before.cached();
            long cacheWrites = after.cacheWrites() - before.cacheWrites();
            // Codex counts the cache's reads and writes among the input, and the other vendors don't.
            run.transcript()
                    .ending()
                    .usage(new Usage(
                            Math.max(0, after.input() - before.input() - cached - cacheWrites),
                            after.output() - before.output(),
                            cached,
                            cacheWrites,
                            null,
                            contextUsed,
                            contextSize));
        }
    }

    @Override
    public void line(byte[] bytes, int offset, int length) {
        JsonView row = JsonView.of(bytes, offset, length);
        JsonView payload = row.get("payload");
        if (row.get("type").is("turn_context")) {
            model = Target.modelId(payload.get("model").word()).orElse(model);
            stopIfAllowedToWrite(payload);
        } else if (row.get("type").is("response_item")) {
            // Another request to the model always follows a tool call. After the model's own message there may be none,
            // because that message may be the answer.
            requestFollows =
                    !payload.get("type").is("message") || !payload.get("role").is("assistant");
        } else if (payload.get("type").is("token_count")) {
            counted(payload);
        } else if (payload.get("type").is("task_complete") && inThisRun) {
            errorCode = payload.get("error").get("codex_error_info").word();
        }
    }

    /**
     * An administrator's requirements can replace a read's sandbox. {@link AllowedProfiles} prevents that, unless they
     * change just after it has asked, so the session's file is watched too.
     */
    private void stopIfAllowedToWrite(JsonView turn) {
        if (inThisRun && before != null && !run.brief().access().mayWrite() && CodexMode.of(turn) != Mode.READ_ONLY) {
            run.abort("Codex was stopped, because it let a read-only job write. An administrator's requirements can"
                    + " cause that. Ask another agent.");
        }
    }

    /** Codex writes this row after a refused request too. The totals then stay as they were. */
    private void counted(JsonView payload) {
        Tokens earlier = total;
        JsonView info = payload.get("info");
        if (info.isObject()) {
            total = Tokens.of(info.get("total_token_usage"));
            contextUsed = info.get("last_token_usage").get("total_tokens").wholeNumber();
            contextSize = info.get("model_context_window").wholeNumber();
        }
        if (inThisRun) {
            plan.recorded(CapsReading.inRollout(payload.get("rate_limits")), !Objects.equals(earlier, total), model);
        }
    }

    @Override
    public void tooLong(String head) {}

    /** Reads the rows that were added since the last call. Returns false if the session's file can't be read. */
    private boolean read(String session) {
        try {
            file = file != null ? file : rollouts.latest(session).orElse(null);
            if (file == null) {
                return false;
            }
            try (RandomAccessFile rows = new RandomAccessFile(file.toFile(), "r")) {
                long end = endOfLastRow(rows);
                if (end > bytesRead) {
                    rows.seek(bytesRead);
                    LineReader.read(
                            BoundedInputStream.builder()
                                    .setInputStream(Channels.newInputStream(rows.getChannel()))
                                    .setMaxCount(end - bytesRead)
                                    .get(),
                            Rollouts.MOST_LINE_BYTES,
                            this);
                    bytesRead = end;
                }
            }
            return true;
        } catch (IOException e) {
            LoggerFactory.getLogger(SessionMeter.class).debug("Could not read the session {}", session, e);
            return false;
        }
    }

    /** Codex unpacks a compressed file when it resumes the session, and then adds to what was in it. */
    private boolean readCompressed(String session) {
        try {
            Optional<Path> packed = rollouts.of(session).max(Rollouts.BY_AGE);
            if (packed.isPresent()) {
                try (BoundedInputStream rows = BoundedInputStream.builder()
                        .setInputStream(Rollouts.open(packed.get()))
                        .get()) {
                    LineReader.read(rows, Rollouts.MOST_LINE_BYTES, this);
                    bytesRead = rows.getCount();
                }
            }
            return packed.isPresent();
        } catch (IOException e) {
            LoggerFactory.getLogger(SessionMeter.class).debug("Could not read the compressed session {}", session, e);
            return false;
        }
    }

    /**
     * Returns the offset just after the last complete row. Codex may be in the middle of writing a row, which is left
     * for the next call.
     */
    private long endOfLastRow(RandomAccessFile rows) throws IOException {
        long end = rows.length();
        for (; end > bytesRead; end--) {
            rows.seek(end - 1);
            if (rows.read() == '\n') {
                break;
            }
        }
        return end;
    }
}
