package dev.agentbridge.workspace.history;

import dev.agentbridge.disk.Repositories;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * Chooses the ignored folders that one scan looks into. People keep data and secrets in such folders, which nothing
 * could make again. Most ignored files, though, are dependencies and build output, and walking those would make every
 * write slow.
 */
public final class IgnoredFolders {
    private static final int MOST_PATHS_IN_ONE = 5_000;
    private static final int MOST_PATHS_IN_ALL = 20_000;

    /** Names such as {@code out}, {@code bin} and {@code tmp} are missing, because people use those for their own files too. */
    private static final Set<String> TOOLS_FOLDERS = Set.of(
            ".angular",
            ".build",
            ".cache",
            ".dart_tool",
            ".gradle",
            ".idea",
            ".next",
            ".nuxt",
            ".nyc_output",
            ".parcel-cache",
            ".svelte-kit",
            ".tox",
            ".turbo",
            ".vs",
            ".yarn",
            "DerivedData",
            "Pods",
            "__pycache__",
            "_build",
            "build",
            "coverage",
            "dist",
            "log",
            "logs",
            "node_modules",
            "obj",
            "target",
            "vendor");

    /** A tool puts one of these files into a cache, a Python environment or a build folder of any name. */
    private static final List<String> TOOLS_MARKS =
            List.of("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "conda-meta");

    private final Path root;
    private final Set<BytePath> entered = new HashSet<>();
    private int pathsLeft = MOST_PATHS_IN_ALL;

    public IgnoredFolders(Path root) {
        this.root = root;
    }

    /** Lists the folders that a snapshot left out although they may hold the user's own files. */
    public static Set<BytePath> unseenIn(Snapshot snapshot, Path root) {
        Set<BytePath> folders = snapshot.names(entry -> entry.kind() == Entry.Kind.SKIPPED_DIRECTORY);
        folders.removeIf(name -> name.isGit() || belongsToATool(name.in(root)));
        return folders;
    }

    /**
     * True if the folder, or anything in it, passes the test. It follows no link, and leaves out git's history, what
     * belongs to a tool, and what can't be read.
     */
    public static boolean holds(Path folder, Predicate<Stat> test) {
        Deque<Path> unlisted = new ArrayDeque<>();
        if (visit(folder, test, unlisted)) {
            return true;
        }
        while (!unlisted.isEmpty()) {
            try (DirectoryStream<Path> listing = Files.newDirectoryStream(unlisted.pop())) {
                for (Path child : listing) {
                    if (!child.endsWith(".git") && visit(child, test, unlisted)) {
                        return true;
                    }
                }
            } catch (IOException | DirectoryIteratorException unreadable) {
                // The other folders can still be listed.
            }
        }
        return false;
    }

    /** Decides whether the scan looks into this ignored folder. Ask about a folder before those inside it. */
    boolean enter(BytePath name) {
        Path folder = name.in(root);
        boolean wanted = !belongsToATool(folder)
                && !Repositories.isTop(folder)
                && (entered.contains(name.parent()) || hasRoomFor(folder));
        if (wanted) {
            entered.add(name);
        }
        return wanted;
    }

    /** True for a path directly inside a folder that the scan has entered. */
    boolean includes(BytePath name) {
        return !entered.isEmpty() && entered.contains(name.parent());
    }

    private boolean hasRoomFor(Path folder) {
        int most = Math.min(MOST_PATHS_IN_ONE, pathsLeft);
        AtomicInteger paths = new AtomicInteger();
        if (holds(folder, any -> paths.incrementAndGet() > most)) {
            return false;
        }
        pathsLeft -= paths.get();
        return true;
    }

    private static boolean visit(Path path, Predicate<Stat> test, Deque<Path> unlisted) {
        try {
            Stat stat = Stat.of(path);
            if (stat != null && stat.kind() == Entry.Kind.DIRECTORY) {
                if (belongsToATool(path)) {
                    return false;
                }
                unlisted.add(path);
            }
            return stat != null && test.test(stat);
        } catch (IOException unreadable) {
            return false;
        }
    }

    private static boolean belongsToATool(Path folder) {
        return TOOLS_FOLDERS.contains(String.valueOf(folder.getFileName()))
                || TOOLS_MARKS.stream().map(folder::resolve).anyMatch(Files::exists);
    }
}
