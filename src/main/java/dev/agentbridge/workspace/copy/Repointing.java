package dev.agentbridge.workspace.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.ObjectStore;
import dev.agentbridge.workspace.tree.Stat;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Rewrites links and installed scripts in a copy that point back to the workspace, so that a check can't pass against
 * the wrong files. When a result is stored, it also turns the copy's paths back into the workspace's.
 */
final class Repointing {
    private static final Pattern PYTHON_PATHS = Pattern.compile("pyvenv\\.cfg|.*\\.(pth|egg-link)|__editable__.*\\.py");
    /** Python reads each line of these as one path, so a space in it does no harm. */
    private static final Pattern PATH_LISTS = Pattern.compile("pyvenv\\.cfg|.*\\.(pth|egg-link)");

    private static final int LARGEST_SCRIPT = 1 << 20;

    private static final Pattern ABSOLUTE_PATH = Pattern.compile("(?<![\\w.~/-])/[^\\s\"'`:;,()<>]+");
    private static final int MOST_PATHS = 1000;

    private Repointing() {}

    /**
     * Finds the other paths by which the environment or this text reaches the root, such as /tmp/app for
     * /private/tmp/app.
     */
    static List<Path> aliases(Path root, Environment environment, String text) {
        Stream<String> set = environment.variables().entrySet().stream()
                .filter(variable -> Relocation.holdsPlaces(variable.getKey()))
                .flatMap(variable -> Stream.of(variable.getValue().split(File.pathSeparator, -1)));
        Stream<String> named = ABSOLUTE_PATH.matcher(text).results().map(MatchResult::group);
        return Stream.concat(set, named)
                .distinct()
                .limit(MOST_PATHS)
                .map(File::new)
                .filter(File::isAbsolute)
                .flatMap(file -> Stream.iterate(file, Objects::nonNull, File::getParentFile))
                .distinct()
                .filter(File::isDirectory)
                .map(File::toPath)
                .filter(folder ->
                        !folder.startsWith(root) && Folders.real(folder).equals(root))
                .toList();
    }

    /** What becomes of a link or a file of the copy when it lands. */
    sealed interface Translated {
        /** The content doesn't mention the copy's path, so it lands as it is. */
        record Unchanged() implements Translated {}

        record Repointed(String content) implements Translated {}

        /**
         * The content mentions the copy's path, which is left in. The file may be a script, and a shell would split the
         * workspace's path in that place.
         */
        record Unsafe() implements Translated {}
    }

    static Translated inOriginal(Entry entry, Path copied, ObjectStore objects, Relocation places) throws IOException {
        String text;
        if (entry.kind() == Entry.Kind.LINK) {
            ByteArrayOutputStream target = new ByteArrayOutputStream();
            objects.copy(entry.id(), target);
            text = target.toString(UTF_8);
        } else {
            text = Files.size(copied) <= LARGEST_SCRIPT ? textOf(copied).orElse("") : "";
        }
        String repointed = places.inOriginal(text);
        if (repointed.equals(text)) {
            return new Translated.Unchanged();
        }
        boolean holdsOnlyPaths = entry.kind() == Entry.Kind.LINK
                || PATH_LISTS.matcher(copied.getFileName().toString()).matches();
        return holdsOnlyPaths || places.isSafeInOriginal(text)
                ? new Translated.Repointed(repointed)
                : new Translated.Unsafe();
    }

    static void apply(Path source, Path copied, Stat stat, Relocation places) throws IOException {
        if (stat.kind() == Entry.Kind.LINK) {
            link(source, copied, places);
        } else if (stat.size() <= LARGEST_SCRIPT && holdsInstalledPaths(source)) {
            text(copied, stat, places);
        }
    }

    /** A relative link that leaves the workspace would lead nowhere from the copy, so it is made absolute. */
    private static void link(Path source, Path copied, Relocation places) throws IOException {
        Path spelt = Files.readSymbolicLink(copied);
        if (!spelt.isAbsolute() && copied.resolveSibling(spelt).normalize().startsWith(places.copy())) {
            return;
        }
        Path target = source.resolveSibling(spelt);
        Path inside = Stream.of(Folders.realParents(target), Folders.real(target))
                .filter(real -> real.startsWith(places.original()))
                .findFirst()
                .orElse(null);
        if (inside != null || !spelt.isAbsolute()) {
            Files.delete(copied);
            Files.createSymbolicLink(copied, inside == null ? target : places.inCopy(inside));
        }
    }

    /** True for the files into which pip and pnpm write the workspace's absolute path. */
    private static boolean holdsInstalledPaths(Path file) {
        Path folder = Objects.requireNonNull(file.getParent());
        return PYTHON_PATHS.matcher(file.getFileName().toString()).matches()
                || folder.endsWith("node_modules/.bin")
                || ((folder.endsWith("bin") || folder.endsWith("Scripts"))
                        && Files.exists(folder.resolveSibling("pyvenv.cfg")));
    }

    private static void text(Path copied, Stat stat, Relocation places) throws IOException {
        Optional<String> text = textOf(copied).filter(places::namesOriginal);
        if (text.isPresent()) {
            try {
                PrivateFiles.replace(copied, places.inCopy(text.get()).getBytes(UTF_8));
            } catch (Refusal needsQuoting) {
                throw new IOException(
                        places.copy().relativize(copied) + " reaches the workspace through a link, and the copy's path"
                                + " would need quoting there. Install it again from the workspace's own path",
                        needsQuoting);
            }
            Stat.setMode(copied, stat.mode());
        }
    }

    private static Optional<String> textOf(Path file) throws IOException {
        try {
            return Optional.of(Files.readString(file)).filter(text -> text.indexOf(0) < 0);
        } catch (CharacterCodingException binary) {
            return Optional.empty();
        }
    }
}
