package dev.agentbridge.workspace.recording;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.OpenFiles;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.workspace.history.IgnoredLosses;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.StoredChanges;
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
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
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
    private static final Set<String> USUAL_OUTPUT = Set.of(
            ".build",
            "_build",
            "_site",
            "bin",
            "build",
            "cjs",
            "coverage",
            "dist",
            "esm",
            "lib",
            "obj",
            "target",
            "vendor");

    /** Compilers write to {@code out}, and so do people's experiments, so there a file's name has to decide. */
    private static final Pattern BUILT_FILE =
            Pattern.compile("(?s)out/.*\\.(?:[cm]?js|d\\.ts|map|css|html|class|jar|[oad]|so|wasm)");

    /** A tool puts one of these into a cache, a Python environment or a build folder of any name. */
    private static final List<String> MARKS_OF_TOOLS =
            List.of("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "conda-meta");

    /** Running programs rewrite and remove these all the time. */
    private static final Pattern PASSING_FILE =
            Pattern.compile("(?s).*(?:\\.log|\\.pid|\\.lock|-shm|-journal)|\\.DS_Store");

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
            try {
                files.putAll(filesIn(top, folder, limits));
                files.put(top, Objects.requireNonNull(leftOut.get(top)));
            } catch (IOException tooLargeOrUnreadable) {
                // The receipt names every ignored folder as one in which a change may have been missed.
                LOG.debug("The files in {} were not listed", top.text(), tooLargeOrUnreadable);
            }
        }
        if (!files.isEmpty()) {
            folder.write(Part.LISTED, new Snapshot(files));
        }
    }

    private Map<BytePath, Entry> filesIn(BytePath top, LockedFolder folder, SnapshotLimits limits) throws IOException {
        Scope namesOnly =
                (name, stat) -> stat.kind() == Entry.Kind.DIRECTORY && !name.isGit() && !isMadeByATool(top.child(name))
                        ? Scope.Decision.COVER
                        : Scope.Decision.SKIP;
        Snapshot found = new TreeScan(top.in(root), namesOnly, Snapshot.EMPTY, limits).into(folder.objects());
        return found.entries().entrySet().stream()
                .filter(file -> mayBeOnlyCopy(file.getKey(), file.getValue()))
                .filter(file -> !BUILT_FILE
                        .matcher(top.last().child(file.getKey()).bytes())
                        .matches())
                .collect(Collectors.toMap(file -> top.child(file.getKey()), Map.Entry::getValue));
    }

    /**
     * Stores which of the listed files the job has removed or overwritten.
     *
     * @param changes the job's other changes, which show what it moved
     * @param named the paths that the job's editing steps named
     */
    void storeLosses(StoredChanges changes, Footprint footprint, Set<BytePath> named, LockedFolder folder)
            throws IOException {
        if (!folder.has(Part.LISTED)) {
            return;
        }
        Snapshot listed = folder.read(Part.LISTED);
        Set<BytePath> tops = IgnoredLosses.ignoredFoldersIn(listed);
        Delta delta = changes.delta();
        // A file that was only moved into view is no loss, since undo leaves it there.
        Set<Long> movedIntoView = changes.movedIn().stream()
                .map(name -> statIfReadable(name.in(root)))
                .filter(Objects::nonNull)
                .map(Stat::identity)
                .collect(Collectors.toSet());
        // Nearly all of the time goes to system calls, so they are made in parallel.
        List<Map.Entry<BytePath, Entry>> changed = listed.entries().entrySet().parallelStream()
                .filter(file -> !tops.contains(file.getKey())
                        && hasChanged(file.getKey(), file.getValue(), delta)
                        && !movedIntoView.contains(file.getValue().stamp()))
                .toList();
        Set<BytePath> removed = new HashSet<>();
        Set<BytePath> overwritten = new HashSet<>();
        for (Map.Entry<BytePath, Entry> file : changed) {
            BytePath name = file.getKey();
            Stat now = statIfReadable(placeNow(name, delta));
            boolean isJobs = !footprint.known() || name.isWithin(named);
            // What is written to an open database reaches only its journal, which goes again when the database is
            // closed.
            Optional<BytePath> database = OpenFiles.databaseOf(name.bytes()).map(BytePath::new);
            if (now == null) {
                if (database.isEmpty() && (isJobs || mayHaveRemoved(placeNow(name, delta), footprint))) {
                    removed.add(name);
                }
            } else if (isJobs || footprint.periods().stream().anyMatch(now.lastChange()::overlaps)) {
                overwritten.add(database.orElse(name));
            }
        }
        folder.write(Part.LISTED_REMOVED, listed.only(removed).over(listed.only(tops)));
        folder.write(Part.LISTED_OVERWRITTEN, listed.only(overwritten));
    }

    /** Merely reading a repository changes its {@code .git}, so only its removal counts. */
    private boolean hasChanged(BytePath name, Entry listed, Delta delta) {
        Stat now = statIfReadable(placeNow(name, delta));
        return now == null || (!name.isGit() && now.identity() != listed.stamp());
    }

    /** A removal leaves no time of its own. It came no later than the last change to the nearest folder above it. */
    private static boolean mayHaveRemoved(Path file, Footprint footprint) {
        Instant latest = Folders.upFrom(file)
                .map(IgnoredFolders::statIfReadable)
                .filter(Objects::nonNull)
                .findFirst()
                .map(folder -> folder.lastChange().to())
                .orElse(Instant.MAX);
        return footprint.periods().stream().anyMatch(period -> !period.from().isAfter(latest));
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
