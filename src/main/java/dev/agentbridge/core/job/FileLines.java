package dev.agentbridge.core.job;

import dev.agentbridge.model.Changes;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** A list of changed files in a receipt. Where not all fit, those that the reader could least afford to miss stay. */
final class FileLines {
    private final List<Changes.File> files;

    /** Deleted files come first, and then those whose content no patch shows. */
    private final List<Changes.File> byConcern;

    FileLines(List<Changes.File> files) {
        this.files = files;
        this.byConcern = files.stream()
                .sorted(Comparator.comparing((Changes.File file) -> !isDeleted(file))
                        .thenComparing(file -> file.content() == Changes.Content.TEXT))
                .toList();
    }

    int size() {
        return files.size();
    }

    /** Returns a line for each of {@code count} files, which is at least one. The last line counts the others. */
    List<String> lines(int count) {
        if (count >= files.size()) {
            return files.stream().map(FileLines::line).toList();
        }
        List<String> lines = new ArrayList<>(
                byConcern.stream().limit(count).map(FileLines::line).toList());
        long deleted =
                byConcern.stream().skip(count).takeWhile(FileLines::isDeleted).count();
        lines.set(
                count - 1,
                lines.get(count - 1) + ", and " + (files.size() - count) + " more"
                        + (deleted == 0 ? "" : " (" + deleted + " deleted)"));
        return lines;
    }

    static String summary(Changes changes) {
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

    private static boolean isDeleted(Changes.File file) {
        return file.kind() == Changes.Kind.DELETED;
    }

    private static String line(Changes.File file) {
        return "  " + Receipt.inOneLine(describe(file));
    }

    private static String describe(Changes.File file) {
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
}
