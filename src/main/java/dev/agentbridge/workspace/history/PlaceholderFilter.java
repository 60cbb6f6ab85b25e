package dev.agentbridge.workspace.history;

import dev.agentbridge.store.Placeholders;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.ObjectStore;
import dev.agentbridge.workspace.tree.Snapshot;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Keeps a sandbox's {@link Placeholders} out of a snapshot that is taken while its command runs, as for a diff. */
public final class PlaceholderFilter {

    private static final int OWNER_MAY_WRITE = 0200;

    private PlaceholderFilter() {}

    public static Snapshot appliedTo(Snapshot snapshot, Path root, Path state) {
        return snapshot.without(Placeholders.expected(state).stream()
                .flatMap(path -> BytePath.under(root, path).stream())
                .filter(name -> isPlaceholder(snapshot.get(name)))
                .toList());
    }

    private static boolean isPlaceholder(@Nullable Entry entry) {
        return entry != null && entry.id().equals(ObjectStore.EMPTY_BLOB) && (entry.mode() & OWNER_MAY_WRITE) == 0;
    }
}
