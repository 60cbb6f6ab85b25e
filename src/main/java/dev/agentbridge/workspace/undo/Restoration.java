package dev.agentbridge.workspace.undo;

import dev.agentbridge.disk.OpenFiles;
import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.PathReason.Kind;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps that reverse a delta in the files as they are now, worked out before anything is written. A redo is the
 * restoration that reverses what an undo did.
 */
public final class Restoration {
    private static final int USUAL_DIRECTORY_MODE = 0755;

    /** The paths that stop the whole restoration, each with its reason. */
    public final NavigableMap<BytePath, PathReason> conflicts = new TreeMap<>();

    /** The paths that can't be restored but don't stop the others, each with its reason. */
    public final NavigableMap<BytePath, PathReason> left = new TreeMap<>();

    /** The files that are written with conflict markers. */
    public final NavigableSet<BytePath> marked = new TreeSet<>();

    final NavigableSet<BytePath> filesToRemove = new TreeSet<>();

    /** The paths to move back. The key is the current path, and the value is the original one. */
    final NavigableMap<BytePath, BytePath> moves = new TreeMap<>();

    /** The directories that the job added. Each is removed only if it ends up empty. */
    final NavigableSet<BytePath> directoriesToRemove = new TreeSet<>();

    /** The directories to create or to give another mode. */
    final NavigableMap<BytePath, Integer> directoryModes = new TreeMap<>();

    final NavigableMap<BytePath, Entry> filesToWrite = new TreeMap<>();

    private final Snapshot before;
    private final Snapshot after;
    private final Snapshot found;

    /** The files as they were found, without the paths that are about to be moved back. */
    private Snapshot now;

    private Restoration(Delta delta, Snapshot found) {
        this.before = delta.before();
        this.after = delta.after();
        this.found = found;
        this.now = found;
    }

    /**
     * Works out the steps that reverse the delta.
     *
     * @param written what an earlier undo, redo or landing may already have written
     * @param named the ignored files to bring back even over later edits
     */
    public static Restoration of(Delta delta, Snapshot now, Snapshot written, Set<BytePath> named, Merger merger)
            throws IOException {
        Restoration restoration = new Restoration(delta, now);
        delta.moves().forEach(restoration::decideMove);
        restoration.now = now.without(restoration.moves.keySet());
        for (BytePath name : delta.files()) {
            Entry target = written.get(name);
            if (target == null || !Entry.same(target, now.get(name))) {
                restoration.decideFile(name, delta.isWithheld(name) && named.contains(name), merger);
            }
        }
        delta.changed().forEach(restoration::decideDirectory);
        restoration.clearAway(clutter(delta));
        restoration.makeRoom();
        Map<BytePath, PathReason> leave = new HashMap<>();
        restoration.conflicts.keySet().stream()
                .filter(delta::isWithheld)
                .forEach(name -> leave.put(name, PathReason.of(Kind.IGNORED_AND_EDITED_SINCE)));
        if (leave.isEmpty()) {
            restoration.filesToWrite.keySet().stream()
                    .filter(name -> delta.isWithheld(name) && !named.contains(name) && restoration.isStrayJournal(name))
                    .forEach(name -> leave.put(name, PathReason.of(Kind.JOURNAL_WITHOUT_ITS_DATABASE)));
        }
        if (leave.isEmpty()) {
            return restoration;
        }
        Restoration rest = of(delta.only(name -> !leave.containsKey(name)), now, written, named, merger);
        rest.left.putAll(leave);
        return rest;
    }

    /**
     * True for the journal of a database that is not known to end up as it was beside that journal. SQLite would replay
     * it, and so wipe out all that has been written since.
     */
    private boolean isStrayJournal(BytePath name) {
        return OpenFiles.databaseOf(name.bytes())
                .map(BytePath::new)
                .filter(database -> now.get(database) != null)
                .filter(database -> before.content(database) == null
                        || !Entry.same(
                                before.content(database), filesToWrite.getOrDefault(database, now.get(database))))
                .isPresent();
    }

    /**
     * Returns the ignored paths that the job put in a directory which has to become a file again. They are stored, and
     * then removed.
     */
    static Set<BytePath> clutter(Delta delta) {
        return delta.uncovered().stream()
                .filter(name -> name.ancestors().stream()
                        .anyMatch(above -> delta.changed().contains(above)
                                && delta.before().content(above) != null))
                .collect(Collectors.toSet());
    }

    boolean isEmpty() {
        return touched().isEmpty();
    }

    /** Returns the files that are removed or written, and the paths that are moved. */
    SortedSet<BytePath> files() {
        SortedSet<BytePath> files = new TreeSet<>(filesToRemove);
        files.addAll(filesToWrite.keySet());
        files.addAll(moves.keySet());
        return files;
    }

