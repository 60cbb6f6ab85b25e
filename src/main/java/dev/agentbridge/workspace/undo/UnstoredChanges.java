package dev.agentbridge.workspace.undo;

import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.PathReason.Kind;
import dev.agentbridge.workspace.history.IgnoredLosses;
import dev.agentbridge.workspace.history.KeptFiles;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What an undo makes of the paths that the job destroyed and that no snapshot holds.
 *
 * @param returning for each path that can be moved back, the kept file that holds it
 * @param lost the paths that can't be restored, each with its reason
 * @param notes where a lost file's earlier content is, and which ignored folders changed, a sentence each
 */
record UnstoredChanges(SortedMap<BytePath, Path> returning, SortedMap<BytePath, PathReason> lost, List<String> notes) {

    static UnstoredChanges none() {
        return new UnstoredChanges(new TreeMap<>(), new TreeMap<>(), new ArrayList<>());
    }

    /** Goes by the files as they are now, so a removed path that the user has made again is no loss. */
    static UnstoredChanges of(Delta delta, KeptFiles kept, Snapshot now, IgnoredLosses ignored) {
        UnstoredChanges changes = none();
        ignored.removedInBrief()
                .forEach(name -> changes.lost.put(name, PathReason.of(Kind.REMOVED_FROM_IGNORED_FOLDER)));
        ignored.overwritten()
                .forEach(name -> changes.lost.put(name, PathReason.of(Kind.OVERWRITTEN_IN_IGNORED_FOLDER)));
        for (BytePath name : delta.lost()) {
            if (now.get(name) == null) {
                kept.intact(name)
                        .ifPresentOrElse(
                                file -> changes.returning.put(name, file),
                                () -> changes.lost.put(name, PathReason.of(Kind.REMOVED_AND_NOT_STORED)));
            }
        }
        for (BytePath name : delta.overwritten()) {
            Kind why = delta.before().skips(name) ? Kind.OVERWRITTEN_AND_NOT_STORED : Kind.TOO_LARGE_OR_UNREADABLE;
            changes.lost.put(name, PathReason.of(why));
            kept.intact(name)
                    .ifPresent(file -> changes.notes.add("What " + BytePath.list(List.of(name))
                            + " held before the job is in " + file + ", for seven days."));
        }
        List<BytePath> folders = delta.uncovered().stream()
                .filter(name -> isSkippedFolder(delta.before(), name) && isSkippedFolder(delta.after(), name))
                .filter(name -> changes.lost.keySet().stream().noneMatch(lost -> lost.isWithin(Set.of(name))))
                .toList();
        if (!folders.isEmpty()) {
            changes.notes.add("Files were added or removed in " + BytePath.list(folders)
                    + " during the job. No snapshot holds what is in an ignored folder, so that is not undone.");
        }
        return changes;
    }

    private static boolean isSkippedFolder(Snapshot snapshot, BytePath name) {
        Entry entry = snapshot.get(name);
        return entry != null && entry.kind() == Entry.Kind.SKIPPED_DIRECTORY;
    }

    /** Moves the kept files back, and never over anything. They are too large to store, so a redo leaves them. */
    void moveBack(Path root) throws IOException {
        for (Map.Entry<BytePath, Path> file : returning.entrySet()) {
            Path target = file.getKey().in(root);
            Restorer.requireRealParent(target);
            Files.createDirectories(file.getKey().parent().in(root));
            Files.move(file.getValue(), target);
        }
    }
}
