package dev.agentbridge.workspace.tree;

import dev.agentbridge.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The state of a workspace, or of a part of it. The bytes of its files are in an {@link ObjectStore}. */
public record Snapshot(Map<BytePath, Entry> entries) {
    public static final Snapshot EMPTY = new Snapshot(Map.of());

    /**
     * Reads a stored snapshot and verifies its checksum. That matters because undo would delete the files whose entries
     * were lost.
     */
    public static Snapshot read(Path file) throws IOException {
        return SnapshotFormat.decode(Files.readAllBytes(file), file);
    }

    public static Snapshot readIfPresent(Path file) throws IOException {
        return Files.exists(file) ? read(file) : EMPTY;
    }

    public void write(Path file) throws IOException {
        PrivateFiles.replace(file, SnapshotFormat.encode(this));
    }

    public @Nullable Entry get(BytePath name) {
        return entries.get(name);
    }

    /** Returns the file or link at this path, or null if there is anything else or nothing. */
    public @Nullable Entry content(BytePath name) {
        Entry entry = entries.get(name);
        return entry != null && entry.hasContent() ? entry : null;
    }

    public boolean isDirectory(BytePath name) {
        Entry entry = entries.get(name);
        return entry != null && entry.kind() == Entry.Kind.DIRECTORY;
    }

    /** True if the snapshot can't say what is at this path, because it skipped the path or a directory above it. */
    public boolean isBlindTo(BytePath name) {
        return skips(name) || name.ancestors().stream().anyMatch(this::skips);
    }

    public boolean skips(BytePath name) {
        Entry entry = entries.get(name);
        return entry != null && entry.isSkipped();
    }

    public Snapshot only(Collection<BytePath> names) {
        Map<BytePath, Entry> kept = new HashMap<>();
        for (BytePath name : names) {
            Entry entry = entries.get(name);
            if (entry != null) {
                kept.put(name, entry);
            }
        }
        return new Snapshot(kept);
    }

    public Snapshot without(Collection<BytePath> names) {
        if (names.isEmpty()) {
            return this;
        }
        Map<BytePath, Entry> kept = new HashMap<>(entries);
        names.forEach(kept::remove);
        return new Snapshot(kept);
    }

    public SortedSet<BytePath> names(Predicate<Entry> chosen) {
        SortedSet<BytePath> names = new TreeSet<>();
        entries.forEach((name, entry) -> {
            if (chosen.test(entry)) {
                names.add(name);
            }
        });
        return names;
    }

    /** The root, and each folder that has a {@code .git}. */
    public Set<BytePath> repositoryTops() {
        Set<BytePath> tops = new HashSet<>(Set.of(BytePath.ROOT));
        names(entry -> entry.isSkipped() || entry.withheld()).stream()
                .filter(BytePath::isGit)
                .forEach(name -> tops.add(name.parent()));
        return tops;
    }

    /** Combines two snapshots. Where both have a path, this one's entry wins. */
    public Snapshot over(Snapshot other) {
        Map<BytePath, Entry> both = new HashMap<>(other.entries);
        both.putAll(entries);
        return new Snapshot(both);
    }
}
