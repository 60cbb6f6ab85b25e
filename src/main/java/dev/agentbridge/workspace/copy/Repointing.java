package dev.agentbridge.workspace.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.BusyFiles;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.ObjectStore;
import dev.agentbridge.workspace.tree.Stat;
import java.io.File;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Rewrites links and installed scripts in a copy that point back to the workspace, so that a check can't pass against
 * the wrong files. {@link LandingPaths} takes that back when a result is stored.
 */
final class Repointing {
    private static final Pattern PYTHON_PATHS = Pattern.compile("pyvenv\\.cfg|.*\\.(pth|egg-link)|__editable__.*\\.py");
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
        return aliases(root, set, text);
    }

    private static List<Path> aliases(Path root, Stream<String> set, String text) {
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

    /**
     * Stores the workspace's link or installed script from which a fill made this entry, and returns its id. Returns
     * empty if the user has changed it since, which shows in that a fill would now make something else of it.
     */
    static Optional<String> sourceOf(BytePath name, Entry made, ObjectStore objects, Relocation places)
            throws IOException {
        Path source = name.in(places.original());
        boolean isLink = made.kind() == Entry.Kind.LINK;
        if (isLink && Files.isSymbolicLink(source)) {
            Path spelt = Files.readSymbolicLink(source);
            Path target = targetInCopy(spelt, source, name.in(places.copy()), places);
            return objects.addBlob(bytesOf(target)).equals(made.id())
                    ? Optional.of(objects.addBlob(bytesOf(spelt)))
                    : Optional.empty();
        }
        boolean isScript = !isLink
                && Files.isRegularFile(source, LinkOption.NOFOLLOW_LINKS)
                && Files.isReadable(source)
                && Files.size(source) <= LARGEST_SCRIPT;
        String text = isScript ? textOf(source).orElse(null) : null;
        if (text == null) {
            return Optional.empty();
        }
        String id = objects.addBlob(text.getBytes(UTF_8));
        Relocation withAliases = new Relocation(
                places.original(), aliases(places.original(), Stream.empty(), text), places.copy(), places.home());
        try {
            return id.equals(made.id())
                            || objects.addBlob(withAliases.inCopy(text).getBytes(UTF_8))
                                    .equals(made.id())
                    ? Optional.of(id)
                    : Optional.empty();
        } catch (Refusal noFillMadeThis) {
            return Optional.empty();
        }
    }

    private static byte[] bytesOf(Path target) {
        return BytePath.of(target).bytes().getBytes(StandardCharsets.ISO_8859_1);
    }

    static void apply(Path source, Path copied, Stat stat, Relocation places) throws IOException {
        if (stat.kind() == Entry.Kind.LINK) {
            link(source, copied, places);
        } else if (stat.size() <= LARGEST_SCRIPT && holdsInstalledPaths(source)) {
            text(copied, stat, places);
        }
    }

    private static void link(Path source, Path copied, Relocation places) throws IOException {
        Path spelt = Files.readSymbolicLink(copied);
        Path target = targetInCopy(spelt, source, copied, places);
        if (!target.equals(spelt)) {
            Files.delete(copied);
            Files.createSymbolicLink(copied, target);
        }
    }

    /** A relative link that leaves the workspace would lead nowhere from the copy, so it is made absolute. */
    private static Path targetInCopy(Path spelt, Path source, Path copied, Relocation places) {
        if (!spelt.isAbsolute() && copied.resolveSibling(spelt).normalize().startsWith(places.copy())) {
            return spelt;
        }
        Path target = source.resolveSibling(spelt);
        return Stream.of(Folders.realParents(target), Folders.real(target))
                .filter(real -> real.startsWith(places.original()))
                .findFirst()
                .map(places::inCopy)
                .orElse(target);
    }

    /** True for the files into which pip and pnpm write the workspace's absolute path. */
    static boolean holdsInstalledPaths(Path file) {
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
                byte[] repointed = places.inCopy(text.get()).getBytes(UTF_8);
                // The file may be read-only, so it is made anew.
                BusyFiles.delete(copied);
                Files.write(copied, repointed);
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
