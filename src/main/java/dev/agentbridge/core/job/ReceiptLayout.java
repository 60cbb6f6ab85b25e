package dev.agentbridge.core.job;

import dev.agentbridge.agents.ChildEnvironment;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.process.Shell;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fits a receipt into a number of lines. The head, the notes and the headings are always there, since any of them may
 * warn of a loss. Each other part starts at its least, and then they take turns at the lines that are left.
 */
final class ReceiptLayout {
    /**
     * The parts that can shrink, each with the least amount of it that is shown. An amount is a number of lines, except
     * for the patch, whose amount is 0, {@link #CHANGED_LINES} or {@link #WHOLE_PATCH}.
     */
    private enum Part {
        CHECK(2),
        FILES(1),
        OTHERS(1),
        RESTARTS(1),
        HINTS(0),
        SOURCES(1),
        REOPEN(0),
        PATCH(0);

        final int least;

        Part(int least) {
            this.least = least;
        }
    }

    private static final int CHANGED_LINES = 1;
    private static final int WHOLE_PATCH = 2;

    /** A turn in which one part may grow to this amount. */
    private record Turn(Part part, int most) {}

    private static final List<Turn> TURNS = List.of(
            new Turn(Part.RESTARTS, 3),
            new Turn(Part.CHECK, 5),
            new Turn(Part.FILES, 3),
            new Turn(Part.CHECK, 8),
            new Turn(Part.REOPEN, 1),
            new Turn(Part.RESTARTS, Receipt.MOST_LINES),
            new Turn(Part.OTHERS, 3),
            new Turn(Part.SOURCES, 3),
            new Turn(Part.CHECK, Receipt.MOST_LINES),
            new Turn(Part.FILES, Receipt.MOST_LINES),
            new Turn(Part.OTHERS, Receipt.MOST_LINES),
            new Turn(Part.HINTS, Receipt.MOST_LINES),
            new Turn(Part.PATCH, WHOLE_PATCH),
            new Turn(Part.SOURCES, Receipt.MOST_LINES));

    private final Outcome outcome;
    private final ReceiptReader reader;
    private final Changes changes;
    private final String summary;
    private final @Nullable CheckLines check;
    private final FileLines files;
    private final FileLines others;
    private final PatchLines patch;
    private final List<String> restarts;
    private final List<String> reopen;
    private final List<String> sources;
    private final List<String> hints;
    private final Map<Part, Integer> amounts = new EnumMap<>(Part.class);

    ReceiptLayout(Outcome outcome, ReceiptReader reader) {
        this.outcome = outcome;
        this.reader = reader;
        Ending ending = outcome.ending();
        changes = Objects.requireNonNullElse(outcome.changes(), Changes.NONE);
        summary = FileLines.summary(changes);
        check = outcome.verification() == null ? null : new CheckLines(outcome.verification());
        files = new FileLines(changes.files());
        others = new FileLines(changes.others());
        patch = new PatchLines(Objects.requireNonNullElse(changes.patch(), ""));
        Path here = reader instanceof ReceiptReader.Person person && person.directory() != null
                ? person.directory()
                : outcome.directory();
        restarts = ending.endedProcesses().stream()
                .flatMap(process -> Stream.ofNullable(process.restart()))
                .map(command -> restartLine(Shell.lineForUser(command, here), outcome))
                .distinct()
                .toList();
        reopen = ending.reopen() == null || ending.sessionId() == null
                ? List.of()
                : List.of("open as a conversation: " + Shell.lineForUser(ending.reopen(), here));
        hints = ending.notes().stream().filter(this::isOnlyAHint).toList();
        sources = ending.sources().stream()
                .map(source ->
                        "source: " + Excerpts.oneLine(source.title(), 100) + " " + Receipt.inOneLine(source.url()))
                .toList();
    }

    List<String> within(int room) {
        ReceiptHead head = new ReceiptHead(outcome, false);
        for (Part part : Part.values()) {
            amounts.put(part, Math.min(part.least, sizeOf(part)));
        }
        for (Turn turn : TURNS) {
            int before = amountOf(turn.part());
            // The most is tried first, because a part that is complete may save the line that points to its rest.
            int amount = Math.max(before, Math.min(turn.most(), sizeOf(turn.part())));
            amounts.put(turn.part(), amount);
            while (amount > before && shortForm(head).size() > room) {
                amounts.put(turn.part(), --amount);
            }
        }
        return shortForm(head);
    }

    List<String> whole() {
        for (Part part : Part.values()) {
            amounts.put(part, sizeOf(part));
        }
        List<String> lines = new ArrayList<>(new ReceiptHead(outcome, true).lines());
        outcome.ending().limitMessages().forEach(said -> lines.add(said.strip().replace("\n", "\n  ")));
        lines.addAll(body(check == null ? List.of() : check.whole()));
        if (lacksPatch()) {
            lines.add(reader.toPatch(outcome.jobId()));
        }
        return lines;
    }

