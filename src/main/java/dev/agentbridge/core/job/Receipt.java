package dev.agentbridge.core.job;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Hold;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Usage;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The few lines that every door shows about a job. The door adds what to do next, in its own terms. */
public final class Receipt {
    private static final int MAX_FILES = 40;
    private static final int MAX_LISTED = 10;

    private Receipt() {}

    public static String of(Outcome outcome) {
        Ending ending = outcome.ending();
        List<String> lines = new ArrayList<>();
        lines.add("status: " + outcome.status().wireName());
        sinceThen(outcome).ifPresent(how -> lines.add("since then: " + how));
        activity(outcome).ifPresent(lines::add);
        lines.addAll(attempts(outcome));
        if (outcome.status() != Status.REFUSED
                && outcome.appliedJob().isEmpty()
                && !(outcome.status() == Status.USAGE_LIMIT && outcome.agent().isEmpty())) {
            lines.add("agent: " + named(outcome.target().plan(), outcome.shownModel()) + ", "
                    + outcome.access().mode() + " mode, " + Excerpts.duration(outcome.duration()));
        }
        lines.add("job_id: " + outcome.jobId());
        if (outcome.subject().continuedFrom() != null) {
            lines.add((outcome.appliedJob().isPresent() ? "applies job: " : "continued from: ")
                    + outcome.subject().continuedFrom());
        }
        if (ending.sessionId() != null) {
            lines.add("session_id: " + ending.sessionId());
        }
        if (outcome.changes() != null && outcome.directory() != null) {
            lines.add("directory: " + inOneLine(outcome.directory().toString()));
        }
        isolated(outcome).ifPresent(how -> lines.add("isolated: " + how));
        branches(outcome).forEach(branch -> lines.add("branch: " + branch));
        outcome.hold().map(Hold::openAt).ifPresent(folder -> lines.add("open in: " + inOneLine(folder.toString())));
        if (!ending.denied().isEmpty()) {
            lines.add("denied: " + some(ending.denied()));
        }
        if (!ending.endedProcesses().isEmpty()) {
            lines.add("ended " + processes(outcome) + " left running: " + some(ending.endedProcesses()));
        }
        ending.sources()
                .forEach(source -> lines.add("source: " + Excerpts.oneLine(source.title(), 100) + " " + source.url()));
        ending.notes().forEach(note -> lines.add("note: " + note));
        Optional.ofNullable(outcome.verification()).ifPresent(check -> lines.add(of(check)));
        Optional.ofNullable(outcome.changes()).ifPresent(changes -> lines.addAll(changes(changes)));
        return String.join("\n", lines);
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

    private static Optional<String> sinceThen(Outcome outcome) {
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

    private static List<String> branches(Outcome outcome) {
        return outcome.changes() == null ? List.of() : outcome.changes().branches();
    }

    private static String held(Outcome outcome) {
        return "held"
                + outcome.hold()
                        .map(hold -> " until " + Excerpts.time(hold.expiresAt()))
                        .orElse("");
    }

    private static Optional<String> isolated(Outcome outcome) {
        if (!outcome.subject().isolation().usesCopy() || outcome.status() == Status.REFUSED) {
            return Optional.empty();
        }
        return Optional.of(
                switch (outcome.standing()) {
                    case HELD -> held(outcome) + "; nothing has reached the workspace";
                    case PARTLY_LANDED ->
                        outcome.hold()
                                .filter(hold -> !hold.cutOff())
                                .map(hold ->
                                        "the rest is " + held(outcome) + "; only these have reached the workspace: "
                                                + (hold.landedPaths().isEmpty() ? "none" : some(hold.landedPaths())))
                                .orElse("its landing was cut off, so only some files have reached the workspace");
                    case DISCARDED, ON_BRANCH -> "nothing has reached the workspace";
                    case EXPIRED -> "its stored result is gone or can't be read, so it can't be applied";
                    case UNKNOWN -> "a later release stored what became of its result";
                    case MADE, PARTLY_UNDONE, UNDONE ->
                        outcome.changes() == null || outcome.changedFiles().equals(Optional.of(0))
                                ? "in a private copy"
                                : "landed from a private copy";
                });
    }

    private static String processes(Outcome outcome) {
        int count = outcome.ending().endedProcesses().size();
        return count + (count == 1 ? " process" : " processes");
    }

    private static List<String> attempts(Outcome outcome) {
        List<String> lines = new ArrayList<>();
        int round = 1;
        for (Outcome.Attempt attempt : outcome.earlier()) {
            String took = " after " + Excerpts.duration(attempt.duration());
            lines.add(
                    switch (attempt.reason()) {
                        case HAND_OVER -> "handed over: " + attempt(attempt);
                        case STEER -> "steered" + took;
                        case UNKNOWN -> "earlier attempt: " + attempt(attempt);
                        case RETRY ->
                            "round " + round++
                                    + (attempt.status() == Status.CONFLICT ? ": conflict" : ": verify failed")
                                    + (attempt.checkExitCode() == null || attempt.status() == Status.CONFLICT
                                            ? ""
                                            : " with exit code " + attempt.checkExitCode())
                                    + took;
                    });
        }
        if (round > 1) {
            lines.add("round " + round + ": " + outcome.status().wireName());
        }
        return lines;
    }

    private static String attempt(Outcome.Attempt attempt) {
        return named(attempt.target().plan(), attempt.target().model()) + " stopped with "
                + attempt.status().wireName() + " after " + Excerpts.duration(attempt.duration())
                + (attempt.filesChanged().isEmpty() ? "" : "; changed by then: " + some(attempt.filesChanged()));
    }

    public static String of(Outcome.Verification check) {
        String result = check.exitCode() == null ? "did not finish" : "exit code " + check.exitCode();
        return ("verify: " + result + " (" + Excerpts.oneLine(check.command(), 600) + ")\n"
                        + check.outputTail().indent(2))
                .stripTrailing();
    }

    private static List<String> changes(Changes changes) {
        List<String> lines = new ArrayList<>();
        lines.add("changes: " + summary(changes));
        lines.addAll(files(changes.files()));
        if (!changes.others().isEmpty()) {
            lines.add("changed by someone else meanwhile, and left out of the patch and the undo:");
            lines.addAll(files(changes.others()));
        }
        changes.notes().forEach(note -> lines.add("note: " + note));
        String patch = changes.patch();
        if (patch != null && !patch.isBlank()) {
            lines.add(patch.endsWith("\n") ? patch.substring(0, patch.length() - 1) : patch);
        }
        return lines;
    }

    private static String summary(Changes changes) {
        if (!changes.recorded()) {
            return "not recorded";
        }
        if (changes.files().isEmpty()) {
            if (changes.unseen() != null) {
                return "none seen. Not checked: " + changes.unseen();
            }
            return changes.others().isEmpty()
                    ? "none; no files changed in the workspace (.git is not checked)"
                    : "none by this job";
        }
        String count = Excerpts.count(changes.files().size(), "file") + " changed during the job";
        if (changes.files().stream().anyMatch(file -> file.content() == Changes.Content.NOT_COMPARED)) {
            return count;
        }
        int added = changes.files().stream().mapToInt(Changes.File::added).sum();
        int removed = changes.files().stream().mapToInt(Changes.File::removed).sum();
        return count + " (+" + added + " -" + removed + ")";
    }

    private static List<String> files(List<Changes.File> files) {
        Stream<String> rest =
                files.size() > MAX_FILES ? Stream.of("and " + (files.size() - MAX_FILES) + " more") : Stream.empty();
        return Stream.concat(files.stream().limit(MAX_FILES).map(Receipt::file), rest)
                .map(line -> "  " + inOneLine(line))
                .toList();
    }

    private static String file(Changes.File file) {
        if (file.movedFrom() != null) {
            return "moved " + file.movedFrom() + " to " + file.path() + " (not in the patch)";
        }
        return file.kind().name().toLowerCase(Locale.ROOT) + " " + file.path()
                + switch (file.content()) {
                    case TEXT -> " (+" + file.added() + " -" + file.removed() + ")";
                    case BINARY -> " (binary)";
                    case WITHHELD -> " (ignored content, not in the patch)";
                    case NOT_COMPARED, UNKNOWN -> "";
                };
    }

    /** Escapes control characters, since one in a file's name could forge a line of the receipt. */
    static String inOneLine(String text) {
        return text.replace("\n", "\\n").replaceAll("\\p{Cc}", "?");
    }

    private static String named(String agent, @Nullable String model) {
        return model == null ? agent : agent + " (" + Excerpts.oneLine(model, 200) + ")";
    }

    private static String some(List<String> items) {
        String shown = items.stream()
                .limit(MAX_LISTED)
                .map(item -> Excerpts.oneLine(item, 120))
                .collect(Collectors.joining("; "));
        return items.size() > MAX_LISTED ? shown + "; and " + (items.size() - MAX_LISTED) + " more" : shown;
    }
}
