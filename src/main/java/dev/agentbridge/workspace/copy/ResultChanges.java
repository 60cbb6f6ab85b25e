package dev.agentbridge.workspace.copy;

import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What an isolated job changed in its copy. The state before and the state after are stored in one file, so that
 * a kill can't leave one of them updated and the other not.
 */
record ResultChanges(Delta delta) {
    static final ResultChanges NONE = new ResultChanges(Delta.between(Snapshot.EMPTY, Snapshot.EMPTY));

    static ResultChanges of(Snapshot both) {
        return new ResultChanges(Delta.between(side(both, "-"), side(both, "+")));
    }

    /** Both sides as one snapshot, in which each path starts with "-" for before or "+" for after. */
    Snapshot asOneSnapshot() {
        Map<BytePath, Entry> both = new HashMap<>();
        delta.before().entries().forEach((name, entry) -> both.put(new BytePath("-" + name.bytes()), entry));
        delta.after().entries().forEach((name, entry) -> both.put(new BytePath("+" + name.bytes()), entry));
        return new Snapshot(both);
    }

    /** Adds an earlier result's changes, for the paths that this result doesn't change. */
    ResultChanges over(ResultChanges earlier) {
        Delta rest = earlier.delta.only(name -> !delta.changed().contains(name));
        return new ResultChanges(
                Delta.between(both(delta.before(), rest.before(), rest), both(delta.after(), rest.after(), rest)));
    }

    private static Snapshot both(Snapshot own, Snapshot earlier, Delta rest) {
        return own.without(rest.changed()).over(earlier.only(rest.reach()));
    }

    StoredChanges asChanges() {
        return new StoredChanges(delta, Set.of(), Set.of());
    }

    /**
     * Returns the changes with before and after swapped. Landing reuses the code for undo, because undoing the reversed
     * changes makes the original ones.
     */
    Delta reversed() {
        return Delta.between(delta.after(), delta.before());
    }

    private static Snapshot side(Snapshot both, String mark) {
        return new Snapshot(both.entries().entrySet().stream()
                .filter(named -> named.getKey().bytes().startsWith(mark))
                .collect(Collectors.toMap(
                        named -> new BytePath(named.getKey().bytes().substring(1)), Map.Entry::getValue)));
    }
}
