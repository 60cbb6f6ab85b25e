package dev.agentbridge.workspace.recording;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.Footprint.Period;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Separates a job's changes from those that someone else made meanwhile, by the time of each change. A file keeps only
 * the time of its last change, and a deleted file keeps none. So the workspace is also scanned after each of the
 * agent's commands. Such a scan is called a look here.
 */
final class Authorship {
    /** File times may lag by this much, because file systems read a coarser clock than ours. */
    static final Duration TICK = Duration.ofMillis(20);

    private static final Period ANY_TIME = new Period(Instant.MIN, Instant.MAX);

    private final Path root;
    private final Snapshot first;
    private final Instant began;
    private final Map<BytePath, Set<Period>> changeTimes = new HashMap<>();

    /** The paths that had no usable change time at the last look, usually because they were deleted. */
    private final Set<BytePath> undated = new HashSet<>();

    private Instant lastLook;

    Authorship(Path root, Snapshot first, Instant began) {
        this.root = root;
        this.first = first;
        this.began = began.minus(TICK);
        this.lastLook = this.began;
    }

    /**
     * Notes when each of these paths changed. Call it with the paths that a look found to differ from the first
     * snapshot.
     */
    synchronized void saw(Collection<BytePath> differing, Instant lookBegan) {
        Map<BytePath, Period> folders = new HashMap<>();
        Map<BytePath, Optional<Period>> newFolders = new HashMap<>();
        for (BytePath name : differing) {
            Optional<Period> own = changeTime(name);
            if (own.isPresent()) {
                undated.remove(name);
                if (!changeTimes.containsKey(name)) {
                    // The file may have been edited elsewhere and moved here later with its folder, so a new folder's
                    // time counts too.
                    name.ancestors().stream()
                            .filter(above -> first.get(above) == null)
                            .flatMap(above -> newFolders.computeIfAbsent(above, this::changeTime).stream())
                            .filter(time -> time.from().isAfter(own.get().from()))
                            .forEach(time -> note(name, time));
                }
                note(name, own.get());
            } else if ((first.get(name) == null || !Files.exists(name.in(root), LinkOption.NOFOLLOW_LINKS))
                    && undated.add(name)) {
                // The file was deleted, or moved along with its folder. Both change the time of a folder above it.
                note(name, folders.computeIfAbsent(name.parent(), this::sinceLastLook));
            }
        }
        lastLook = Collections.max(List.of(lastLook, lookBegan));
    }

    /**
     * Returns the changed paths that someone other than the job changed. {@code directory} is where the job's agent
     * worked.
     */
    synchronized Set<BytePath> others(Delta delta, Footprint footprint, Path directory, Instant lookBegan) {
        Set<BytePath> others = new TreeSet<>();
        if (footprint.known()) {
            others.addAll(delta.names());
            others.addAll(delta.uncovered());
            saw(others, lookBegan);
            Set<BytePath> named = named(footprint, directory);
            List<BytePath> own = others.stream()
                    .filter(name -> name.isWithin(named) || changedDuring(name, footprint.periods()))
                    .toList();
            for (BytePath name : own) {
                others.remove(name);
                name.ancestors().forEach(others::remove);
            }
        }
        return others;
    }

    private boolean changedDuring(BytePath name, List<Period> periods) {
        return changeTimes.getOrDefault(name, Set.of(ANY_TIME)).stream()
                .anyMatch(time -> time.equals(ANY_TIME) || periods.stream().anyMatch(time::overlaps));
    }

    private void note(BytePath name, Period time) {
        changeTimes.computeIfAbsent(name, any -> new HashSet<>()).add(time);
    }

    private Period sinceLastLook(BytePath folder) {
        BytePath at = folder;
        while (!at.equals(BytePath.ROOT) && !(first.isDirectory(at) && Files.isDirectory(at.in(root)))) {
            at = at.parent();
        }
        return changeTime(at)
                .filter(time -> !time.to().isBefore(lastLook.minus(TICK)))
                .map(time -> new Period(lastLook, Collections.max(List.of(lastLook, time.to()))))
                .orElse(ANY_TIME);
    }

    /**
     * Returns the path's change time, or empty if that is not within the job. On a network share whose clock is wrong,
     * it may never be.
     */
    private Optional<Period> changeTime(BytePath name) {
        try {
            return Optional.ofNullable(Stat.of(name.in(root)))
                    .map(Stat::lastChange)
                    .filter(new Period(began, Instant.now())::overlaps);
        } catch (IOException unreadable) {
            return Optional.empty();
        }
    }

    /**
     * Returns the paths that the agent's editing steps named. An edit through a link counts for both the link and its
     * target.
     */
    Set<BytePath> named(Footprint footprint, Path directory) {
        Set<BytePath> named = new HashSet<>();
        for (String spelt : footprint.paths()) {
            try {
                Path path = directory.resolve(spelt);
                Stream.of(Folders.real(path), Folders.realParents(path))
                        .forEach(real -> BytePath.under(root, real).ifPresent(named::add));
            } catch (InvalidPathException outsideTheLocale) {
                named.add(BytePath.ROOT);
            }
        }
        return named;
    }
}
