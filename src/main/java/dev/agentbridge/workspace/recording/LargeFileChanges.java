package dev.agentbridge.workspace.recording;

import dev.agentbridge.workspace.history.KeptFiles;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.ObjectStore;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.tree.Stat;
import dev.agentbridge.workspace.tree.TreeScan;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Brings the {@link KeptFiles} that a job has deleted or overwritten into its snapshots, so that the diff, undo and
 * redo treat them as any other file. Only a job that destroys a large file pays for storing it.
 */
final class LargeFileChanges {
    private final Path root;
    private final SnapshotLimits limits;

    /** What earlier snapshots of this job have stored already, as it was before the job. */
    private final Map<BytePath, Entry> originals = new HashMap<>();

    LargeFileChanges(Path root, SnapshotLimits limits) {
        this.root = root;
        this.limits = limits;
    }

    /** Returns the delta with the content of those files on both sides, as far as the limits allow. */
    Delta addTo(Delta delta, LockedFolder folder) throws IOException {
        if (delta.uncovered().isEmpty()) {
            return delta;
        }
        KeptFiles kept = KeptFiles.in(folder);
        Map<BytePath, Entry> before = new HashMap<>();
        Map<BytePath, Entry> after = new HashMap<>();
        long bytesLeft = limits.newBytes();
        for (BytePath name : delta.uncovered()) {
            Entry listed = kept.list().get(name);
            if (listed == null
                    || delta.moves().containsValue(name)
                    || delta.after().isBlindTo(name.parent())) {
                continue;
            }
            Stat old = Stat.of(kept.directory().resolve(listed.id()));
            Stat now = delta.after().get(name) == null ? null : Stat.of(name.in(root));
            long bytes = size(old) + size(now);
            if (old == null || !fits(old) || (now != null && !fits(now)) || bytes > bytesLeft) {
                continue;
            }
            Entry original = original(name, listed, old, kept, folder.objects());
            if (original == null) {
                continue;
            }
            bytesLeft -= bytes;
            Entry current = now == null ? null : TreeScan.read(name.in(root), now, folder.objects(), Instant.now());
            if (current != null && current.hasContent()) {
                after.put(name, current.withheld(listed.withheld()));
            }
            before.put(name, original);
        }
        return before.isEmpty()
                ? delta
                : Delta.between(new Snapshot(before).over(delta.before()), new Snapshot(after).over(delta.after()));
    }

    /** Stores the kept file. Returns null if it no longer holds what the job found, or can't be read. */
    private @Nullable Entry original(BytePath name, Entry listed, Stat stat, KeptFiles kept, ObjectStore objects)
            throws IOException {
        Entry known = originals.get(name);
        if (known != null && objects.has(known.id())) {
            return known;
        }
        Path file = kept.intact(name).orElse(null);
        if (file == null) {
            return null;
        }
        Entry read = TreeScan.read(file, stat, objects, Instant.now());
        // A program may still have a deleted file open, and write to it while we read.
        if (!read.hasContent() || kept.intact(name).isEmpty()) {
            return null;
        }
        Entry original = new Entry(Entry.Kind.FILE, listed.mode(), read.id(), 0, listed.withheld());
        originals.put(name, original);
        return original;
    }

    private boolean fits(Stat stat) {
        return (stat.kind() == Entry.Kind.FILE || stat.kind() == Entry.Kind.LINK)
                && stat.size() <= limits.grownFileBytes();
    }

    private static long size(@Nullable Stat stat) {
        return stat == null ? 0 : stat.size();
    }
}
