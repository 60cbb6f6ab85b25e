package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Columns;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.core.queue.QueueState;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.store.PauseRecord;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The queue's report for people. It begins with what needs them, and fits 80 columns. */
final class QueueReport {
    static final int WIDTH = 80;

    private static final int REASON_LINES = 5;

    private enum Section {
        NEEDS_YOU("Needs you"),
        READY("Ready for you"),
        RUNNING("Running"),
        WAITING("Waiting for a reset"),
        QUEUED("Queued"),
        SKIPPED("Skipped"),
        FINISHED("Finished");

        private final String heading;

        Section(String heading) {
            this.heading = heading;
        }
    }

    private final Invocation invocation;
    private final QueueState queue;
    private final int width;
    private final String indent;
    private final boolean namesFolders;
    private final List<String> lines = new ArrayList<>();
    private @Nullable String lastReason;

    QueueReport(Invocation invocation, QueueState queue) {
        this.invocation = invocation;
        this.queue = queue;
        this.width = invocation.host() == null ? WIDTH : WIDTH - Columns.HOSTS_MARGIN;
        this.indent = " "
                .repeat(4
                        + queue.tasks().stream()
                                .mapToInt(entry -> entry.task().id().length())
                                .max()
                                .orElse(0));
        Path here = invocation.environment().workingDirectory();
        this.namesFolders = queue.tasks().stream()
                .anyMatch(entry -> !here.startsWith(entry.task().directory()));
    }

    String text() {
        if (queue.tasks().isEmpty()) {
            return "The queue is empty. To add a task: agent-bridge queue add --write 'TASK'";
        }
        queue.pausedNotice("agent-bridge").ifPresent(this::paragraph);
        if (queue.workersFault() != null) {
            paragraph("The queue's worker has met a fault: " + queue.workersFault());
        }
        queue.faults().forEach(this::describe);
        Map<Section, List<QueueState.Entry>> sections = new EnumMap<>(Section.class);
        queue.tasks()
                .forEach(entry -> sections.computeIfAbsent(sectionOf(entry), none -> new ArrayList<>())
                        .add(entry));
        sections.forEach((section, entries) -> {
            lines.add(section.heading + " (" + entries.size() + ")");
            entries.forEach(this::describe);
            lines.add("");
        });
        return String.join("\n", lines).stripTrailing();
    }

    static String wordsFor(Changes.Standing fate) {
        return switch (fate) {
            case MADE -> "landed";
            case HELD -> "held";
            case PARTLY_LANDED -> "partly landed";
            case ON_BRANCH -> "on branch";
            case DISCARDED -> "discarded";
            case UNDONE -> "undone";
            case PARTLY_UNDONE -> "partly undone";
            case EXPIRED, UNKNOWN -> "gone";
        };
    }

    private static Section sectionOf(QueueState.Entry entry) {
        TaskRecord task = entry.task();
        boolean isDealtWith = entry.fate() != null && !entry.fate().canApply();
        return switch (task.state()) {
            case RUNNING -> Section.RUNNING;
            case WAITING -> Section.WAITING;
            case QUEUED, UNKNOWN -> Section.QUEUED;
            case SKIPPED -> Section.SKIPPED;
            case NEEDS_YOU, FAILED -> isDealtWith ? Section.FINISHED : Section.NEEDS_YOU;
            case DONE -> isDealtWith && entry.fate() != Changes.Standing.ON_BRANCH ? Section.FINISHED : Section.READY;
        };
    }

    private void describe(PauseRecord pause) {
        String next = queue.workerPid() != null && pause.until().isAfter(invocation.now())
                ? " It is tried again at " + invocation.localTime(pause.until())
                        + ", or at once with `agent-bridge queue start`."
                : "";
        paragraph(pause.plan() + " is paused. "
                + Excerpts.oneLine(String.valueOf(pause.fault()), 400).replaceFirst("(?<=[^.!?…])$", ".") + next);
    }

    private void describe(QueueState.Entry entry) {
        TaskRecord task = entry.task();
        lines.add(Columns.cut(("  " + task.id() + indent).substring(0, indent.length()) + task.title(), width));
        detail(String.join(", ", facts(entry)));
        if (task.branch() != null) {
            detail((entry.fate() == Changes.Standing.ON_BRANCH ? "branch " : "for the branch ") + task.branch());
        }
        // Ten tasks that wait for the same thing say so once.
        boolean isRepeat = task.state().isInLine() && Objects.equals(lastReason, task.reason());
        if (task.reason() != null && sectionOf(entry) != Section.FINISHED && !isRepeat) {
            reason(task.reason(), task.state() == TaskState.NEEDS_YOU && !task.stuckOnBranch());
        }
        lastReason = task.reason();
        nextCommands(entry).forEach(command -> lines.add(indent + "agent-bridge " + command));
    }

