package dev.agentbridge.workspace.recording;

import dev.agentbridge.model.Footprint;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Scope;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.tree.Stat;
import dev.agentbridge.workspace.tree.TreeScan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds what a write destroys inside the ignored folders, where people keep data that nothing could make again. Their
 * files are only listed, and never stored or restored. Running programs keep their state in such folders too, and
 * putting back a part of that, such as some of a database's files, would do more harm than the loss.
 */
final class IgnoredFolders {
    private static final Logger LOG = LoggerFactory.getLogger(IgnoredFolders.class);

    /** Dependencies and caches. They hold most ignored files, and walking them would make every write slow. */
    private static final Set<String> MADE_BY_TOOLS = Set.of(
            ".angular",
            ".astro",
            ".cache",
            ".dart_tool",
            ".gradle",
            ".idea",
            ".next",
            ".nuxt",
            ".nyc_output",
            ".output",
            ".parcel-cache",
            ".svelte-kit",
            ".tox",
            ".turbo",
            ".vs",
            ".yarn",
            "DerivedData",
            "Pods",
            "__pycache__",
            "cache",
            "htmlcov",
            "node_modules",
            "playwright-report",
            "test-results");

    /** These names mean a tool's folder only if git ignores that very folder, and not somewhere inside a data folder. */
    private static final Set<String> USUAL_OUTPUT =
            Set.of(".build", "_build", "build", "coverage", "dist", "obj", "target", "vendor");

    /** A tool puts one of these into a cache, a Python environment or a build folder of any name. */
    private static final List<String> MARKS_OF_TOOLS =
            List.of("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "conda-meta");

    /** Running programs rewrite and remove these all the time. */
    private static final Pattern PASSING_FILE =
            Pattern.compile("(?s).*(?:\\.log|\\.pid|\\.lock|-shm|-wal|-journal)|\\.DS_Store");

    private final Path root;

    IgnoredFolders(Path root) {
        this.root = root;
    }

    /** Lists the files in the folders that the first snapshot left out, as the write begins. */
    void list(Snapshot leftOut, LockedFolder folder, SnapshotLimits limits) throws IOException {
        Map<BytePath, Entry> files = new HashMap<>();
        for (BytePath top : leftOut.names(entry -> entry.kind() == Entry.Kind.SKIPPED_DIRECTORY)) {
            if (top.isGit() || USUAL_OUTPUT.contains(top.last().bytes()) || isMadeByATool(top)) {
                continue;
            }
            Scope namesOnly = (name, stat) ->
                    stat.kind() == Entry.Kind.DIRECTORY && !name.isGit() && !isMadeByATool(top.child(name))
                            ? Scope.Decision.COVER
                            : Scope.Decision.SKIP;
            try {
                new TreeScan(top.in(root), namesOnly, Snapshot.EMPTY, limits)
                        .into(folder.objects())
                        .entries()
                        .forEach((name, entry) -> {
                            if (mayBeOnlyCopy(name, entry)) {
                                files.put(top.child(name), entry);
                            }
                        });
            } catch (IOException tooLargeOrUnreadable) {
                // The receipt names every ignored folder as one in which a change may have been missed.
                LOG.debug("The files in {} were not listed", top.text(), tooLargeOrUnreadable);
            }
        }
        if (!files.isEmpty()) {
            folder.write(Part.LISTED, new Snapshot(files));
        }
    }

    /**
     * Stores which of the listed files the job has removed or overwritten, and returns them all. A folder that is gone
     * stands for its files.
     *
     * @param delta the job's other changes, which show the ignored folders that were moved or removed as a whole
     * @param named the paths that the job's editing steps named
     */
    SortedSet<BytePath> storeLosses(Delta delta, Footprint footprint, Set<BytePath> named, LockedFolder folder)
            throws IOException {
        if (!folder.has(Part.LISTED)) {
            return new TreeSet<>();
        }
        Set<BytePath> knownLosses = new HashSet<>(delta.lost());
        knownLosses.addAll(delta.overwritten());
        Map<BytePath, Entry> removed = new HashMap<>();
        Map<BytePath, Entry> overwritten = new HashMap<>();
        for (Map.Entry<BytePath, Entry> file :
                folder.read(Part.LISTED).entries().entrySet()) {
            BytePath name = file.getKey();
            Stat now = statIfReadable(placeNow(name, delta));
            if ((now != null
                            && (name.isGit()
                                    || now.identity() == file.getValue().stamp()))
                    || name.isWithin(knownLosses)) {
                continue;
            }
            boolean isJobs = !footprint.known() || name.isWithin(named);
            if (now == null) {
                BytePath gone = topmostGone(name, delta);
                if (isJobs || mayHaveEmptied(placeNow(gone.parent(), delta), footprint)) {
                    removed.put(gone, file.getValue());
                }
            } else if (isJobs || footprint.periods().stream().anyMatch(now.lastChange()::overlaps)) {
                overwritten.put(name, file.getValue());
            }
        }
        folder.write(Part.LISTED_REMOVED, new Snapshot(removed));
        folder.write(Part.LISTED_OVERWRITTEN, new Snapshot(overwritten));
        SortedSet<BytePath> all = new TreeSet<>(removed.keySet());
        all.addAll(overwritten.keySet());
        return all;
    }

    /** A removal leaves no time of its own. It came no later than the last change to the folder above it. */
    private static boolean mayHaveEmptied(Path folder, Footprint footprint) {
        Stat stat = statIfReadable(folder);
        return footprint.periods().stream()
                .anyMatch(period ->
                        stat == null || !period.from().isAfter(stat.lastChange().to()));
    }

    private BytePath topmostGone(BytePath name, Delta delta) {
        BytePath gone = name;
        while (!gone.parent().equals(BytePath.ROOT)
                && !Files.exists(placeNow(gone.parent(), delta), LinkOption.NOFOLLOW_LINKS)) {
            gone = gone.parent();
        }
        return gone;
    }

    /** Follows the path to where the job has moved its ignored folder, if it has. */
    private Path placeNow(BytePath name, Delta delta) {
        Path path = name.in(root);
        for (Map.Entry<BytePath, BytePath> move : delta.moves().entrySet()) {
            Path origin = move.getValue().in(root);
            if (path.startsWith(origin)) {
                return move.getKey().in(root).resolve(origin.relativize(path));
            }
        }
        return path;
    }

    private static @Nullable Stat statIfReadable(Path path) {
        try {
            return Stat.of(path);
        } catch (IOException folderReplacedOrClosed) {
            return null;
        }
    }

    private static boolean mayBeOnlyCopy(BytePath name, Entry entry) {
        return name.isGit()
                || (entry.kind() == Entry.Kind.SKIPPED
                        && entry.hasUnstoredContent()
                        && !PASSING_FILE.matcher(name.last().bytes()).matches());
    }

    private boolean isMadeByATool(BytePath folder) {
        return MADE_BY_TOOLS.contains(folder.last().bytes())
                || folder.bytes().endsWith(".egg-info")
                || MARKS_OF_TOOLS.stream().map(folder.in(root)::resolve).anyMatch(Files::exists);
    }
}
