package dev.agentbridge.workspace;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Git's account of how two sets of stored files differ. */
final class TreeDiff {
    private final Git.Runner git;
    private final String from;
    private final String to;

    private TreeDiff(Git.Runner git, String from, String to) {
        this.git = git;
        this.from = from;
        this.to = to;
    }

    static TreeDiff of(Snapshot before, Snapshot after, SnapshotStore store, Git git, SnapshotLimits limits)
            throws IOException {
        return new TreeDiff(
                git.inStore(store.directory()).with("-c", "core.bigFileThreshold=" + limits.fileBytes()),
                store.objects().addTree(before),
                store.objects().addTree(after));
    }

    void writePatch(Path file) throws IOException {
        git.runTo(file, "diff-tree", "-r", "--patch", from, to);
    }

    /** Has no row for a change of permissions that git doesn't track. */
    Map<BytePath, Lines> countLines(Path scratchFile) throws IOException {
        git.runTo(scratchFile, "diff-tree", "-r", "-z", "--numstat", from, to);
        Map<BytePath, Lines> counts = new HashMap<>();
        for (String row : BytePath.fields(Files.readAllBytes(scratchFile))) {
            String[] columns = row.split("\t", 3);
            counts.put(
                    new BytePath(columns[2]),
                    columns[0].equals("-")
                            ? new Lines(0, 0, true)
                            : new Lines(Integer.parseInt(columns[0]), Integer.parseInt(columns[1]), false));
        }
        return counts;
    }

    record Lines(int added, int removed, boolean binary) {
        static final Lines NONE = new Lines(0, 0, false);
    }
}
