package dev.agentbridge.workspace.undo;

import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.PathReason.Kind;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Snapshot;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The part of a job's changes that one undo takes back.
 *
 * @param named the paths that the caller gave
 * @param left the paths that the undo would otherwise cover but leaves alone, each with its reason
 * @param doubtful the added files that may be the user's, unless the caller has asked for those very files
 */
record UndoChoice(Delta delta, Set<BytePath> named, SortedMap<BytePath, PathReason> left, Set<BytePath> doubtful) {

    /**
     * Chooses the changes at or below the given paths, or all changes if none is given. Naming a file undoes it even if
     * there is a reason to leave it alone. Naming a folder does that only if there is nothing else in it to undo.
     *
     * @param lost what the job removed that nothing can restore
     */
    static UndoChoice of(StoredChanges stored, Set<BytePath> paths, List<BytePath> lost, UndoRequest request) {
        Delta within = stored.delta().only(name -> paths.isEmpty() || name.isWithin(paths));
        SortedMap<BytePath, PathReason> left = reasonsToLeave(stored, lost, request.all());
        Set<BytePath> doubtful = new HashSet<>(request.all() ? Set.of() : stored.unnamed());
        doubtful.removeAll(paths);
        left.keySet().retainAll(within.names());
        Set<BytePath> narrowing = new HashSet<>();
        within.filesAndMoves().stream()
                .filter(name -> !left.containsKey(name))
                .forEach(name -> narrowing.addAll(name.ancestors()));
        Set<BytePath> insisted =
                paths.stream().filter(path -> !narrowing.contains(path)).collect(Collectors.toSet());
        left.keySet().removeIf(name -> name.isWithin(insisted));
        if (request.keepDoubtful()) {
            doubtful.forEach(name -> left.putIfAbsent(name, PathReason.of(Kind.APPEARED_DURING_A_COMMAND)));
        }

        Set<BytePath> chosen = new HashSet<>(within.names());
        chosen.removeAll(left.keySet());
        // A directory that the job made is removed along with the last file in it.
        Snapshot before = stored.delta().before();
        List.copyOf(chosen)
                .forEach(name -> name.ancestors().stream()
                        .filter(above -> before.get(above) == null)
                        .forEach(chosen::add));
        chosen.addAll(stored.delta().uncovered());
        left.keySet().retainAll(within.filesAndMoves());
        return new UndoChoice(stored.delta().only(chosen::contains), paths, left, doubtful);
    }

    boolean takes(BytePath name) {
        return delta.changed().contains(name) || delta.moves().containsKey(name);
    }

    private static SortedMap<BytePath, PathReason> reasonsToLeave(
            StoredChanges stored, List<BytePath> lost, boolean all) {
        SortedMap<BytePath, PathReason> left = new TreeMap<>();

        if (!lost.isEmpty()) {
            PathReason why = new PathReason(Kind.MAY_HOLD_LOST_CONTENT, BytePath.list(lost));
            stored.own().newContent().forEach(name -> left.put(name, why));
        }
        stored.movedIn().forEach(name -> left.put(name, PathReason.of(Kind.MOVED_IN)));
        if (!all) {
            stored.others().forEach(name -> left.put(name, PathReason.of(Kind.CHANGED_BY_SOMEONE_ELSE)));
        }
        return left;
    }
}
