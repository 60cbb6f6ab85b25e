package dev.agentbridge.workspace.history;

import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.util.Set;

/**
 * All that is kept of how a write changed its workspace.
 *
 * @param others the paths that someone else changed
 * @param movedIn the added files that were moved in from outside the snapshots, and so may exist nowhere else
 * @param unnamed the added files that no editing step named, and that are the job's only because of when they appeared
 */
public record StoredChanges(Delta delta, Set<BytePath> others, Set<BytePath> movedIn, Set<BytePath> unnamed) {

    /** Makes changes whose added files are surely the job's, as those of a private copy are. */
    public StoredChanges(Delta delta, Set<BytePath> others, Set<BytePath> movedIn) {
        this(delta, others, movedIn, Set.of());
    }

    public static StoredChanges read(WriteFolder folder) throws IOException {
        return new StoredChanges(
                Delta.between(folder.read(Part.BEFORE), folder.read(Part.AFTER)),
                folder.readIfPresent(Part.OTHERS).entries().keySet(),
                folder.readIfPresent(Part.MOVED_IN).entries().keySet(),
                folder.readIfPresent(Part.UNNAMED).entries().keySet());
    }

    /** Stores changes that are reaching the workspace now, which makes them its last write. */
    public void write(LockedFolder folder) throws IOException {
        writeSnapshots(folder);
        folder.note(WriteFolder.Event.WRITTEN);
    }

    /** Stores the changes, and leaves their place among the workspace's writes as it is. */
    public void writeSnapshots(LockedFolder folder) throws IOException {
        folder.deletePatches();
        Snapshot both = delta.after().over(delta.before());
        folder.write(Part.OTHERS, both.only(others));
        folder.write(Part.MOVED_IN, both.only(movedIn));
        folder.write(Part.UNNAMED, both.only(unnamed));
        folder.write(Part.BEFORE, delta.before());
        folder.write(Part.AFTER, delta.after());
    }

    public String digest() {
        Delta own = own();
        StringBuilder text = new StringBuilder();
        for (BytePath name : own.names()) {
            Entry entry = delta.after().get(name);
            text.append(name.bytes())
                    .append('\0')
                    .append(entry == null ? "" : entry.mode() + entry.id())
                    .append('\0');
        }
        delta.after().only(own.uncovered()).entries().values().stream()
                .mapToLong(Entry::stamp)
                .sorted()
                .forEach(text::append);
        return SafeNames.of(text.toString());
    }

    /** Returns only the changes that the job itself made. */
    public Delta own() {
        return delta.only(name -> !others.contains(name));
    }
}
