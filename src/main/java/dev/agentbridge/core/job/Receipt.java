package dev.agentbridge.core.job;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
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
        outcome.handedOverFrom().forEach(attempt -> lines.add("handed over: " + attempt(attempt)));
        if (outcome.status() != Status.REFUSED) {
            lines.add("agent: " + named(outcome.agent(), outcome.shownModel()) + ", "
                    + outcome.access().mode() + " mode, " + Excerpts.duration(outcome.duration()));
        }
        lines.add("job_id: " + outcome.jobId());
        if (ending.sessionId() != null) {
            lines.add("session_id: " + ending.sessionId());
        }
        if (!ending.denied().isEmpty()) {
            lines.add("denied: " + some(ending.denied()));
        }
        ending.sources()
                .forEach(source -> lines.add("source: " + Excerpts.oneLine(source.title(), 100) + " " + source.url()));
        ending.notes().forEach(note -> lines.add("note: " + note));
        Optional.ofNullable(outcome.verification()).ifPresent(check -> lines.add(verification(check)));
        Optional.ofNullable(outcome.changes()).ifPresent(changes -> lines.addAll(changes(changes)));
        return String.join("\n", lines);
    }

    public static String diffCommand(Outcome outcome) {
        return "agent-bridge jobs " + outcome.jobId() + " --diff";
    }

    public static String undoCommand(Outcome outcome) {
        return "agent-bridge undo " + outcome.jobId();
    }

    private static String attempt(Outcome.Attempt attempt) {
        return named(attempt.target().agent(), attempt.target().model()) + " stopped with "
                + attempt.status().wireName() + " after " + Excerpts.duration(attempt.duration())
                + (attempt.filesChanged().isEmpty() ? "" : "; changed by then: " + some(attempt.filesChanged()));
    }

    private static String verification(Outcome.Verification check) {
        String result = check.exitCode() == null ? "did not finish" : "exit code " + check.exitCode();
        return ("verify: " + result + " (" + Excerpts.oneLine(check.command(), 200) + ")\n"
                        + check.outputTail().indent(2))
                .stripTrailing();
    }

    private static List<String> changes(Changes changes) {
        List<String> lines = new ArrayList<>();
        lines.add("changes: " + summary(changes));
        changes.files().stream().limit(MAX_FILES).forEach(file -> lines.add("  " + file(file)));
        if (changes.files().size() > MAX_FILES) {
            lines.add("  and " + (changes.files().size() - MAX_FILES) + " more");
        }
        changes.notes().forEach(note -> lines.add("note: " + note));
        String patch = changes.patch();
        if (patch != null && !patch.isBlank()) {
            lines.add(patch.endsWith("\n") ? patch.substring(0, patch.length() - 1) : patch);
        }
        return lines;
    }

    private static String summary(Changes changes) {
        if (changes.coverage() == Changes.Coverage.NONE) {
            return "not recorded; no undo";
        }
        int count = changes.files().size();
        if (count == 0) {
            return "none; no files changed during the run";
        }
        int added = changes.files().stream().mapToInt(Changes.File::added).sum();
        int removed = changes.files().stream().mapToInt(Changes.File::removed).sum();
        return Excerpts.count(count, "file") + " changed during the run (+" + added + " -" + removed + ")"
                + (changes.coverage() == Changes.Coverage.DIFF_ONLY ? "; no undo" : "");
    }

    private static String file(Changes.File file) {
        // A control character in a name could forge a line of the receipt.
        String path = file.path().replace("\n", "\\n").replaceAll("\\p{Cc}", "?");
        return file.kind().name().toLowerCase(Locale.ROOT) + " " + path
                + (file.binary() ? " (binary)" : " (+" + file.added() + " -" + file.removed() + ")");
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
