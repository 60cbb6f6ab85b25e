package dev.agentbridge.workspace;

import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything that an undo will do, worked out before it writes anything. */
final class UndoPlan {
    final NavigableSet<BytePath> conflicts = new TreeSet<>();
    final NavigableSet<BytePath> filesToRemove = new TreeSet<>();
    /** Added by the run; each goes only if it ends up empty. */
    final NavigableSet<BytePath> directoriesToRemove = new TreeSet<>();
    /** To create, or to give another mode. */
    final NavigableMap<BytePath, Integer> directoryModes = new TreeMap<>();

    final NavigableMap<BytePath, Entry> filesToWrite = new TreeMap<>();

    private final Snapshot before;
    private final Snapshot after;
    private final Snapshot now;

    private UndoPlan(Delta delta, Snapshot now) {
        this.before = delta.before();
        this.after = delta.after();
        this.now = now;
    }

    /** @param written what an earlier attempt, which didn't finish, may have written */
    static UndoPlan of(Delta delta, Snapshot now, Snapshot written, Merger merger) throws IOException {
        UndoPlan plan = new UndoPlan(delta, now);
        for (BytePath name : delta.files()) {
            Entry target = written.get(name);
            if (target == null || !Entry.same(target, now.get(name))) {
                plan.decideFile(name, merger);
            }
        }
        delta.changed().forEach(plan::decideDirectory);
        plan.makeRoom();
        return plan;
    }

    boolean isEmpty() {
        return files().isEmpty() && directoriesToRemove.isEmpty() && directoryModes.isEmpty();
    }

    List<BytePath> files() {
        return Stream.concat(filesToRemove.stream(), filesToWrite.keySet().stream())
                .sorted()
                .toList();
    }

    private void decideFile(BytePath name, Merger merger) throws IOException {
        Entry original = before.content(name);
        Entry edited = after.content(name);
        Entry current = now.content(name);
        if (now.isBlindTo(name)) {
            conflicts.add(name);
        } else if (Entry.same(current, edited)) {
            if (original == null) {
                filesToRemove.add(name);
            } else {
                filesToWrite.put(name, original);
            }
        } else if (!Entry.same(current, original)) {
            Optional<Entry> merged = original == null || edited == null || current == null
                    ? Optional.empty()
                    : merger.revert(current, edited, original);
            if (merged.isEmpty()) {
                conflicts.add(name);
            } else if (!Entry.same(merged.get(), current)) {
                filesToWrite.put(name, merged.get());
            }
        }
    }

    private void decideDirectory(BytePath name) {
        Entry original = directory(before, name);
        Entry edited = directory(after, name);
        Entry current = directory(now, name);
        if (original == null) {
            if (edited != null && current != null) {
                directoriesToRemove.add(name);
            }
        } else if (edited == null) {
            if (current == null) {
                directoryModes.put(name, original.mode());
            }
        } else if (current != null && Merger.revertMode(current, edited, original) != current.mode()) {
            directoryModes.put(name, Merger.revertMode(current, edited, original));
        }
    }

    /** Adds the missing parents, and finds what would be in the way: a link for a parent, or a directory for a file. */
    private void makeRoom() {
        for (BytePath name : Stream.concat(filesToWrite.keySet().stream(), directoryModes.keySet().stream())
                .toList()) {
            for (BytePath parent : name.ancestors()) {
                Entry original = directory(before, parent);
                if (original != null && !now.isDirectory(parent)) {
                    directoryModes.put(parent, original.mode());
                }
            }
        }
        for (BytePath name : directoryModes.keySet()) {
            if (now.get(name) != null && !now.isDirectory(name) && !filesToRemove.contains(name)) {
                conflicts.add(name);
            }
        }
        for (BytePath name : now.entries().keySet()) {
            if (!filesToRemove.contains(name) && !directoriesToRemove.contains(name)) {
                name.ancestors().forEach(directoriesToRemove::remove);
            }
        }
        for (BytePath name : filesToWrite.keySet()) {
            if (now.isDirectory(name) && !directoriesToRemove.contains(name)) {
                conflicts.add(name);
            }
        }
    }

    private static @Nullable Entry directory(Snapshot snapshot, BytePath name) {
        return snapshot.isDirectory(name) ? snapshot.get(name) : null;
    }
}
