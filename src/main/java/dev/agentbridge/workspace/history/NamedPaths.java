package dev.agentbridge.workspace.history;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the changes that a caller means by a list of files and folders. */
public final class NamedPaths {
    private NamedPaths() {}

    /**
     * Returns the given paths relative to the workspace's root. A relative path is tried first from {@code typedIn},
     * and then from the root, which is how a receipt shows it. A path that matches no change is a {@link Refusal}.
     */
    public static Set<BytePath> in(Delta delta, List<String> paths, Path root, @Nullable Path typedIn) {
        return in(delta, paths, root, null, typedIn);
    }

    /** The same for a result that is open in {@code copy}, where a path stands for its counterpart in the workspace. */
    public static Set<BytePath> in(
            Delta delta, List<String> paths, Path root, @Nullable Path copy, @Nullable Path typedIn) {
        Set<BytePath> named = new TreeSet<>();
        Map<String, Set<BytePath>> changed = new HashMap<>();
        for (BytePath name : paths.isEmpty() ? Set.<BytePath>of() : delta.names()) {
            for (BytePath spelling : List.of(name, delta.moves().getOrDefault(name, name))) {
                changed.computeIfAbsent(spelling.text(), text -> new HashSet<>())
                        .add(name);
                spelling.ancestors()
                        .forEach(above -> changed.computeIfAbsent(above.text(), text -> new HashSet<>())
                                .add(above));
            }
        }
        for (String path : paths) {
            named.addAll(Stream.of(typedIn, root)
                    .filter(Objects::nonNull)
                    .map(base -> changed.get(fromRoot(path, base, root, copy)))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseThrow(() -> new Refusal(
                            "\"" + Excerpts.oneLine(path, 200) + "\" is not among the changed paths, which are: "
                                    + (delta.filesAndMoves().isEmpty() ? "none" : BytePath.list(delta.filesAndMoves()))
                                    + ".")));
        }
        return named;
    }

    private static String fromRoot(String path, Path base, Path root, @Nullable Path copy) {
        try {
            Path file = Folders.realParents(Folders.real(base).resolve(path).normalize());
            return BytePath.under(copy != null && file.startsWith(copy) ? copy : root, file)
                    .map(BytePath::text)
                    .orElse("/");
        } catch (InvalidPathException outsideTheLocale) {
            return path;
        }
    }
}
