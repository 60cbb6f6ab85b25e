package dev.agentbridge.config;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * Finds the rules files in every folder that a program could reach from a directory. That includes folders that git
 * ignores, nested repositories and the targets of links, so git can't do this search for us.
 */
final class RulesSearch {
    private static final int MOST_ENTRIES = 5_000_000;

    /** Each entry costs a system call, so a level of the tree with this many folders is shared between threads. */
    private static final int FOLDERS_FOR_THREADS = 32;

    private final String name;
    private final Path home;
    private final Set<Path> found = new ConcurrentSkipListSet<>();
    private final Set<Path> linkTargets = new ConcurrentSkipListSet<>();
    private final AtomicLong entries = new AtomicLong();

    RulesSearch(String name, Path home) {
        this.name = name;
        this.home = home;
    }

    /**
     * Returns the rules files below {@code directory}, which must be a real path. The directory's own file and the
     * files above it are left out.
     */
    List<Path> below(Path directory) {
        Set<Path> searched = new HashSet<>();
        Deque<Path> trees = new ArrayDeque<>(List.of(directory));
        while (!trees.isEmpty()) {
            Path tree = trees.removeFirst();
            if (Folders.upFrom(tree).noneMatch(searched::contains)) {
                Folders.upFrom(tree)
                        .flatMap(folder -> fileOf(folder, name).stream())
                        .forEach(found::add);
                // A link up to the home directory or to / would have us search the whole disk for every call.
                if (Files.isDirectory(tree)
                        && (tree.equals(directory) || !(home.startsWith(tree) && directory.startsWith(tree)))) {
                    searched.add(tree);
                    search(tree, directory);
                    trees.addAll(linkTargets);
                    linkTargets.clear();
                }
            }
        }
        Folders.upFrom(directory).forEach(folder -> fileOf(folder, name).ifPresent(found::remove));
        return List.copyOf(found);
    }

    /**
     * Returns the rules file of one folder. A linked worktree lacks the file if it was never committed, so the main
     * checkout's file applies to it. A broken link counts as a file, because ignoring it would drop its rules silently.
     */
    static Optional<Path> fileOf(Path folder, String name) {
        return ownFile(folder, name)
                .or(() -> folder.resolve(".git").toFile().isFile()
                        ? ownFile(Repositories.mainWorkTree(folder), name)
                        : Optional.empty());
    }

    /** Asking for the file by its name also finds it on a disk that ignores letter case. */
    private static Optional<Path> ownFile(Path folder, String name) {
        return Optional.of(folder.resolve(name)).filter(file -> Files.exists(file, LinkOption.NOFOLLOW_LINKS));
    }

    private void search(Path tree, Path directory) {
        List<Path> level = List.of(tree);
        while (!level.isEmpty()) {
            level = foldersIn(level);
            if (entries.get() > MOST_ENTRIES) {
                throw new Refusal(directory + " holds more than 5 million files, too many to search for " + name
                        + " files that may forbid this call. " + Advice.USE_PROJECT_FOLDER);
            }
        }
    }

    private List<Path> foldersIn(List<Path> level) {
        Queue<Path> waiting = new ConcurrentLinkedQueue<>(level);
        Queue<Path> next = new ConcurrentLinkedQueue<>();
        Runnable work = () -> {
            for (Path folder = waiting.poll();
                    folder != null && entries.get() <= MOST_ENTRIES;
                    folder = waiting.poll()) {
                list(folder, next);
            }
        };
        int helpers = level.size() < FOLDERS_FOR_THREADS
                ? 0
                : Math.min(4, Runtime.getRuntime().availableProcessors()) - 1;
        List<CompletableFuture<Void>> helping = IntStream.range(0, helpers)
                .mapToObj(any -> CompletableFuture.runAsync(work, task -> new Thread(task, "rules-search").start()))
                .toList();
        work.run();
        helping.forEach(CompletableFuture::join);
        return List.copyOf(next);
    }

    private void list(Path folder, Queue<Path> folders) {
        int count = 0;
        try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
            for (Path child : children) {
                count++;
                look(child, folders);
            }
        } catch (IOException | DirectoryIteratorException e) {
            // The agent runs as the same user, so it can't list this folder either. It could still guess at names.
        }
        entries.addAndGet(count);
        fileOf(folder, name).ifPresent(found::add);
    }

    private void look(Path entry, Queue<Path> folders) {
        try {
            BasicFileAttributes kind =
                    Files.readAttributes(entry, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            // Java reports a junction on Windows as both a directory and "other".
            if (kind.isSymbolicLink() || (kind.isDirectory() && kind.isOther())) {
                linkTargets.add(entry.toRealPath());
            } else if (kind.isDirectory() && !entry.endsWith(".git")) {
                folders.add(entry);
            }
        } catch (IOException e) {
            // A broken link, or a file that has just been deleted, leads nowhere.
        }
    }
}
