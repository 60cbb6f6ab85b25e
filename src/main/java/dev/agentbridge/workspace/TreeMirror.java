package dev.agentbridge.workspace;

import dev.agentbridge.disk.BusyFiles;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Relocation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a copy hold what a survey found, and nothing else. It skips each file that is on both sides as the last fill
 * left it, and trusts nothing else, so a fill that was killed leaves only more to copy. It never follows a link.
 */
final class TreeMirror {
    /** Below this, starting a program costs more than cloning saves. */
    private static final long WORTH_CLONING = 256 * 1024;

    private static final int MOST_CLONED_AT_ONCE = 500;

    private final Relocation places;
    private final Path stampsFile;
    private final Cloner cloner;
    private final Cancellation cancellation;
    private final Instant surveyed;
    private final Spared spared;
    /** For each file that was alike on both sides, its two stamps in one. Sorted. */
    private final long[] alike;

    private final LongStream.Builder alikeNow = LongStream.builder();
    private final Queue<BytePath> repositories = new ConcurrentLinkedQueue<>();
    private volatile boolean clones = true;

    /** What a job has installed or built stays for its later rounds, unless the user has changed that file since then. */
    record Spared(Predicate<BytePath> paths, Instant since) {
        static final Spared NOTHING = new Spared(name -> false, Instant.EPOCH);
    }

    /** Has the file system share the files' blocks with new ones in a directory. False where it can't. */
    interface Cloner {
        boolean clone(List<Path> files, Path directory) throws IOException;
    }

    TreeMirror(
            Relocation places,
            Path stampsFile,
            Cloner cloner,
            Instant surveyed,
            Spared spared,
            Cancellation cancellation)
            throws IOException {
        this.places = places;
        this.stampsFile = stampsFile;
        this.cloner = cloner;
        this.surveyed = surveyed;
        this.spared = spared;
        this.cancellation = cancellation;
        LongBuffer stored = ByteBuffer.wrap(Files.exists(stampsFile) ? Files.readAllBytes(stampsFile) : new byte[0])
                .asLongBuffer();
        alike = new long[stored.remaining()];
        stored.get(alike);
    }

    /** Returns the tops of the repositories below the root, which have no {@code .git} yet. */
    List<BytePath> fill(TreeSurvey original) throws IOException {
        Stat found = Stat.of(places.copy());
        if (found != null && found.kind() != Entry.Kind.DIRECTORY) {
            PrivateFiles.deleteTree(places.copy());
        }
        mirror(original, places.original(), places.copy());
        long[] stamps = alikeNow.build().sorted().toArray();
        ByteBuffer bytes = ByteBuffer.allocate(stamps.length * Long.BYTES);
        bytes.asLongBuffer().put(stamps);
        PrivateFiles.replace(stampsFile, bytes.array());
        if (cancellation.isCancelled()) {
            throw new IOException("it was cancelled");
        }
        return repositories.stream().filter(top -> !top.equals(BytePath.ROOT)).toList();
    }

    private void mirror(TreeSurvey directory, Path from, Path to) throws IOException {
        if (cancellation.isCancelled()) {
            return;
        }
        Stat.setMode(PrivateFiles.createDirectories(to), directory.stat().mode() | 0700);
        if (directory.isRepository()) {
            repositories.add(BytePath.of(places.original().relativize(from)));
        }
        Map<Path, TreeSurvey> missing =
                directory.children().stream().collect(Collectors.toMap(TreeSurvey::name, child -> child));
        for (Path present : PrivateFiles.list(to)) {
            TreeSurvey wanted = missing.get(present.getFileName());
            Stat found = Stat.of(present);
            if ((wanted != null && found != null && isAlike(wanted, found)) || isSpared(present, wanted)) {
                missing.remove(present.getFileName());
            } else {
                PrivateFiles.deleteTree(present);
            }
        }
        copy(missing.values().stream().filter(child -> !child.isDirectory()).toList(), from, to);
        /* A failure waits for the other threads, or they would write on into a copy that has been given up. */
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
        boolean same = Arrays.binarySearch(alike, Stat.mix(wanted.stat().stamp(), found.stamp())) >= 0;
        if (same) {
            noteAlike(wanted.stat(), found);
        }
        return same;
    }

    private boolean isSpared(Path present, @Nullable TreeSurvey wanted) {
        return (wanted == null || (!wanted.isDirectory() && wanted.stat().isSettledAt(spared.since())))
                && !present.endsWith(".git")
                && spared.paths().test(BytePath.of(places.copy().relativize(present)));
    }

    private synchronized void noteAlike(Stat original, Stat copy) {
        alikeNow.add(Stat.mix(original.stamp(), copy.stamp()));
    }

    private void copy(List<TreeSurvey> files, Path from, Path to) throws IOException {
        Set<Path> cloned = cloned(files, from, to);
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
            Stat made = Stat.of(target);
            if (made != null && file.stat().isSettledAt(surveyed)) {
                noteAlike(file.stat(), made);
            }
        }
    }

    private Set<Path> cloned(List<TreeSurvey> files, Path from, Path to) throws IOException {
        List<TreeSurvey> largest = files.stream()
                .filter(file -> clones && file.stat().kind() == Entry.Kind.FILE)
                .sorted(Comparator.comparingLong(TreeSurvey::bytes).reversed())
                .limit(MOST_CLONED_AT_ONCE)
                .toList();
        if (largest.stream().mapToLong(TreeSurvey::bytes).sum() < WORTH_CLONING) {
            return Set.of();
        }
        List<Path> sources =
                largest.stream().map(file -> from.resolve(file.name())).toList();
        if (cloner.clone(sources, to)) {
            return Set.copyOf(sources);
        }
        clones = false;
        return Set.of();
    }
}
