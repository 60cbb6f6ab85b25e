package dev.agentbridge.workspace.history;

import dev.agentbridge.disk.BusyFiles;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * The files that were too large for a write's first snapshot, as the write found them. Each is a clone, a copy or a
 * hard link in the write's folder. An edit in place changes a hard link too, so a file is checked before each use.
 *
 * @param list has an entry for each path. Its id is the kept file's name, and its stamp is that file's {@link Stat#identity()}
 */
public record KeptFiles(Path directory, Snapshot list) {

    public static KeptFiles in(WriteFolder folder) throws IOException {
        return new KeptFiles(directoryOf(folder), folder.readIfPresent(Part.KEPT));
    }

    public static Path directoryOf(WriteFolder folder) {
        return folder.directory().resolve("large");
    }

    /** Returns the file that holds what was at this path, or empty if there is none or it has changed. */
    public Optional<Path> intact(BytePath name) {
        Entry entry = list.get(name);
        if (entry == null) {
            return Optional.empty();
        }
        Path file = directory.resolve(entry.id());
        try {
            Stat stat = Stat.of(file);
            return stat != null && stat.identity() == entry.stamp() ? Optional.of(file) : Optional.empty();
        } catch (IOException unreadable) {
            return Optional.empty();
        }
    }

    /** Returns the removed paths that are not kept here either, so that nothing can restore them. */
    public List<BytePath> lostIn(Delta delta) {
        return delta.lost().stream().filter(name -> intact(name).isEmpty()).toList();
    }

    /** Returns the removed paths that no snapshot holds, but that an undo can move back from here. */
    public List<BytePath> savedIn(Delta delta) {
        return delta.lost().stream().filter(name -> intact(name).isPresent()).toList();
    }

    /** Deletes every kept file but those of these paths, so that no link outlasts the job without need. */
    public void retainOnly(Collection<BytePath> names, LockedFolder folder) throws IOException {
        if (list.entries().isEmpty()) {
            return;
        }
        Snapshot needed = list.only(
                names.stream().filter(name -> intact(name).isPresent()).toList());
        folder.write(Part.KEPT, needed);
        for (Entry entry : list.without(needed.entries().keySet()).entries().values()) {
            BusyFiles.delete(directory.resolve(entry.id()));
        }
    }
}
