package dev.agentbridge.workspace.history;

import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The files that a write destroyed inside ignored folders. No snapshot holds them.
 *
 * @param folders the ignored folders that were listed
 */
public record IgnoredLosses(Path root, Set<BytePath> folders, Set<BytePath> removed, Set<BytePath> overwritten) {
    /** Leaves out each removed file that someone has made again. */
    public static IgnoredLosses in(WriteFolder folder, Path root) throws IOException {
        Snapshot removed = folder.readIfPresent(Part.LISTED_REMOVED);
        Set<BytePath> folders = ignoredFoldersIn(removed);
        return new IgnoredLosses(
                root,
                folders,
                removed.without(folders).entries().keySet().stream()
                        .filter(name -> isGone(name, root))
                        .collect(Collectors.toSet()),
                folder.readIfPresent(Part.LISTED_OVERWRITTEN).entries().keySet());
    }

    /** A stored list has an entry for each ignored folder, beside those for its files and for any {@code .git} in it. */
    public static Set<BytePath> ignoredFoldersIn(Snapshot list) {
        Set<BytePath> folders = list.names(entry -> entry.kind() == Entry.Kind.SKIPPED_DIRECTORY);
        folders.removeIf(BytePath::isGit);
        return folders;
    }

    public IgnoredLosses only(Predicate<BytePath> chosen) {
        return new IgnoredLosses(
                root,
                folders,
                removed.stream().filter(chosen).collect(Collectors.toSet()),
                overwritten.stream().filter(chosen).collect(Collectors.toSet()));
    }

    /** Names the removed files briefly. A folder that is gone stands for all that was in it, up to the ignored folder itself. */
    public SortedSet<BytePath> removedInBrief() {
        SortedSet<BytePath> names = new TreeSet<>();
        for (BytePath name : removed) {
            BytePath gone = name;
            while (!folders.contains(gone) && !gone.parent().equals(BytePath.ROOT) && isGone(gone.parent(), root)) {
                gone = gone.parent();
            }
            names.add(gone);
        }
        return names;
    }

    private static boolean isGone(BytePath name, Path root) {
        return !Files.exists(name.in(root), LinkOption.NOFOLLOW_LINKS);
    }
}
