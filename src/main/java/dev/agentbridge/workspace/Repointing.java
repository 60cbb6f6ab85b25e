package dev.agentbridge.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Relocation;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Mends what would lead from a copy back to the user's code, so that a check can't pass against the wrong files. */
final class Repointing {
    private static final Pattern PYTHON_PATHS = Pattern.compile("pyvenv\\.cfg|.*\\.(pth|egg-link)|__editable__.*\\.py");
    private static final int LARGEST_SCRIPT = 1 << 20;

    private Repointing() {}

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

    /** What pip and pnpm write the workspace's path into. */
    private static boolean holdsInstalledPaths(Path file) {
        Path folder = Objects.requireNonNull(file.getParent());
        return PYTHON_PATHS.matcher(file.getFileName().toString()).matches()
                || folder.endsWith("node_modules/.bin")
                || ((folder.endsWith("bin") || folder.endsWith("Scripts"))
                        && Files.exists(folder.resolveSibling("pyvenv.cfg")));
    }

    private static void text(Path copied, Stat stat, Relocation places) throws IOException {
        String text;
        try {
            text = Files.readString(copied);
        } catch (CharacterCodingException binary) {
            return;
        }
        if (places.namesOriginal(text) && text.indexOf(0) < 0) {
            PrivateFiles.replace(copied, places.inCopy(text).getBytes(UTF_8));
            Stat.setMode(copied, stat.mode());
        }
    }
}
