package dev.agentbridge.workspace.tree;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How two snapshots differ.
 *
 * @param changed the paths that differ and that neither snapshot skipped, directories included
 * @param moves for each skipped path that was moved, its old path, keyed by its new one
 * @param uncovered the other skipped paths that are known to have changed, although their content is not stored
 */
public record Delta(
        Snapshot before,
        Snapshot after,
        SortedSet<BytePath> changed,
        SortedMap<BytePath, BytePath> moves,
        SortedSet<BytePath> uncovered) {

    public static Delta between(Snapshot before, Snapshot after) {
        SortedMap<BytePath, BytePath> moves = moves(before, after);
        Snapshot first = before.without(
                moves.values().stream().filter(name -> !after.skips(name)).toList());
        Snapshot second = after.without(moves.keySet());
        Delta delta = new Delta(first, second, new TreeSet<>(), moves, new TreeSet<>());
        int shared = 0;
        for (Map.Entry<BytePath, Entry> named : first.entries().entrySet()) {
            Entry later = second.get(named.getKey());
            shared += later == null ? 0 : 1;
            delta.compare(named.getKey(), named.getValue(), later);
        }
        if (shared < second.entries().size()) {
            second.entries().forEach((name, entry) -> {
                if (first.get(name) == null) {
                    delta.compare(name, null, entry);
                }
            });
        }
        return new Delta(before, after, delta.changed, moves, delta.uncovered);
    }

    /** The changed paths that are a file or a link on either side. */
    public List<BytePath> files() {
        return changed.stream()
                .filter(name -> before.content(name) != null || after.content(name) != null)
                .toList();
    }

    /** Returns the paths that an undo could act on. A move is listed under its new path. */
    public SortedSet<BytePath> names() {
        SortedSet<BytePath> names = new TreeSet<>(changed);
        names.addAll(moves.keySet());
        return names;
    }

    /** Like {@link #names}, but without the changed directories, which users don't count as changes. */
    public SortedSet<BytePath> filesAndMoves() {
        SortedSet<BytePath> names = new TreeSet<>(files());
        names.addAll(moves.keySet());
        return names;
    }

    /**
     * Returns every path that differs, the directories above those paths, and the {@code .git} of each such directory.
     */
    public Set<BytePath> reach() {
        Set<BytePath> differing = names();
        differing.addAll(moves.values());
        differing.addAll(uncovered);
        Set<BytePath> above = new HashSet<>();
        differing.forEach(name -> above.addAll(name.ancestors()));
        Set<BytePath> names = new HashSet<>(differing);
        above.forEach(directory -> names.addAll(List.of(directory, directory.child(BytePath.GIT))));
        return names;
    }

    public Delta only(Predicate<BytePath> chosen) {
        Delta part = new Delta(before, after, new TreeSet<>(changed), new TreeMap<>(moves), new TreeSet<>(uncovered));
        List.of(part.changed, part.moves.keySet(), part.uncovered).forEach(names -> names.removeIf(chosen.negate()));
        return part;
    }

    /** Returns the added files, except those whose content another changed file had before, as after a rename. */
    public Set<BytePath> newContent() {
        List<BytePath> files = files();
        Set<String> old =
                before.only(files).entries().values().stream().map(Entry::id).collect(Collectors.toSet());
        return after.only(files).names(entry -> !old.contains(entry.id())).stream()
                .filter(name -> before.content(name) == null)
                .collect(Collectors.toSet());
    }

    public boolean isWithheld(BytePath name) {
        return Stream.of(before.get(name), after.get(name)).anyMatch(entry -> entry != null && entry.withheld());
    }

    /** Returns the removed paths whose content no snapshot holds, so that undo can't restore them. */
    public List<BytePath> lost() {
        return uncovered.stream()
                .filter(name -> hadUnstoredContent(name) && after.get(name) == null && !after.isBlindTo(name))
                .toList();
    }

    /**
     * Returns the paths whose content was replaced while one of the snapshots skipped them, so that undo can't restore
     * them. A skipped directory counts only if another has taken its place, since a change inside it may be an addition.
     */
    public SortedSet<BytePath> overwritten() {
        SortedSet<BytePath> names = new TreeSet<>();
        for (BytePath name : uncovered) {
            Entry first = before.get(name);
            Entry second = after.get(name);
            if (first != null
                    && second != null
                    && (first.hasContent() || first.hasUnstoredContent())
                    && !(first.kind() == Entry.Kind.SKIPPED_DIRECTORY && Entry.same(first, second))) {
                names.add(name);
            }
        }
        moves.forEach((name, origin) -> {
            Entry first = Objects.requireNonNull(before.get(origin));
            if (first.kind() == Entry.Kind.SKIPPED
                    && first.stamp() != Objects.requireNonNull(after.get(name)).stamp()) {
                names.add(origin);
            } else {
                names.remove(origin);
            }
        });
        return names;
    }

    private boolean hadUnstoredContent(BytePath name) {
        Entry entry = before.get(name);
        return entry != null && entry.hasUnstoredContent();
    }

    /**
     * Finds the skipped paths that were moved, by their inodes. File systems soon reuse an inode, so the size and
     * modification time, or else the file name, must match too.
     */
    private static SortedMap<BytePath, BytePath> moves(Snapshot before, Snapshot after) {
        Map<String, BytePath> departed = new HashMap<>();
        before.entries().forEach((name, entry) -> {
            if (entry.isSkipped() && !entry.id().isEmpty() && !Entry.same(entry, after.get(name))) {
                departed.put(entry.id(), name);
            }
        });
        SortedMap<BytePath, BytePath> moves = new TreeMap<>();
        if (departed.isEmpty()) {
            return moves;
        }
        after.entries().forEach((name, entry) -> {
            BytePath origin = entry.isSkipped() && !before.skips(name) ? departed.get(entry.id()) : null;
            Entry first = origin == null ? null : before.get(origin);
            if (origin != null
                    && first != null
                    && (first.stamp() == entry.stamp() || origin.last().equals(name.last()))) {
                moves.put(name, origin);
            }
        });
        return moves;
    }

    private void compare(BytePath name, @Nullable Entry first, @Nullable Entry second) {
        if ((first != null && first.isSkipped()) || (second != null && second.isSkipped())) {
            // Merely reading a repository changes its .git.
            if (first == null || second == null || (first.stamp() != second.stamp() && !name.isGit())) {
                uncovered.add(name);
            }
        } else if (!Entry.same(first, second) && !before.isBlindTo(name) && !after.isBlindTo(name)) {
            changed.add(name);
        }
    }
}
