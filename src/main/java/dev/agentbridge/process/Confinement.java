package dev.agentbridge.process;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Relocation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a program may read, write and reach, whichever {@link Confiner} enforces it. A path has the level of the nearest
 * listed place at or above it, and is hidden if there is none.
 *
 * @param places real paths, so that a link which appears later opens nothing
 * @param patterns restrictions on files that still have to be looked for, which {@link #settled} does
 * @param network false to leave the program no way to other machines or to this machine's servers
 */
public record Confinement(Map<Path, Level> places, List<Restriction> patterns, boolean network) {
    public enum Level {
        WRITE,
        READ,
        HIDDEN
    }

    /** Lowers the files that a search finds to this level. */
    public record Restriction(FileSearch files, Level level) {}

    public Confinement {
        places = Map.copyOf(places);
        patterns = List.copyOf(patterns);
    }

    /** Starts with everything hidden. */
    public static Confinement closed(boolean network) {
        return new Confinement(Map.of(), List.of(), network);
    }

    /** False for a listed place that is missing, or that has become a link to somewhere else. A sandbox leaves it out. */
    public static boolean isInPlace(Path place) {
        return Files.exists(place) && Folders.real(place).equals(place);
    }

    public Level levelOf(Path path) {
        for (Path at = path; at != null; at = at.getParent()) {
            Level level = places.get(at);
            if (level != null) {
                return level;
            }
        }
        return Level.HIDDEN;
    }

    /** Sets the level of one place. The places listed inside it keep theirs. */
    public Confinement with(Path place, Level level) {
        Map<Path, Level> changed = new TreeMap<>(places);
        changed.put(place, level);
        return new Confinement(changed, patterns, network);
    }

    /** Lowers a place and everything inside it to this level, and raises nothing. */
    public Confinement restricting(Path place, Level most) {
        Map<Path, Level> changed = new TreeMap<>(places);
        changed.put(place, levelOf(place));
        changed.replaceAll((path, level) -> path.startsWith(place) && level.compareTo(most) < 0 ? most : level);
        return new Confinement(changed, patterns, network);
    }

    public Confinement restricting(FileSearch files, Level most) {
        List<Restriction> more = new ArrayList<>(patterns);
        more.add(new Restriction(files, most));
        return new Confinement(places, more, network);
    }

    /**
     * Returns the confinement for a program that starts now, with the files that the patterns find listed as places. If
     * the program works in a private copy, the copy gets the workspace's levels, and the workspace is read-only.
     */
    public Confinement settled(@Nullable Relocation copy) {
        Confinement settled = new Confinement(places, List.of(), network);
        if (copy != null) {
            settled = settled.mirroredIn(copy);
        }
        for (Restriction pattern : patterns) {
            for (Path file : pattern.files().find(copy)) {
                settled = settled.restricting(file, pattern.level());
            }
        }
        return settled;
    }

    /** Returns the listed places that pass the test, each before those inside it. */
    public List<Path> listed(Predicate<Level> levels) {
        return places.keySet().stream()
                .filter(place -> levels.test(levelOf(place)))
                .sorted(Comparator.comparingInt(Path::getNameCount).thenComparing(Comparator.naturalOrder()))
                .toList();
    }

    private Confinement mirroredIn(Relocation copy) {
        Map<Path, Level> both = new TreeMap<>(places);
        both.put(copy.copy(), levelOf(copy.original()));
        places.forEach((place, level) -> {
            if (place.startsWith(copy.original())) {
                both.put(copy.inCopy(place), level);
            }
        });
        return new Confinement(both, patterns, network).restricting(copy.original(), Level.READ);
    }
}
