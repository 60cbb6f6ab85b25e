package dev.agentbridge.core.job;

import dev.agentbridge.model.EndedProcess;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Hold;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.LocalTimes;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The lines at the top of a receipt, which say what the job is and how it stands. None of them is ever left out. */
final class ReceiptHead {
    private static final int MOST_LISTED = 10;
    private static final int ITEM_CHARS = 120;

    private final Outcome outcome;
    private final boolean whole;
    private final List<String> lines = new ArrayList<>();
    private final Set<String> cutLists = new LinkedHashSet<>();

    /** Unless the receipt is {@code whole}, a list within a line has only its first few items. */
    ReceiptHead(Outcome outcome, boolean whole) {
        this.outcome = outcome;
        this.whole = whole;
        Ending ending = outcome.ending();
        lines.add("status: " + outcome.status().wireName());
        Receipt.sinceThen(outcome).ifPresent(how -> lines.add("since then: " + how));
        Receipt.activity(outcome).ifPresent(lines::add);
        lines.addAll(attempts());
        if (outcome.status() != Status.REFUSED
                && outcome.appliedJob().isEmpty()
                && !(outcome.status() == Status.USAGE_LIMIT && outcome.agent().isEmpty())) {
            // A review lists its reviewers with commas, which on this line would run into the mode.
            lines.add("agent: " + named(outcome.target().plan().replace(", ", " + "), outcome.shownModel()) + ", "
                    + outcome.access().mode() + " mode, " + Excerpts.duration(outcome.duration()));
        }
        lines.add("job_id: " + outcome.jobId());
        if (whole && !outcome.subject().title().isEmpty()) {
            lines.add("title: " + outcome.subject().title());
        }
        if (outcome.subject().continuedFrom() != null) {
            lines.add((outcome.appliedJob().isPresent() ? "applies job: " : "continued from: ")
                    + outcome.subject().continuedFrom());
        }
        if (ending.sessionId() != null) {
            lines.add("session_id: " + ending.sessionId());
        }
        if (outcome.changes() != null && outcome.directory() != null) {
            lines.add("directory: " + Receipt.inOneLine(outcome.directory().toString()));
        }
        isolated().ifPresent(how -> lines.add("isolated: " + how));
        branches().forEach(branch -> lines.add("branch: " + branch));
        outcome.hold()
                .map(Hold::openAt)
                .ifPresent(folder -> lines.add("open in: " + Receipt.inOneLine(folder.toString())));
        if (!ending.denied().isEmpty()) {
            lines.add("denied: " + some("every denied call", ending.denied()));
        }
        if (!ending.endedProcesses().isEmpty()) {
            lines.add("ended " + Receipt.processes(outcome) + " left running: "
                    + some(
                            "every ended process",
                            ending.endedProcesses().stream()
                                    .map(EndedProcess::commandLine)
                                    .toList()));
        }
    }

    List<String> lines() {
        return lines;
    }

    /** Names the lists of which the lines have only a part. */
    Set<String> cutLists() {
        return cutLists;
    }

    private List<String> branches() {
        return outcome.changes() == null ? List.of() : outcome.changes().branches();
    }

    private String held() {
        return "held"
                + outcome.hold()
                        .map(Hold::expiresAt)
                        .map(end -> " until " + LocalTimes.withDay(end))
                        .orElse("");
    }

    private Optional<String> isolated() {
        if (!outcome.subject().isolation().usesCopy() || outcome.status() == Status.REFUSED) {
            return Optional.empty();
        }
        return Optional.of(
                switch (outcome.standing()) {
                    case HELD -> held() + "; nothing has reached the workspace";
                    case PARTLY_LANDED ->
                        outcome.hold()
                                .filter(hold -> !hold.cutOff())
                                .map(hold -> "the rest is " + held() + "; only these have reached the workspace: "
                                        + (hold.landedPaths().isEmpty()
                                                ? "none"
                                                : some("every landed file", hold.landedPaths())))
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

    private List<String> attempts() {
        List<String> lines = new ArrayList<>();
        int round = 1;
        for (Outcome.Attempt attempt : outcome.earlier()) {
            String took = " after " + Excerpts.duration(attempt.duration());
            lines.add(
                    switch (attempt.reason()) {
                        case HAND_OVER -> "handed over: " + attempt(attempt);
                        case STEER -> "steered" + took;
                        case UNKNOWN -> "earlier attempt: " + attempt(attempt);
                        case RETRY -> {
                            Status cause = attempt.status() == Status.CONFLICT ? Status.CONFLICT : Status.VERIFY_FAILED;
                            yield round(round++, cause, attempt.checkExitCode()) + took;
                        }
                    });
        }
        if (round > 1) {
            Outcome.Verification check = outcome.verification();
            lines.add(round(round, outcome.status(), check == null ? null : check.exitCode()));
        }
        return lines;
    }

    private static String round(int number, Status status, @Nullable Integer checkExitCode) {
        return "round " + number + ": " + status.wireName().replace('_', ' ')
                + (status == Status.VERIFY_FAILED && checkExitCode != null ? " with exit code " + checkExitCode : "");
    }

    private String attempt(Outcome.Attempt attempt) {
        return named(attempt.target().plan(), attempt.target().model()) + " stopped with "
                + attempt.status().wireName() + " after " + Excerpts.duration(attempt.duration())
                + (attempt.limitResetsAt() == null || attempt.status() != Status.USAGE_LIMIT
                        ? ""
                        : "; it can work again from " + LocalTimes.withDay(attempt.limitResetsAt()))
                + (attempt.filesChanged().isEmpty()
                        ? ""
                        : "; changed by then: " + some("each attempt's files", attempt.filesChanged()));
    }

    private static String named(String agent, @Nullable String model) {
        return model == null ? agent : agent + " (" + Excerpts.oneLine(model, 200) + ")";
    }

    private String some(String name, List<String> items) {
        int shown = whole ? items.size() : Math.min(items.size(), MOST_LISTED);
        if (shown < items.size()) {
            cutLists.add(name);
        }
        return items.stream()
                        .limit(shown)
                        .map(item -> Excerpts.oneLine(item, whole ? item.length() : ITEM_CHARS))
                        .collect(Collectors.joining("; "))
                + (shown < items.size() ? "; and " + (items.size() - shown) + " more" : "");
    }
}