    private List<String> shortForm(ReceiptHead head) {
        List<String> lines = new ArrayList<>(head.lines());
        lines.addAll(body(check == null ? List.of() : check.lines(amountOf(Part.CHECK))));
        List<String> missing = missing(head);
        // The whole receipt has a small patch too, so one line can lead to both.
        boolean patchIsThere = !missing.isEmpty() && !patch.patch().isBlank();
        if (lacksPatch() && patchIsThere) {
            missing.add("the patch");
        } else if (lacksPatch()) {
            lines.add(reader.toPatch(outcome.jobId()));
        }
        if (!missing.isEmpty()) {
            lines.add(reader.toWhole(outcome.jobId(), Excerpts.listed(missing, "and")));
        }
        return lines;
    }

    private List<String> body(List<String> checkLines) {
        List<String> lines = new ArrayList<>(restarts.subList(0, amountOf(Part.RESTARTS)));
        lines.addAll(reopen.subList(0, amountOf(Part.REOPEN)));
        lines.addAll(sources.subList(0, amountOf(Part.SOURCES)));
        List<String> leftOut = hints.subList(amountOf(Part.HINTS), hints.size());
        outcome.ending().notes().stream()
                .filter(note -> !leftOut.contains(note))
                .forEach(note -> lines.add("note: " + note));
        lines.addAll(checkLines);
        if (outcome.changes() != null) {
            lines.add("changes: " + summary);
        }
        lines.addAll(files.lines(amountOf(Part.FILES)));
        if (others.size() > 0) {
            lines.add("changed by someone else meanwhile, and left out of the patch and the undo:");
            lines.addAll(others.lines(amountOf(Part.OTHERS)));
        }
        changes.notes().forEach(note -> lines.add("note: " + note));
        if (amountOf(Part.PATCH) == WHOLE_PATCH) {
            lines.addAll(patch.whole());
        } else if (amountOf(Part.PATCH) == CHANGED_LINES) {
            lines.addAll(patch.changedOnly());
        }
        return lines;
    }

    /** Names what only the whole receipt has, apart from the patch. */
    private List<String> missing(ReceiptHead head) {
        List<String> missing = new ArrayList<>();
        if (check != null && !check.showsAllIn(amountOf(Part.CHECK))) {
            missing.add("the check's output");
        }
        if (isCut(Part.FILES) || isCut(Part.OTHERS)) {
            missing.add("every file");
        }
        if (isCut(Part.SOURCES)) {
            missing.add("all " + sources.size() + " sources");
        }
        if (!outcome.ending().limitMessages().isEmpty()) {
            missing.add("the vendor's own message");
        }
        if (isCut(Part.HINTS)) {
            missing.add("the variables withheld from the check");
        }
        if (isCut(Part.RESTARTS)) {
            missing.add("every command to start again");
        }
        missing.addAll(head.cutLists());
        return missing;
    }

    /**
     * True for the note on variables that were withheld from the check, unless the check's command or output names one
     * of them. That note is seldom the cause of a failure, so it may be left out.
     */
    private boolean isOnlyAHint(String note) {
        List<String> variables = ChildEnvironment.withheldFromCheck(note);
        Outcome.Verification failed = outcome.verification();
        return !variables.isEmpty()
                && (failed == null || variables.stream().noneMatch((failed.command() + failed.outputTail())::contains));
    }

    private boolean lacksPatch() {
        return changes.patch() == null
                ? changes.files().stream().anyMatch(file -> file.content() != Changes.Content.WITHHELD)
                : isCut(Part.PATCH);
    }

    private boolean isCut(Part part) {
        return amountOf(part) < sizeOf(part);
    }

    private int amountOf(Part part) {
        return amounts.getOrDefault(part, 0);
    }

    private int sizeOf(Part part) {
        return switch (part) {
            case CHECK -> check == null ? 0 : check.size();
            case FILES -> files.size();
            case OTHERS -> others.size();
            case RESTARTS -> restarts.size();
            case HINTS -> hints.size();
            case SOURCES -> sources.size();
            case REOPEN -> reopen.size();
            case PATCH -> patch.patch().isBlank() ? 0 : WHOLE_PATCH;
        };
    }

    /** The command runs on the user's own files, which don't have a held result yet. */
    private static String restartLine(String command, Outcome outcome) {
        return "  start it again" + (outcome.standing().canApply() ? " once the result has landed" : "")
                + (command.contains(Redaction.HIDDEN) ? ", with the hidden value filled in" : "") + ": " + command;
    }
}
