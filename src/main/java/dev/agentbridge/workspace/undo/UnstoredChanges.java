package dev.agentbridge.workspace.undo;

import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.PathReason.Kind;
import dev.agentbridge.workspace.history.IgnoredFolders;
import dev.agentbridge.workspace.history.KeptFiles;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.history.WriteFolder.Part;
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
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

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

    /**
     * Goes by the files as they are now, so a removed path that the user has made again is no loss.
     *
     * @param changedUnseen the result of {@link #changedUnseen}, as far as the undo is about those folders
     */
    static UnstoredChanges of(Delta delta, KeptFiles kept, Snapshot now, List<BytePath> changedUnseen) {
        UnstoredChanges changes = none();
        changedUnseen.forEach(name -> changes.lost.put(name, PathReason.of(Kind.CHANGED_INSIDE_AND_NOT_STORED)));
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
                .filter(name -> !changes.lost.containsKey(name))
                .toList();
        if (!folders.isEmpty()) {
            changes.notes.add("Files were added or removed in " + BytePath.list(folders)
                    + " during the job. No snapshot holds what is in there, so that is not undone.");
        }
        return changes;
    }

    /**
     * Lists the folders that the snapshots left out, and in which something was last changed while the job ran. They are
     * searched only now, because they may be too large to walk for every write.
     */
    static List<BytePath> changedUnseen(WriteFolder folder, Path root, Predicate<BytePath> chosen) throws IOException {
        if (!folder.has(Part.UNSEEN)) {
            return List.of();
        }
        Footprint.Period job = new Footprint.Period(folder.writtenAt(Part.UNSEEN), folder.writtenAt(Part.AFTER));
        return folder.read(Part.UNSEEN).entries().keySet().stream()
                .filter(chosen)
                .filter(name -> IgnoredFolders.holds(name.in(root), stat -> job.overlaps(stat.lastChange())))
                .toList();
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
