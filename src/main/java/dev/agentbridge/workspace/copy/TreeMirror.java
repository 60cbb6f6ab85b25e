package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.BusyFiles;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a copy hold the files that a survey of the workspace found, and nothing else. It skips a file only if both the
 * original and the copied file are unchanged since the last fill. So if a fill is killed, the next one just has more to
 * copy. It never follows a link.
 */
final class TreeMirror {
    private final Relocation places;
    private final FillStamps stamps;
    private final Clones clones;
    private final Cancellation cancellation;
    private final Instant surveyed;
    private final Spared spared;
    private final Queue<Copied> copied = new ConcurrentLinkedQueue<>();

    /** A file that this fill has copied, with the attributes of its source. */
    record Copied(Path file, Stat source) {}

    /** Chooses the copied files that must be newer than anything that was built in the copy. */
    interface Renewal {
        List<Path> choose(List<Copied> files) throws IOException;
    }

    /**
     * The files that a job has installed or built, which a fill keeps for the job's later attempts. A file is replaced
     * after all if the user has changed it in the workspace after {@code since}.
     */
    record Spared(Predicate<BytePath> paths, Instant since) {
        static final Spared NOTHING = new Spared(name -> false, Instant.EPOCH);
    }

    TreeMirror(
            Relocation places,
            FillStamps stamps,
            Clones clones,
            Instant surveyed,
            Spared spared,
            Cancellation cancellation) {
        this.places = places;
        this.stamps = stamps;
        this.clones = clones;
        this.surveyed = surveyed;
        this.spared = spared;
        this.cancellation = cancellation;
    }

    /**
     * Fills the copy, but leaves each repository's {@code .git} as the last job left it. {@link CopyRepository}
     * rebuilds those.
     */
    void fill(TreeSurvey original, Renewal renewal) throws IOException {
        Stat found = Stat.of(places.copy());
        if (found != null && found.kind() != Entry.Kind.DIRECTORY) {
            PrivateFiles.deleteTree(places.copy());
        }
        mirror(original, places.original(), places.copy());
        List<Copied> regular = copied.stream()
                .filter(file -> file.source().kind() == Entry.Kind.FILE)
                .toList();
        SourceTimes.renew(regular.isEmpty() ? List.of() : renewal.choose(regular), places.copy());
        for (Copied file : copied) {
            Stat made = Stat.of(file.file());
            if (made != null && file.source().isSettledAt(surveyed)) {
                stamps.add(file.source().stamp(), made);
            }
        }
        stamps.save();
        if (cancellation.isCancelled()) {
            throw new IOException("it was cancelled");
        }
    }

    private void mirror(TreeSurvey directory, Path from, Path to) throws IOException {
        if (cancellation.isCancelled()) {
            return;
        }
        Stat.setMode(PrivateFiles.createDirectories(to), directory.stat().mode() | 0700);
        Map<Path, TreeSurvey> missing =
                directory.children().stream().collect(Collectors.toMap(TreeSurvey::name, child -> child));
        for (Path present : PrivateFiles.list(to)) {
            if (directory.isRepository() && present.endsWith(".git")) {
                continue;
            }
            TreeSurvey wanted = missing.get(present.getFileName());
            Stat found = Stat.of(present);
            if ((wanted != null && found != null && isAlike(wanted, found)) || isSpared(present, wanted)) {
                missing.remove(present.getFileName());
            } else {
                PrivateFiles.deleteTree(present);
            }
        }
        copy(missing.values().stream().filter(child -> !child.isDirectory()).toList(), from, to);
        // A failure is thrown only after all threads have finished. Otherwise they would go on writing into a copy that
        // the job has released.
        Optional<IOException> failure = directory.children().parallelStream()
                .filter(TreeSurvey::isDirectory)
                .flatMap(child -> {
                    try {
                        mirror(child, from.resolve(child.name()), to.resolve(child.name()));
                        return Stream.<IOException>empty();
                    } catch (IOException e) {
                        return Stream.of(e);
                    }
                })
                .reduce((first, later) -> first);
        if (failure.isPresent()) {
            throw failure.get();
        }
    }

    private boolean isAlike(TreeSurvey wanted, Stat found) {
        if (wanted.isDirectory()) {
            return found.kind() == Entry.Kind.DIRECTORY;
        }
        boolean same = stamps.matched(wanted.stat().stamp(), found);
        if (same) {
            stamps.add(wanted.stat().stamp(), found);
        }
        return same;
    }

    private boolean isSpared(Path present, @Nullable TreeSurvey wanted) {
        return (wanted == null || (!wanted.isDirectory() && wanted.stat().isSettledAt(spared.since())))
                && !present.endsWith(".git")
                && spared.paths().test(BytePath.of(places.copy().relativize(present)));
    }

    private void copy(List<TreeSurvey> files, Path from, Path to) throws IOException {
        Set<Path> cloned = clones.cloneLargest(
                files.stream()
                        .filter(file -> file.stat().kind() == Entry.Kind.FILE)
                        .collect(Collectors.toMap(file -> from.resolve(file.name()), TreeSurvey::bytes)),
                to);
        for (TreeSurvey file : files) {
            Path source = from.resolve(file.name());
            Path target = to.resolve(file.name());
            try {
                if (!cloned.contains(source)) {
                    Files.copy(
                            source,
                            target,
                            LinkOption.NOFOLLOW_LINKS,
                            StandardCopyOption.COPY_ATTRIBUTES,
                            StandardCopyOption.REPLACE_EXISTING);
                }
            } catch (NoSuchFileException | AccessDeniedException goneOrUnreadable) {
                continue;
            } catch (IOException e) {
                if (file.stat().kind() != Entry.Kind.FILE || BusyFiles.canBeRead(source)) {
                    throw e;
                }
                continue;
            }
            Repointing.apply(source, target, file.stat(), places);
            copied.add(new Copied(target, file.stat()));
        }
    }
}
