package dev.agentbridge.agents.codex;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Relocation;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** One entry of a permission profile's {@code filesystem} table, with its place worked out for one directory. */
record ProfileRule(Place place, Level level, Path source) {
    /** If two rules name the same place, Codex obeys the one whose level comes later in this list. */
    enum Level {
        READ,
        WRITE,
        DENY
    }

    sealed interface Place {
        /** Returns the real paths at which the place starts. A symbolic link has two: its own, and its target's. */
        List<Path> starts();
    }

    /**
     * A place that Codex knows by a name, such as {@code :tmpdir}. {@code starts} is empty if we can't tell where it
     * is.
     */
    record Named(String name, List<Path> starts) implements Place {}

    /** A file, or a folder with all that is in it. */
    record Tree(Path path, List<Path> starts) implements Place {
        static Tree at(Path path) {
            return new Tree(
                    path,
                    Stream.of(Folders.realParents(path), Folders.real(Folders.realParents(path)))
                            .distinct()
                            .toList());
        }
    }

    /** The files below a folder that match a pattern. Only a denial can have such a place. */
    record Matches(Path folder, String glob) implements Place {
        @Override
        public List<Path> starts() {
            return List.of(folder);
        }
    }

    boolean isTemporaryFolder() {
        return place instanceof Named named && List.of(":tmpdir", ":slash_tmp").contains(named.name());
    }

    ProfileRule with(Level other) {
        return new ProfileRule(place, other, source);
    }

    /** Returns the rules that have the same effect in a private copy as this rule has in the workspace. */
    Stream<ProfileRule> inCopy(Relocation places) {
        Path original = Folders.real(places.original());
        Path copy = Folders.real(places.copy());
        Stream<? extends Place> moved = Stream.empty();
        if (place instanceof Tree tree) {
            moved = tree.starts().stream()
                    .filter(start -> start.startsWith(original))
                    .map(start -> Tree.at(copy.resolve(original.relativize(start))));
        } else if (place instanceof Matches matches && matches.folder().startsWith(original)) {
            moved = Stream.of(new Matches(copy.resolve(original.relativize(matches.folder())), matches.glob()));
        } else if (place instanceof Matches matches && original.startsWith(matches.folder())) {
            moved = Globs.seenFrom(original, matches.folder(), matches.glob()).stream()
                    .map(glob -> new Matches(copy, glob));
        }
        return moved.map(there -> new ProfileRule(there, level, source));
    }
}
