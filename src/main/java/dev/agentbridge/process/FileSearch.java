package dev.agentbridge.process;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PathPatterns;
import dev.agentbridge.model.Relocation;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files that a pattern covers, for a sandbox that takes only plain paths.
 *
 * @param depth how many levels below the folder a match can be
 */
public record FileSearch(Path folder, int depth, Predicate<Path> covers) {
    /** The kernel's own folders hold nobody's files, and a walk through them may never end. */
    private static final List<Path> SKIPPED = List.of(Path.of("/proc"), Path.of("/sys"), Path.of("/dev"));

    /** {@code glob} is in {@code .gitignore} syntax, and starts at the folder. */
    public static FileSearch of(Path folder, String glob) {
        int depth = glob.contains("**") ? Integer.MAX_VALUE : glob.split("/", -1).length;
        return new FileSearch(folder, depth, PathPatterns.of(folder, List.of("/" + glob))::matches);
    }

    /** Returns the real paths of the matches, and of the files in the copy that would match in the workspace. */
    List<Path> find(@Nullable Relocation copy) {
        List<Path> found = new ArrayList<>();
        walk(folder, depth, UnaryOperator.identity(), found);
        if (copy != null
                && (folder.startsWith(copy.original()) || copy.original().startsWith(folder))) {
            Path start = folder.startsWith(copy.original()) ? copy.inCopy(folder) : copy.copy();
            walk(start, depth, file -> copy.original().resolve(copy.copy().relativize(file)), found);
        }
        return found;
    }

    private void walk(Path directory, int levels, UnaryOperator<Path> asNamed, List<Path> found) {
        for (File entry : Objects.requireNonNullElse(directory.toFile().listFiles(), new File[0])) {
            Path file = entry.toPath();
            if (covers.test(asNamed.apply(file))) {
                found.add(Folders.real(file));
            } else if (levels > 1 && !SKIPPED.contains(file) && Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS)) {
                walk(file, levels - 1, asNamed, found);
            }
        }
    }
}
