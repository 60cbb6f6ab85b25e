package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What a job installed or built in the ignored folders of its copy, such as a new package in {@code node_modules}. It
 * never lands, but a held result may not run without it. The next job's fill would delete it, so it is moved to the
 * result's own folder, and put back into any copy in which that result is opened or checked.
 */
final class InstalledFiles {
    private static final long MOST_BYTES = 1L << 30;

    /** Build output that is put back must look older than any source, so that a build tool makes it again. */
    private static final FileTime LONG_AGO = FileTime.from(Instant.parse("2000-01-01T00:00:00Z"));

    private final Path kept;

    InstalledFiles(WriteFolder folder) {
        kept = folder.directory().resolve("installed");
    }

    /**
     * Takes the files that have changed in these folders of the copy since that time. Returns false, and takes none,
     * if they are too large to keep.
     */
    boolean takeFrom(Path copy, Collection<BytePath> ignoredFolders, Instant since) throws IOException {
        List<Path> files = new ArrayList<>();
        long bytes = 0;
        for (BytePath folder : ignoredFolders) {
            for (Map.Entry<Path, Stat> file : filesIn(folder.in(copy)).entrySet()) {
                if (!file.getValue().lastChange().to().isBefore(since)) {
                    files.add(file.getKey());
                    bytes += file.getValue().size();
                }
            }
        }
        if (bytes > MOST_BYTES) {
            return false;
        }
        for (Path file : files) {
            Path target = kept.resolve(copy.relativize(file));
            PrivateFiles.createDirectories(Objects.requireNonNull(target.getParent()));
            Files.move(file, target, StandardCopyOption.REPLACE_EXISTING);
        }
        return true;
    }

    /**
     * Puts the files into a freshly filled copy, except where the user has changed their own since that time.
     *
     * @param madeIn the copy that the files came from, whose path some of them hold
     */
    void addTo(Relocation places, Path madeIn, Instant since) throws IOException {
        Relocation moved = new Relocation(madeIn, List.of(), places.copy(), places.home());
        for (Map.Entry<Path, Stat> file : filesIn(kept).entrySet()) {
            Path name = kept.relativize(file.getKey());
            Path target = places.copy().resolve(name);
            if (isFree(target, places.copy()) && !hasChanged(places.original().resolve(name), since)) {
                PrivateFiles.createDirectories(Objects.requireNonNull(target.getParent()));
                Files.copy(
                        file.getKey(),
                        target,
                        LinkOption.NOFOLLOW_LINKS,
                        StandardCopyOption.COPY_ATTRIBUTES,
                        StandardCopyOption.REPLACE_EXISTING);
                if (!madeIn.equals(places.copy())) {
                    Repointing.apply(madeIn.resolve(name), target, file.getValue(), moved);
                }
                if (file.getValue().kind() == Entry.Kind.FILE) {
                    Files.setLastModifiedTime(target, LONG_AGO);
                }
            }
        }
    }

    void delete() throws IOException {
        PrivateFiles.deleteTree(kept);
    }

    /** False if a folder is at the path, or anything but a folder is above it. A link there could lead out of the copy. */
    private static boolean isFree(Path target, Path copy) {
        return !Files.isDirectory(target, LinkOption.NOFOLLOW_LINKS)
                && Folders.upFrom(target)
                        .skip(1)
                        .takeWhile(folder -> !folder.equals(copy))
                        .allMatch(folder -> Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)
                                || !Files.exists(folder, LinkOption.NOFOLLOW_LINKS));
    }

    private static boolean hasChanged(Path users, Instant since) throws IOException {
        Stat stat = Files.exists(users, LinkOption.NOFOLLOW_LINKS) ? Stat.of(users) : null;
        return stat != null && stat.lastChange().from().isAfter(since);
    }

    /** Lists the files and links below a folder, without following a link or entering a repository's history. */
    private static Map<Path, Stat> filesIn(Path folder) throws IOException {
        Map<Path, Stat> files = new HashMap<>();
        Deque<Path> unseen = new ArrayDeque<>(List.of(folder));
        while (!unseen.isEmpty()) {
            Path path = unseen.pop();
            Stat stat = path.endsWith(".git") ? null : Stat.of(path);
            if (stat != null && stat.kind() == Entry.Kind.DIRECTORY) {
                unseen.addAll(PrivateFiles.list(path));
            } else if (stat != null && stat.kind() != Entry.Kind.SKIPPED) {
                files.put(path, stat);
            }
        }
        return files;
    }
}
