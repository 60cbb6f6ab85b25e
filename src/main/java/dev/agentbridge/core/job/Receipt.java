package dev.agentbridge.core.job;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Usage;
import dev.agentbridge.text.Excerpts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The few lines that every door shows about a job. The door adds what to do next, in its own terms. */
public final class Receipt {
    /** An ordinary receipt has no more lines than this, together with its error and its next steps. */
    public static final int MOST_LINES = 20;

    private static final int LINES_OF_A_CHECK_ALONE = 12;

    private Receipt() {}

    /** Returns the short form for a person. It leaves room for {@link Decisions#asCommands} and one more line. */
    public static String of(Outcome outcome) {
        return of(outcome, ReceiptReader.atTerminal());
    }

    /** The same for any reader. */
    public static String of(Outcome outcome, ReceiptReader reader) {
        return of(
                outcome,
                reader,
                (int) Decisions.asCommands(outcome, "").strip().lines().count() + 1);
    }

    /**
     * Returns the short form, for a door that prints {@code linesAdded} lines of its own with it. Its last line says
     * how to see what is left out. It is longer than {@link #MOST_LINES} only if its head and its notes alone need
     * more.
     */
    public static String of(Outcome outcome, ReceiptReader reader, int linesAdded) {
        int error = outcome.ending().error() == null ? 0 : 1;
        return String.join("\n", new ReceiptLayout(outcome, reader).within(MOST_LINES - linesAdded - error));
    }

    /** The long form, with every file, all that is kept of the check's output, and the patch if that is small. */
    public static String whole(Outcome outcome, ReceiptReader reader) {
        return String.join("\n", new ReceiptLayout(outcome, reader).whole());
    }

    /** A job's check alone: its verdict, the lines that matter if it failed, and how to see the rest of those. */
    public static String ofCheck(String jobId, Outcome.Verification check, ReceiptReader reader) {
        CheckLines output = new CheckLines(check);
        String shown = String.join("\n", output.lines(LINES_OF_A_CHECK_ALONE));
        return check.passed() || output.showsAllIn(LINES_OF_A_CHECK_ALONE)
                ? shown
                : shown + "\n" + reader.toWhole(jobId, "the check's output");
    }

    /** The receipt's facts for programs, without those that are unknown. The names are public API. */
    public static Map<String, Object> facts(Outcome outcome) {
        Usage usage = outcome.usage();
        Map<String, Object> facts = new LinkedHashMap<>();
        BiConsumer<String, @Nullable Object> add = (name, value) -> facts.computeIfAbsent(name, any -> value);
        add.accept("status", outcome.status().wireName());
        add.accept("jobId", outcome.jobId());
        add.accept("sessionId", outcome.ending().sessionId());
        add.accept("account", outcome.target().account());
        add.accept("model", outcome.shownModel());
        add.accept("durationMs", outcome.duration().toMillis());
        add.accept("totalCostUsd", usage.costUsd());
        add.accept("inputTokens", usage.inputTokens());
        add.accept("outputTokens", usage.outputTokens());
        add.accept("cacheReadTokens", usage.cacheReadTokens());
        add.accept(
                "landed",
                (outcome.subject().isolation().usesCopy() && outcome.changes() != null)
                        ? outcome.standing().hasLanded()
                        : null);
        Instant reset =
                outcome.status() == Status.USAGE_LIMIT ? outcome.ending().limitResetsAt() : null;
        add.accept("resetsAt", reset == null ? null : Excerpts.time(reset));
        add.accept("timedOut", outcome.status() == Status.TIMED_OUT ? true : null);
        return facts;
    }

    /** What a running job is doing, or waiting for. */
    public static Optional<String> activity(Outcome outcome) {
        return Optional.ofNullable(outcome.activity())
                .map(activity -> activity.queued()
                        ? "queued: " + Excerpts.oneLine(activity.text(), 200)
                        : "now: " + Excerpts.oneLine(activity.text(), 200) + "; silent for "
                                + Excerpts.duration(outcome.duration()
                                        .minus(activity.lastHeard())
                                        .abs()));
    }

    /** The job's state in a few words, for a list of jobs. */
    public static String state(Outcome outcome) {
        List<String> parts = new ArrayList<>(List.of(sinceThen(outcome)
                .orElse(
                        outcome.activity() != null && outcome.activity().queued()
                                ? "queued"
                                : outcome.status().wireName())));
        if (outcome.status() == Status.OK && outcome.changedFiles().equals(Optional.of(0))) {
            parts.add("no changes seen");
        }
        if (outcome.standing().canApply()) {
            parts.add(outcome.standing() == Changes.Standing.HELD ? "held" : "partly landed");
            outcome.hold()
                    .filter(hold -> !hold.cutOff() && outcome.standing() != Changes.Standing.HELD)
                    .ifPresent(hold -> parts.add("the rest held"));
        }
        if (!outcome.ending().endedProcesses().isEmpty()) {
            parts.add("ended " + processes(outcome));
        }
        return String.join(", ", parts);
    }

    /** What came of asking the job to stop. */
    public static String ofCancel(Outcome outcome) {
        return "Job " + outcome.jobId()
                + switch (outcome.status()) {
                    case CANCELLED -> " is cancelled.";
                    case RUNNING -> " was told to stop, and has not stopped yet.";
                    case UNKNOWN ->
                        " was stored by a later release, and may still be waiting or running. Update agent-bridge to cancel it.";
                    default -> " had already ended, so there was nothing to cancel.";
                };
    }

    public static String diffCommand(Outcome outcome) {
        return "agent-bridge jobs " + outcome.jobId() + " --diff";
    }

    public static String undoCommand(Outcome outcome) {
        return "agent-bridge undo " + outcome.jobId();
    }

    static Optional<String> sinceThen(Outcome outcome) {
        return switch (outcome.standing()) {
            case HELD, PARTLY_LANDED -> Optional.empty();
            case MADE -> Optional.of("landed").filter(any -> wasAppliedAfterFailing(outcome));
            case ON_BRANCH -> Optional.of("on a branch");
            case DISCARDED -> Optional.of("discarded");
            case EXPIRED -> Optional.of("expired");
            case UNKNOWN -> Optional.of("unknown");
            case PARTLY_UNDONE -> Optional.of("partly undone");
            case UNDONE -> Optional.of("undone");
        };
    }

    private static boolean wasAppliedAfterFailing(Outcome outcome) {
        return outcome.subject().isolation().usesCopy()
                && outcome.status().isError()
                && !outcome.changedPaths().isEmpty();
    }

    static String processes(Outcome outcome) {
        int count = outcome.ending().endedProcesses().size();
        return count + (count == 1 ? " process" : " processes");
    }

    /** Escapes control characters, since one in a file's name could forge a line of the receipt. */
    static String inOneLine(String text) {
        return text.replace("\n", "\\n").replaceAll("\\p{Cc}", "?");
    }
}
