package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.Repositories;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A listing of everything that a copy of the workspace should hold, ignored files included. It is made in one walk,
 * which follows no link and leaves out git's own folders, nested work trees, and special files such as sockets. A
 * junction on Windows is listed as {@code SKIPPED}.
 *
 * @param name the last part of this file's or folder's path
 * @param bytes roughly the disk space that it takes, with everything below it
 * @param fingerprint a hash that changes when any file at or below it changes
 */
record TreeSurvey(Path name, Stat stat, List<TreeSurvey> children, boolean isRepository, long bytes, long fingerprint) {
    private static final int BLOCK = 4096;

    /**
     * Walks the tree. It throws once it has seen more than {@code mostFiles} files, before a huge tree can use up the
     * memory.
     */
    static TreeSurvey of(Path root, int mostFiles) throws IOException {
        Stat top = Stat.of(root);
        AtomicInteger room = new AtomicInteger(mostFiles);
        TreeSurvey whole = top == null ? null : directory(root, top, room);
        if (whole == null) {
            throw new IOException(root + " can't be listed");
        }
        if (room.get() < 0) {
            throw new IOException("it holds more than the limit of " + mostFiles + " files");
        }
        return whole;
    }

    /** True if the tree no longer has this fingerprint, or if it can't be surveyed. */
    static boolean hasChanged(Path root, long fingerprint) {
        try {
            return of(root, Copy.MOST_FILES).fingerprint() != fingerprint;
        } catch (IOException e) {
            return true;
        }
    }

    /** About what a file of this size takes on a disk. */
    static long onDisk(long size) {
        return (size + BLOCK - 1) / BLOCK * BLOCK;
    }

    /** The tops of the repositories below this directory, which is at {@code path}. Inner ones come before outer ones. */
    Stream<Path> repositoriesBelow(Path path) {
        return children.stream().filter(TreeSurvey::isDirectory).flatMap(child -> {
            Path top = path.resolve(child.name());
            return Stream.concat(child.repositoriesBelow(top), child.isRepository() ? Stream.of(top) : Stream.empty());
        });
    }

    /**
     * Throws if there is a junction below this directory. Java can't make one, and a check would fail or pass wrongly in
     * a copy that lacks it.
     */
    void requireNoJunction() throws IOException {
        Optional<Path> junction = junctionBelow();
        if (junction.isPresent()) {
            throw new IOException(junction.get() + " is a junction or another special folder, which can't be copied");
        }
    }

    private Optional<Path> junctionBelow() {
        for (TreeSurvey child : children) {
            Optional<Path> found = child.stat().kind() == Entry.Kind.SKIPPED
                    ? Optional.of(child.name())
                    : child.junctionBelow().map(child.name()::resolve);
            if (found.isPresent()) {
                return found;
            }
        }
        return Optional.empty();
    }

    /** The disk space that everything in this folder takes, or 0 if it is no folder. */
    static long bytesIn(Path folder) throws IOException {
        return Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)
                ? of(folder, Integer.MAX_VALUE).bytes()
                : 0;
    }

    /** Like the fingerprint, but of only the files that are not left out. {@code path} is this entry's, from the root. */
    long fingerprintWithout(Predicate<BytePath> leftOut, BytePath path) {
        if (leftOut.test(path)) {
            return 0;
        }
        return isDirectory()
                ? children.stream()
                        .mapToLong(child -> child.fingerprintWithout(leftOut, path.child(BytePath.of(child.name()))))
                        .sum()
                : fingerprint;
    }

    boolean isDirectory() {
        return stat.kind() == Entry.Kind.DIRECTORY;
    }

    /**
     * Returns null for a directory that can't be read. Nearly all the time goes to system calls, so directories are
     * listed in parallel.
     */
    private static @Nullable TreeSurvey directory(Path path, Stat stat, AtomicInteger room) {
        List<TreeSurvey> children = new ArrayList<>();
        Map<Path, Stat> directories = new HashMap<>();
        boolean isRepository = false;
        try (DirectoryStream<Path> listing = Files.newDirectoryStream(path)) {
            for (Path child : listing) {
                Stat found = room.get() < 0 ? null : Stat.of(child);
                if (child.endsWith(".git")) {
                    isRepository = Repositories.isTop(path);
                } else if (found != null && found.kind() == Entry.Kind.DIRECTORY) {
                    directories.put(child, found);
                } else if (found != null && (found.kind() != Entry.Kind.SKIPPED || Files.isDirectory(child))) {
                    room.decrementAndGet();
                    children.add(new TreeSurvey(
                            child.getFileName(),
                            found,
                            List.of(),
                            false,
                            onDisk(found.size()),
                            Stat.mix(found.stamp(), child.hashCode())));
                }
            }
        } catch (IOException | DirectoryIteratorException e) {
            return null;
        }
        children.addAll(directories.entrySet().parallelStream()
                .map(below -> directory(below.getKey(), below.getValue(), room))
                .filter(Objects::nonNull)
                .filter(below -> !below.isRepository() || !isLinkedWorkTree(path.resolve(below.name())))
                .toList());
        return new TreeSurvey(
                path.getFileName(),
                stat,
                children,
                isRepository,
                BLOCK + children.stream().mapToLong(TreeSurvey::bytes).sum(),
                children.stream().mapToLong(TreeSurvey::fingerprint).sum());
    }

    private static boolean isLinkedWorkTree(Path top) {
        return Repositories.pointedAt(top.resolve(".git"))
                .filter(git -> Files.exists(git.resolve("commondir")))
                .isPresent();
    }
}