    private List<String> facts(QueueState.Entry entry) {
        TaskRecord task = entry.task();
        TaskRecord.SummaryRecord summary = task.summary();
        List<String> facts = new ArrayList<>();
        if (task.resumesAt() != null && queue.workerPid() != null) {
            facts.add("starts " + invocation.localTime(task.resumesAt()));
        }
        if (task.state() == TaskState.FAILED) {
            facts.add("failed");
        }
        if (task.plan() != null && (summary != null || !task.state().isInLine())) {
            facts.add(task.state().isInLine() ? "begun on " + task.plan() : task.plan());
        }
        if (task.state() == TaskState.RUNNING) {
            facts.add("since " + invocation.localTime(task.changedAt()));
        } else if (summary != null && task.writes()) {
            facts.addAll(factsOfResult(entry, summary));
        }
        if (!task.writes()) {
            facts.add("read-only");
        }
        if (task.after() != null) {
            facts.add("after " + task.after());
        }
        if (namesFolders) {
            facts.add("in " + Objects.requireNonNullElse(task.directory().getFileName(), task.directory()));
        }
        return facts;
    }

    private static List<String> factsOfResult(QueueState.Entry entry, TaskRecord.SummaryRecord summary) {
        Changes.Standing fate = entry.fate();
        if (fate == null) {
            return List.of("no change");
        }
        List<String> facts = new ArrayList<>();
        if (entry.task().state().hasEnded()) {
            facts.add(
                    summary.checkPassed() == null
                            ? "not checked"
                            : summary.checkPassed() ? "check passed" : "check failed");
        }
        facts.add(Excerpts.count(summary.files(), "file") + " (+" + summary.added() + " -" + summary.removed() + ")");
        if (fate != Changes.Standing.ON_BRANCH) {
            facts.add(wordsFor(fate));
        } else if (entry.task().branch() == null) {
            facts.add("on a branch");
        }
        return facts;
    }

    private List<String> nextCommands(QueueState.Entry entry) {
        TaskRecord task = entry.task();
        String receipt = "jobs " + task.id();
        String apply = "apply " + task.id();
        return switch (sectionOf(entry)) {
            case NEEDS_YOU -> {
                if (task.stuckOnBranch()) {
                    yield List.of("queue retry " + task.id(), apply + " --branch NAME", apply);
                }
                if (task.state() == TaskState.NEEDS_YOU) {
                    yield List.of("queue reply " + task.id() + " 'YOUR ANSWER'");
                }
                yield task.jobToShow() == null
                        ? List.of("queue retry " + task.id())
                        : List.of(receipt, "queue retry " + task.id());
            }
            case READY ->
                entry.fate() == null
                        ? List.of(receipt)
                        : List.of(entry.fate().canApply() ? apply : receipt + " --diff");
            case RUNNING -> List.of(invocation.host() == null ? receipt + " --follow" : receipt);
            case WAITING, QUEUED, SKIPPED, FINISHED -> List.of();
        };
    }

    /** Shows why a task is stuck. Of a long answer only the end is shown, since that is where its question usually is. */
    private void reason(String text, boolean isAnswer) {
        String worded = isAnswer ? text : Vocabulary.FLAGS.of(text);
        String margin = isAnswer ? indent + "> " : indent;
        List<String> wrapped = Columns.wrap(Excerpts.oneLine(worded, worded.length()), width - margin.length());
        int leftOut = Math.max(0, wrapped.size() - REASON_LINES);
        if (leftOut > 0 && isAnswer) {
            lines.add(margin + "…");
        }
        (isAnswer ? wrapped.subList(leftOut, wrapped.size()) : wrapped).forEach(line -> lines.add(margin + line));
    }

    private void detail(String text) {
        Columns.wrap(text, width - indent.length()).forEach(line -> lines.add(indent + line));
    }

    private void paragraph(String text) {
        lines.addAll(Columns.wrap(Vocabulary.FLAGS.of(text), width));
        lines.add("");
    }
}
