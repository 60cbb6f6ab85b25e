package dev.agentbridge.agents;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PathPatterns;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A pattern for one place on the disk, split where its wildcards begin: {@code /srv/keys/*.pem} has the start
 * {@code /srv/keys} and the rest {@code *.pem}.
 *
 * @param rest the part from the first name with a wildcard, in {@code .gitignore} syntax, or empty if there is none
 */
public record AnchoredGlob(Path start, String rest) {
    /** Splits a glob that is relative to {@code base}, whether or not it has a leading slash. */
    public static AnchoredGlob of(Path base, String glob) {
        Deque<String> names = new ArrayDeque<>(List.of(glob.split("/+", -1)));
        names.removeIf(String::isEmpty);
        Path start = base;
        try {
            while (!names.isEmpty() && !names.getFirst().matches("(?s).*(?<!\\\\)[*?\\[].*")) {
                start = start.resolve(names.getFirst().replaceAll("\\\\(.)", "$1"));
                names.removeFirst();
            }
        } catch (InvalidPathException e) {
            // The name is not a valid path on this system, so it stays part of the pattern.
        }
        return new AnchoredGlob(start.normalize(), String.join("/", names));
    }

    /** Escapes a path so that characters such as the brackets in {@code [old] shop} are not read as wildcards. */
    public static String escape(String path) {
        return path.replaceAll("[*?\\[\\]\\\\]", "\\\\$0");
    }

    /** True if the pattern covers its start and everything below that. */
    public boolean isWholeFolder() {
        return rest.isEmpty() || rest.equals("**");
    }

    public boolean leadsThroughLink() {
        return !realStart().equals(start);
    }

    /**
     * Returns a test for whether the pattern covers a file or a folder above it. The pattern's start counts both as it
     * is written and with its links resolved.
     */
    public Predicate<Path> matcher() {
        List<PathPatterns> spellings =
                Stream.of(start, realStart()).distinct().map(this::patternsAt).toList();
        return file -> spellings.stream().anyMatch(patterns -> patterns.matches(file));
    }

    /**
     * What the pattern covers under this folder, as patterns that start there. For the folder {@code /srv/shop}, the
     * pattern {@code /srv/s?op/.env} gives {@code .env}, {@code /srv} gives {@code **}, and {@code /etc} gives none.
     */
    public Set<String> inside(Path folder) {
        Set<String> patterns = new LinkedHashSet<>();
        List<String> names = rest.isEmpty() ? List.of() : List.of(rest.split("/", -1));
        for (Path from : List.of(start, realStart())) {
            if (from.startsWith(folder)) {
                List<String> below = new ArrayList<>();
                namesBetween(folder, from).forEach(name -> below.add(escape(name)));
                below.addAll(names);
                descend(below, List.of(), patterns);
            } else if (folder.startsWith(from)) {
                descend(names, namesBetween(from, folder), patterns);
            }
        }
        return patterns;
    }

    /** Matches the first names of a pattern against these folders, and adds each possible remainder to {@code left}. */
    private void descend(List<String> names, List<String> folders, Set<String> left) {
        if (names.isEmpty() || folders.isEmpty()) {
            left.add(names.isEmpty() ? "**" : String.join("/", names));
            return;
        }
        List<String> laterNames = names.subList(1, names.size());
        List<String> laterFolders = folders.subList(1, folders.size());
        if (names.get(0).equals("**")) {
            descend(laterNames, folders, left);
            descend(names, laterFolders, left);
        } else if (PathPatterns.of(start, List.of("/" + names.get(0))).matches(start.resolve(folders.get(0)))) {
            descend(laterNames, laterFolders, left);
        }
    }

    private static List<String> namesBetween(Path above, Path below) {
        return IntStream.range(above.getNameCount(), below.getNameCount())
                .mapToObj(index -> below.getName(index).toString())
                .toList();
    }

    private Path realStart() {
        return Folders.real(Folders.realParents(start));
    }

    private PathPatterns patternsAt(Path folder) {
        Path top = Objects.requireNonNull(folder.getRoot());
        StringBuilder line = new StringBuilder();
        folder.forEach(name -> line.append('/').append(escape(name.toString())));
        if (!rest.isEmpty() || line.isEmpty()) {
            line.append('/').append(rest.isEmpty() ? "*" : rest);
        }
        return PathPatterns.of(top, List.of(line.toString()));
    }
}
