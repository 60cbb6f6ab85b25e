package dev.agentbridge.workspace;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * How two snapshots differ.
 *
 * @param changed the paths, directories included, that both snapshots can speak for and that differ
 * @param uncovered the skipped paths that visibly changed
 */
record Delta(Snapshot before, Snapshot after, SortedSet<BytePath> changed, SortedSet<BytePath> uncovered) {
    static Delta between(Snapshot before, Snapshot after) {
        Delta delta = new Delta(before, after, new TreeSet<>(), new TreeSet<>());
        before.entries().forEach((name, entry) -> delta.compare(name, entry, after.get(name)));
        after.entries().forEach((name, entry) -> {
            if (before.get(name) == null) {
                delta.compare(name, null, entry);
            }
        });
        return delta;
    }

    /** The changed paths that are a file or a link on either side. */
    List<BytePath> files() {
        return changed.stream()
                .filter(name -> before.content(name) != null || after.content(name) != null)
                .toList();
    }

    /** The changed paths and the directories above them. */
    Set<BytePath> reach() {
        Set<BytePath> names = new HashSet<>(changed);
        changed.forEach(name -> names.addAll(name.ancestors()));
        return names;
    }

    private void compare(BytePath name, @Nullable Entry first, @Nullable Entry second) {
        if ((first != null && first.isSkipped()) || (second != null && second.isSkipped())) {
            if (first == null || !first.equals(second)) {
                uncovered.add(name);
            }
        } else if (!Entry.same(first, second) && !before.isBlindTo(name) && !after.isBlindTo(name)) {
            changed.add(name);
        }
    }
}
