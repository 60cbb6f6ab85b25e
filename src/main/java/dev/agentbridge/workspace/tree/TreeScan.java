package dev.agentbridge.workspace.tree;

import dev.agentbridge.disk.BusyFiles;
import dev.agentbridge.disk.Repositories;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One walk over a workspace, which never follows a link and reads only the files that may have changed. */
public final class TreeScan {
    private static final int MAX_BYTES_IN_MEMORY = 1 << 20;
    private static final int DIRECTORIES_AT_ONCE = 256;

    private final Path root;
    private final Scope scope;
    private final Snapshot known;
    private final SnapshotLimits limits;
    private final Instant start = Instant.now();
    private final Map<BytePath, Entry> entries;
    private final Deque<Found> unlisted = new ArrayDeque<>();
    private final List<Found> unread = new ArrayList<>();
    private final List<Found> ignored = new ArrayList<>();
    private final Set<BytePath> withheld = new HashSet<>();
    private final LongStream.Builder inodes = LongStream.builder();

    /**
     * Prepares a scan.
     *
     * @param known an earlier snapshot, whose objects are still in the store
     */
    public TreeScan(Path root, Scope scope, Snapshot known, SnapshotLimits limits) {
        this.root = root;
        this.scope = scope;
        this.known = known;
        this.limits = limits;
        this.entries = new HashMap<>(2 * known.entries().size());
    }

    /**
     * Takes the snapshot, and stores new content in {@code objects}. The snapshot is empty if the root is gone, or if a
     * link has taken its place.
     */
    public Snapshot into(ObjectStore objects) throws IOException {
        walkFromRoot();
        if (unread.stream().mapToLong(file -> file.stat().size()).sum() > limits.newBytes()) {
            throw new SnapshotLimits.Exceeded(root, (limits.newBytes() >> 20) + " MB");
        }
        for (Found file : unread) {
            Entry entry = read(file.path(), file.stat(), objects, start);
            entries.put(file.name(), entry.withheld(entry.hasContent() && withheld.contains(file.name())));
        }
        return new Snapshot(entries);
    }

    /** The paths that may differ from the earlier snapshot. It reads and stores no file. */
    public Set<BytePath> differing() throws IOException {
        walkFromRoot();
        Set<BytePath> names = new HashSet<>();
        unread.forEach(file -> names.add(file.name()));
        Stream.concat(known.entries().keySet().stream(), entries.keySet().stream())
                .filter(name -> !Objects.equals(known.get(name), entries.get(name)))
                .forEach(names::add);
        return names;
    }

    /** Returns a detector for files that are moved into the workspace after this scan. */
    public MovedInFiles movedInFiles() {
        return new MovedInFiles(start, inodes.build());
    }

    /** Stores one file or link. One that can't be read is skipped; a store that can't be written is an error. */
    public static Entry read(Path path, Stat stat, ObjectStore objects, Instant statTime) throws IOException {
        InputStream opened;
        try {
            opened = stat.kind() == Entry.Kind.LINK
                    ? new ByteArrayInputStream(
                            BytePath.of(Files.readSymbolicLink(path)).toBytes())
                    : Files.newInputStream(path);
        } catch (FileSystemException e) {
            return Entry.skipped(stat);
        }
        try (InputStream in = opened) {
            String id = stat.size() <= MAX_BYTES_IN_MEMORY
                    ? objects.addBlob(in.readNBytes(MAX_BYTES_IN_MEMORY))
                    : objects.addBlob(in, stat.size());
            return new Entry(stat.kind(), stat.mode(), id, stat.isSettledAt(statTime) ? stat.stamp() : 0, false);
        } catch (EOFException e) {
            return Entry.skipped(stat);
        } catch (IOException e) {
            if (stat.kind() != Entry.Kind.FILE || BusyFiles.canBeRead(path)) {
                throw e;
            }
            return Entry.skipped(stat);
        }
    }

