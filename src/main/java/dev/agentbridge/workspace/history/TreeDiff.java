package dev.agentbridge.workspace.history;

import dev.agentbridge.disk.BusyFiles;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Has git compare two sets of stored files. Withheld files are left out. */
public final class TreeDiff {
    private final Git.Runner git;
    private final String from;
    private final String to;

    private TreeDiff(Git.Runner git, String from, String to) {
        this.git = git;
        this.from = from;
        this.to = to;
    }

    /**
     * Stores the two sides as git trees. The diff itself, which can be slow, may run after the store's lock is
     * released.
     */
    public static TreeDiff of(Delta delta, LockedStore store, Git git, SnapshotLimits limits, Duration patience)
            throws IOException {
        List<BytePath> shown =
                delta.files().stream().filter(name -> !delta.isWithheld(name)).toList();
        return new TreeDiff(
                git.inStore(store.directory())
                        .within(patience)
                        .with("-c", "core.bigFileThreshold=" + limits.fileBytes()),
                store.objects().addTree(delta.before().only(shown)),
                store.objects().addTree(delta.after().only(shown)));
    }

    /**
     * Writes the patch, which appears at {@code file} only when it is complete. If {@code applicable} is true, it
     * includes the content of binary files, for {@code git apply}.
     */
    public void writePatch(Path file, boolean applicable) throws IOException {
        Path draft = draftBeside(file);
        try {
            diffTo(draft, "diff-tree", "-r", applicable ? "--binary" : "--patch", from, to);
            BusyFiles.rename(draft, file);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /**
     * Counts each file's added and removed lines. A file is missing from the result if its only change is to
     * permissions that git doesn't track.
     */
    Map<BytePath, Lines> countLines(Path beside) throws IOException {
        Path draft = draftBeside(beside);
        try {
            diffTo(draft, "diff-tree", "-r", "-z", "--numstat", from, to);
            Map<BytePath, Lines> counts = new HashMap<>();
            for (String row : BytePath.fields(Files.readAllBytes(draft))) {
                String[] columns = row.split("\t", 3);
                counts.put(
                        new BytePath(columns[2]),
                        columns[0].equals("-")
                                ? new Lines(0, 0, true)
                                : new Lines(Integer.parseInt(columns[0]), Integer.parseInt(columns[1]), false));
            }
            return counts;
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private void diffTo(Path file, String... arguments) throws IOException {
        if (!from.equals(to)) {
            git.runTo(file, arguments);
        }
    }

    private static Path draftBeside(Path file) throws IOException {
        return Files.createTempFile(Objects.requireNonNull(file.getParent()), "draft", "");
    }

    record Lines(int added, int removed, boolean binary) {
        static final Lines NONE = new Lines(0, 0, false);
    }
}
