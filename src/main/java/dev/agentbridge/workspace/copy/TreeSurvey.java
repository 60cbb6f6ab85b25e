package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.Repositories;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a copy of a workspace holds, ignored files included, as one walk found it. The walk follows no link, and
 * leaves out git's own folders, nested work trees, and sockets and the like.
 *
 * @param name the last part of its path
 * @param bytes about what it takes on a disk, with all that is below it
 * @param fingerprint differs once anything at or below it has changed
 */
record TreeSurvey(Path name, Stat stat, List<TreeSurvey> children, boolean isRepository, long bytes, long fingerprint) {
    private static final int BLOCK = 4096;

    /** Gives up past {@code mostFiles}, before the memory is spent on them. */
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

    /** In doubt, it has. */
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

    boolean isDirectory() {
        return stat.kind() == Entry.Kind.DIRECTORY;
    }

    /** Null for one that can't be read. Nearly all the time is system calls, so directories are listed in parallel. */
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
                } else if (found != null && found.kind() != Entry.Kind.SKIPPED) {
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