    private void walkFromRoot() throws IOException {
        Stat top = Files.isDirectory(root) && root.toRealPath().equals(root) ? Stat.of(root) : null;
        if (top != null) {
            unlisted.add(new Found(BytePath.ROOT, root, top));
            walk();
            if (new Snapshot(entries).skips(BytePath.ROOT)) {
                throw new IOException(root + " can't be listed");
            }
            takeSmallestIgnored();
        }
    }

    /**
     * When few files have changed, nearly all of a scan's time goes to system calls, so directories are listed in
     * parallel.
     */
    private void walk() throws IOException {
        while (!unlisted.isEmpty()) {
            List<Found> batch = Stream.generate(unlisted::remove)
                    .limit(Math.min(unlisted.size(), DIRECTORIES_AT_ONCE))
                    .toList();
            List<Optional<List<Found>>> listings =
                    batch.parallelStream().map(TreeScan::list).toList();
            for (int i = 0; i < batch.size(); i++) {
                Found directory = batch.get(i);
                List<Found> children = listings.get(i).orElse(null);
                if (children == null || (isNestedRepository(directory, children) && !scope.enter(directory.name()))) {
                    entries.put(directory.name(), Entry.skipped(directory.stat()));
                    continue;
                }
                entries.put(directory.name(), Entry.directory(directory.stat().mode()));
                for (Found child : children) {
                    visit(child);
                }
            }
        }
    }

    private static boolean isNestedRepository(Found directory, List<Found> children) {
        return !directory.name().equals(BytePath.ROOT)
                && children.stream().anyMatch(child -> child.name().isGit())
                && Repositories.isTop(directory.path());
    }

    /** Returns empty if the directory can't be read. */
    private static Optional<List<Found>> list(Found directory) {
        List<Found> children = new ArrayList<>();
        try (DirectoryStream<Path> listing = Files.newDirectoryStream(directory.path())) {
            for (Path child : listing) {
                BytePath last = BytePath.of(child.getFileName());
                Stat stat = Stat.of(child);
                if (stat != null) {
                    children.add(new Found(directory.name().child(last), child, stat));
                }
            }
            return Optional.of(children);
        } catch (IOException | DirectoryIteratorException e) {
            return Optional.empty();
        }
    }

    private void visit(Found found) throws IOException {
        if (entries.size() + unread.size() + ignored.size() > limits.paths()) {
            throw new SnapshotLimits.Exceeded(root, limits.paths() + " files");
        }
        Scope.Decision verdict = scope.judge(found.name(), found.stat());
        if (verdict == Scope.Decision.SKIP || found.stat().kind() == Entry.Kind.SKIPPED) {
            entries.put(found.name(), Entry.skipped(found.stat()));
        } else if (found.stat().kind() == Entry.Kind.DIRECTORY) {
            unlisted.add(found);
        } else if (verdict == Scope.Decision.WITHHOLD_IF_ROOM) {
            ignored.add(found);
        } else {
            take(found, verdict == Scope.Decision.WITHHOLD);
        }
    }

    private void takeSmallestIgnored() {
        ignored.sort(Comparator.comparingLong(file -> file.stat().size()));
        long bytes = 0;
        for (int i = 0; i < ignored.size(); i++) {
            Found file = ignored.get(i);
            bytes += file.stat().size();
            if (i < SnapshotLimits.IGNORED_FILES && bytes <= SnapshotLimits.IGNORED_BYTES) {
                take(file, true);
            } else {
                entries.put(file.name(), Entry.skipped(file.stat()));
            }
        }
    }

    private void take(Found file, boolean withhold) {
        if (withhold) {
            withheld.add(file.name());
        } else {
            inodes.add(file.stat().inode());
        }
        Entry earlier = known.content(file.name());
        if (earlier != null && earlier.stamp() == file.stat().stamp()) {
            entries.put(file.name(), earlier.withheld(withhold));
        } else {
            unread.add(file);
        }
    }

    private record Found(BytePath name, Path path, Stat stat) {}
}
