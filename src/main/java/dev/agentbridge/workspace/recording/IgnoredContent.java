package dev.agentbridge.workspace.recording;

import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.ObjectStore;
import dev.agentbridge.workspace.tree.Snapshot;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Decides what becomes of new ignored files, and follows the content of ignored files to other names. */
public final class IgnoredContent {
    private IgnoredContent() {}

    /**
     * Returns the entries of the later snapshot that must be corrected because of ignored files. A new ignored file is
     * a by-product of the job and doesn't count as a change, unless it was only moved along with its folder. A file
     * that is not ignored, but may hold an ignored file's content, is withheld too.
     */
    public static Snapshot correctionsTo(Delta delta, Set<BytePath> movedIn) {
        Map<BytePath, Boolean> departed = new HashMap<>(Map.of(BytePath.GIT, true));
        delta.files().stream()
                .filter(name -> delta.after().get(name) == null)
                .forEach(name -> departed.merge(name.last(), delta.isWithheld(name), Boolean::logicalOr));
        Map<String, BytePath> secret = new HashMap<>();
        delta.before().entries().forEach((name, entry) -> {
            if (entry.withheld() && !entry.id().equals(ObjectStore.EMPTY_BLOB)) {
                secret.put(entry.id(), name.last());
            }
        });
        // Content that was also in a file which isn't ignored, such as the template of a .env, is no secret.
        if (delta.after().only(delta.files()).entries().values().stream()
                .anyMatch(entry -> secret.containsKey(entry.id()))) {
            delta.before().entries().values().stream()
                    .filter(entry -> !entry.withheld())
                    .forEach(entry -> secret.remove(entry.id()));
        }

        Map<BytePath, Entry> judged = new HashMap<>();
        delta.after().only(delta.files()).entries().forEach((name, entry) -> {
            boolean isNew = delta.before().get(name) == null;
            BytePath twin = secret.get(entry.id());
            boolean fromOwnBackup =
                    !isNew && twin != null && twin.bytes().contains(name.last().bytes());
            if (isNew && entry.withheld() && !departed.containsKey(name.last())) {
                judged.put(name, new Entry(Entry.Kind.SKIPPED, 0, "", entry.id().hashCode(), false));
            } else if (movedIn.contains(name)
                    || (twin != null && !fromOwnBackup)
                    || (isNew && departed.getOrDefault(name.last(), false))) {
                judged.put(name, entry.withheld(true));
            }
        });
        return new Snapshot(judged);
    }
}
