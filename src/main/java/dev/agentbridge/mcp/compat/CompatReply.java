package dev.agentbridge.mcp.compat;

import dev.agentbridge.core.admit.Attachments;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.mcp.tool.Reply;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Source;
import dev.agentbridge.model.Status;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats an outcome as claude-mcp-bridge's callers expect it: the answer, then a footer or a second block. */
final class CompatReply {
    private final PromptKind kind;
    /**
     * The footer's lines about files. We keep only the names, so that the contents are not in memory while the call
     * waits.
     */
    private final List<String> fileLines = new ArrayList<>();

    CompatReply(PromptKind kind, Attachments.Loaded files) {
        this.kind = kind;
        add(fileLines, kind == PromptKind.STRUCTURED ? "Files" : "Files included", names(files, false));
        add(fileLines, "Images included", names(files, true));
        add(fileLines, "Files skipped", files.problems().stream().map(CompatReply::describe));
        files.notes().forEach(note -> fileLines.add("Note: " + note));
    }

    static String describe(Attachments.Problem problem) {
        return problem.name() + " " + problem.reason();
    }

    Reply of(Outcome outcome) {
        Ending ending = outcome.ending();
        boolean partial = outcome.status() == Status.TIMED_OUT && kind != PromptKind.STRUCTURED;
        boolean failed = outcome.status() != Status.OK && !partial;
        String error = Objects.requireNonNullElse(
                ending.error(), "The call ended as " + outcome.status().wireName() + ".");
        String text = ending.answer().isEmpty() ? error : ending.answer();
        if (failed) {
            text = CompatTool.ERROR + error + (ending.answer().isEmpty() ? "" : "\n\nPartial answer:\n" + text);
        }

        String footer = String.join("\n", footer(outcome, partial));
        List<String> blocks;
        if (footer.isEmpty()) {
            blocks = List.of(text);
        } else {
            blocks = kind == PromptKind.STRUCTURED ? List.of(text, footer) : List.of(text + "\n\n---\n" + footer);
        }
        return new Reply(blocks, failed, Reply.about(outcome, blocks).meta()).with("model", outcome.model());
    }

    private List<String> footer(Outcome outcome, boolean timedOut) {
        Ending ending = outcome.ending();
        List<String> lines = new ArrayList<>(outcome.status() == Status.REFUSED ? List.of() : fileLines);
        add(
                lines,
                "Sources",
                ending.sources().stream()
                        .map(Source::url)
                        .filter(url -> !ending.answer().contains(url)));
        add(lines, "Denied", ending.denied().stream());
        add(lines, "Files changed", outcome.changedPaths().stream());
        if (outcome.canUndo()) {
            lines.add("Undo: " + Receipt.undoCommand(outcome));
        }
        if (outcome.changes() != null) {
            outcome.changes().notes().forEach(note -> lines.add("Note: " + note));
        }
        ending.notes().forEach(note -> lines.add("Note: " + note));
        if (timedOut) {
            lines.add("(timed out)");
        }
        return lines;
    }

    private static Stream<String> names(Attachments.Loaded files, boolean images) {
        return files.attachments().stream()
                .filter(file -> (file instanceof Attachment.Image) == images)
                .map(Attachment::name);
    }

    private static void add(List<String> lines, String label, Stream<String> items) {
        String joined = items.distinct().collect(Collectors.joining(", "));
        if (!joined.isEmpty()) {
            lines.add(label + ": " + Excerpts.oneLine(joined, 8_000));
        }
    }
}
