package dev.agentbridge.workspace;

import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The sentences that tell a receipt's reader what the diff leaves out. */
final class DiffNotes {
    private static final int MAX_NAMES = 5;

    private DiffNotes() {}

    static List<String> on(Workspace workspace, Delta delta, Set<BytePath> movedIn) {
        List<String> notes = new ArrayList<>();
        if (workspace.repository() != null && !workspace.isWholeRepository()) {
            notes.add("The diff covers only " + workspace.root() + ", not the repository around it.");
        }
        List<BytePath> repositories = delta.after().entries().entrySet().stream()
                .filter(named -> named.getValue().kind() == Entry.Kind.REPOSITORY)
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
        if (!repositories.isEmpty()) {
            notes.add("Submodules and nested repositories are outside the diff and undo: " + list(repositories) + ".");
        }
        Set<BytePath> uncovered = new TreeSet<>(delta.uncovered());
        repositories.forEach(uncovered::remove);
        if (!uncovered.isEmpty()) {
            notes.add("Also changed, but ignored, too large or unreadable, and so outside the diff and undo: "
                    + list(uncovered) + ".");
        }
        if (!movedIn.isEmpty()) {
            notes.add("Moved in from an ignored path or from outside, so undo leaves them in place: " + list(movedIn)
                    + ".");
        }
        return notes;
    }

    private static String list(Collection<BytePath> names) {
        String first = names.stream()
                .limit(MAX_NAMES)
                .map(name -> Excerpts.oneLine(name.text(), 100))
                .collect(Collectors.joining(", "));
        return names.size() > MAX_NAMES ? first + " and " + (names.size() - MAX_NAMES) + " more" : first;
    }
}