    public Set<BytePath> touched() {
        Set<BytePath> touched = files();
        List.of(moves.values(), directoriesToRemove, directoryModes.keySet()).forEach(touched::addAll);
        return touched;
    }

    /** True if the directory is made writable while the restoration is carried out. */
    boolean makesWritable(BytePath directory) {
        return directoriesToRemove.contains(directory) || directoryModes.containsKey(directory);
    }

    /** What will be at the touched paths. */
    public Snapshot result() {
        Map<BytePath, Entry> entries = new HashMap<>(filesToWrite);
        directoryModes.forEach((name, mode) -> entries.put(name, Entry.directory(mode)));
        moves.forEach((name, origin) -> entries.put(origin, Objects.requireNonNull(found.get(name))));
        return new Snapshot(entries);
    }

    private void decideMove(BytePath name, BytePath origin) {
        boolean free = now.get(origin) == null
                || (after.content(origin) != null && Entry.same(now.get(origin), after.get(origin)));
        if (now.skips(name) && free && !now.isBlindTo(origin)) {
            moves.put(name, origin);
        } else if (now.get(name) != null) {
            left.put(name, new PathReason(Kind.ORIGIN_TAKEN, origin.text()));
        }
    }

    private void decideFile(BytePath name, boolean force, Merger merger) throws IOException {
        Entry original = before.content(name);
        Entry edited = after.content(name);
        Entry current = now.content(name);
        if (now.isBlindTo(name)) {
            conflicts.put(name, PathReason.of(Kind.TOO_LARGE_OR_UNREADABLE));
        } else if (Entry.same(current, original)) {
            return;
        } else if (Entry.same(current, edited) || force) {
            if (original == null) {
                filesToRemove.add(name);
            } else {
                filesToWrite.put(name, original);
            }
        } else {
            Optional<Entry> merged = original == null || edited == null || current == null
                    ? Optional.empty()
                    : merger.revert(current, edited, original);
            // Markers would copy a withheld file's lines into a receipt.
            if (merged.isEmpty() && Stream.of(original, edited).noneMatch(side -> side != null && side.withheld())) {
                merged = merger.mark(current, edited, original);
                merged.ifPresent(withMarkers -> marked.add(name));
            }
            if (merged.isEmpty()) {
                conflicts.put(name, PathReason.of(current == null ? Kind.REMOVED_SINCE : Kind.EDITED_SINCE));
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

    private void clearAway(Set<BytePath> clutter) {
        now.entries().forEach((name, entry) -> {
            if (!clutter.isEmpty() && name.isWithin(clutter) && !entry.isSkipped()) {
                (entry.hasContent() ? filesToRemove : directoriesToRemove).add(name);
            }
        });
    }

    /**
     * Adds the missing parent directories, and finds conflicts such as a link where a parent must be, or a directory
     * where a file must be.
     */
    private void makeRoom() {
        for (BytePath name : Stream.of(filesToWrite.keySet(), directoryModes.keySet(), moves.values())
                .flatMap(Collection::stream)
                .toList()) {
            for (BytePath parent : name.ancestors()) {
                if (!now.isDirectory(parent)) {
                    Entry original = directory(before, parent);
                    directoryModes.putIfAbsent(parent, original == null ? USUAL_DIRECTORY_MODE : original.mode());
                }
            }
        }
        for (BytePath name : directoryModes.keySet()) {
            if (now.get(name) != null && !now.isDirectory(name) && !filesToRemove.contains(name)) {
                conflicts.put(name, PathReason.of(Kind.FOLDER_REPLACED));
            } else if (now.get(name) == null
                    && after.get(name.child(BytePath.GIT)) != null
                    && before.get(name.child(BytePath.GIT)) != null) {
                conflicts.put(name, PathReason.of(Kind.REPOSITORY_MOVED));
            }
        }
        for (BytePath name : now.entries().keySet()) {
            if (!filesToRemove.contains(name) && !directoriesToRemove.contains(name)) {
                name.ancestors().forEach(directoriesToRemove::remove);
            }
        }
        Stream.concat(filesToWrite.keySet().stream(), moves.values().stream())
                .forEach(name -> name.ancestors().forEach(directoriesToRemove::remove));
        for (BytePath name : filesToWrite.keySet()) {
            if (now.isDirectory(name) && !directoriesToRemove.contains(name)) {
                conflicts.put(name, PathReason.of(Kind.FOLDER_IN_THE_WAY));
            }
        }
    }

    private static @Nullable Entry directory(Snapshot snapshot, BytePath name) {
        return snapshot.isDirectory(name) ? snapshot.get(name) : null;
    }
}
