package dev.agentbridge.workspace;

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
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One walk over a workspace, which never follows a link and reads only the files that may have changed. */
final class TreeScan {
    private static final int MAX_BYTES_IN_MEMORY = 1 << 20;
    private static final int DIRECTORIES_AT_ONCE = 256;

    private final Path root;
    private final Scope scope;
    private final Snapshot known;
    private final SnapshotLimits limits;
    private final Instant start = Instant.now();
    private final Map<BytePath, Entry> entries = new HashMap<>();
    private final Deque<Found> unlisted = new ArrayDeque<>();
    private final List<Found> unread = new ArrayList<>();
    private final LongStream.Builder inodes = LongStream.builder();

    /** @param known an earlier snapshot, whose objects are still in the store */
    TreeScan(Path root, Scope scope, Snapshot known, SnapshotLimits limits) {
        this.root = root;
        this.scope = scope;
        this.known = known;
        this.limits = limits;
    }

    /** The snapshot is empty when the root is gone, or a link has taken its place. */
    Snapshot into(ObjectStore objects) throws IOException {
        Stat top = Files.isDirectory(root) && root.toRealPath().equals(root) ? Stat.of(root) : null;
        if (top != null) {
            unlisted.add(new Found(BytePath.ROOT, root, top));
            walk();
            if (new Snapshot(entries).skips(BytePath.ROOT)) {
                throw new IOException(root + " can't be listed");
            }
        }
        if (unread.stream().mapToLong(file -> file.stat().size()).sum() > limits.newBytes()) {
            throw new IOException(
                    root + " holds more than " + (limits.newBytes() >> 20) + " MB that git doesn't ignore");
        }
        for (Found file : unread) {
            entries.put(file.name(), read(file.path(), file.stat(), objects, start));
        }
        return new Snapshot(entries);
    }

    /** What can tell, after this scan, which files came from elsewhere. */
    MovedInFiles movedInFiles() {
        return new MovedInFiles(start, inodes.build());
    }

    /** Stores one file or link. One that can't be read is skipped; a store that can't be written is an error. */
    static Entry read(Path path, Stat stat, ObjectStore objects, Instant statTime) throws IOException {
        InputStream opened;
        try {
            opened = stat.kind() == Entry.Kind.LINK
                    ? new ByteArrayInputStream(
                            BytePath.of(Files.readSymbolicLink(path)).toBytes())
                    : Files.newInputStream(path);
        } catch (FileSystemException e) {
            return skipped(Entry.Kind.SKIPPED, stat);
        }
        try (InputStream in = opened) {
            String id = stat.size() <= MAX_BYTES_IN_MEMORY
                    ? objects.addBlob(in.readNBytes(MAX_BYTES_IN_MEMORY))
                    : objects.addBlob(in, stat.size());
            return new Entry(stat.kind(), stat.mode(), id, stat.isSettledAt(statTime) ? stat.stamp() : 0);
        } catch (EOFException e) {
            return skipped(Entry.Kind.SKIPPED, stat);
        }
    }

    /** Nearly all of a warm scan's time is system calls, so directories are listed in parallel. */
    private void walk() throws IOException {
        while (!unlisted.isEmpty()) {
            List<Found> batch = Stream.generate(unlisted::remove)
                    .limit(Math.min(unlisted.size(), DIRECTORIES_AT_ONCE))
                    .toList();
            List<Optional<List<Found>>> listings =
                    batch.parallelStream().map(TreeScan::list).toList();
            for (int i = 0; i < batch.size(); i++) {
                Stat stat = batch.get(i).stat();
                Optional<List<Found>> listing = listings.get(i);
                entries.put(
                        batch.get(i).name(),
                        listing.isPresent()
                                ? new Entry(Entry.Kind.DIRECTORY, stat.mode(), "", 0)
                                : skipped(Entry.Kind.SKIPPED, stat));
                for (Found child : listing.orElse(List.of())) {
                    visit(child);
                }
            }
        }
    }

    /** Empty when the directory can't be read. */
    private static Optional<List<Found>> list(Found directory) {
        List<Found> children = new ArrayList<>();
        try (DirectoryStream<Path> listing = Files.newDirectoryStream(directory.path())) {
            for (Path child : listing) {
                BytePath last = BytePath.of(child.getFileName());
                Stat stat = last.bytes().equals(".git") ? null : Stat.of(child);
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
        BytePath name = found.name();
        Stat stat = found.stat();
        if (entries.size() + unread.size() > limits.paths()) {
            throw new IOException(root + " holds more than " + limits.paths() + " files that git doesn't ignore");
        }
        Scope.Decision verdict = scope.judge(name, found.path(), stat);
        if (verdict == Scope.Decision.SKIP_REPOSITORY) {
            entries.put(name, skipped(Entry.Kind.REPOSITORY, stat));
        } else if (verdict == Scope.Decision.SKIP || stat.kind() == Entry.Kind.SKIPPED) {
            entries.put(name, skipped(Entry.Kind.SKIPPED, stat));
        } else if (stat.kind() == Entry.Kind.DIRECTORY) {
            unlisted.add(found);
        } else {
            inodes.add(stat.inode());
            Entry earlier = known.content(name);
            if (earlier != null && earlier.stamp() == stat.stamp()) {
                entries.put(name, earlier);
            } else {
                unread.add(found);
            }
        }
    }

    private static Entry skipped(Entry.Kind kind, Stat stat) {
        return new Entry(kind, 0, "", stat.identity());
    }

    private record Found(BytePath name, Path path, Stat stat) {}
}
