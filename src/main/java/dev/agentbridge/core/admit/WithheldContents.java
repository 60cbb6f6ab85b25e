package dev.agentbridge.core.admit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.secret.QuotedLines;
import dev.agentbridge.secret.SecretFiles;
import dev.agentbridge.text.Unicode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the withheld files of a project, so that what a text quotes from them can be hidden. */
final class WithheldContents {
    private static final int MOST_ENTRIES = 250_000;
    private static final int MOST_BYTES_OF_A_FILE = 1 << 20;
    private static final long MOST_BYTES = 32L << 20;

    /**
     * People often deny these to save an agent's time. They hold copies of ordinary code and the very reports that a
     * check prints, so looking for their lines would hide most of any output.
     */
    private static final Set<String> GENERATED = Set.of(
            ".agent-bridge",
            ".cache",
            ".git",
            ".gradle",
            ".next",
            ".venv",
            "__pycache__",
            "build",
            "coverage",
            "dist",
            "logs",
            "node_modules",
            "out",
            "target",
            "venv");

    private record Source(Path file, Withheld verdict) {}

    private final FileRules rules;
    private @Nullable List<Source> inProject;

    WithheldContents(FileRules rules) {
        this.rules = rules;
    }

    /**
     * Finds what the text quotes, and reports each file that it quotes.
     *
     * @param alsoRead files that the text's author is known to have read, wherever they are
     */
    QuotedLines in(String text, Collection<Path> alsoRead, Consumer<Withheld> quoted) {
        if (inProject == null) {
            inProject = searchProject();
        }
        List<Source> sources = new ArrayList<>();
        for (Path file : alsoRead) {
            judge(file, rules::ofFileOrTarget).ifPresent(sources::add);
        }
        sources.addAll(inProject);
        QuotedLines lines = new QuotedLines(text);
        long bytesLeft = MOST_BYTES;
        for (Source source : sources) {
            byte[] bytes = bytesLeft > 0 ? head(source.file()) : new byte[0];
            bytesLeft -= bytes.length;
            if (lines.lookFor(source.file(), Unicode.decode(bytes).orElseGet(() -> new String(bytes, UTF_8)))) {
                quoted.accept(source.verdict());
            }
        }
        return lines;
    }

    /** Secret stores come first and then the smallest files, so that a large data set can't use up the limit. */
    private List<Source> searchProject() {
        List<Source> found = new ArrayList<>();
        Deque<Path> folders = new ArrayDeque<>(List.of(rules.root()));
        for (int entries = 0; !folders.isEmpty() && entries < MOST_ENTRIES; ) {
            for (Path entry : entriesOf(folders.removeFirst())) {
                entries++;
                String name = String.valueOf(entry.getFileName());
                if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                    if (!GENERATED.contains(name)) {
                        folders.addLast(entry);
                    }
                } else if (!name.endsWith(".log")) {
                    judge(entry, rules::ofFile).ifPresent(found::add);
                }
            }
        }
        Map<Path, Long> order = new HashMap<>();
        found.forEach(source -> order.put(
                source.file(),
                SecretFiles.looksLikeStore(rules.root().relativize(source.file()))
                        ? -1
                        : source.file().toFile().length()));
        found.sort(Comparator.comparing(source -> order.getOrDefault(source.file(), 0L)));
        return found;
    }

    /** A file that nobody asked to send refuses no call. If its settings can't be read, it counts as denied. */
    private static Optional<Source> judge(Path file, Function<Path, Optional<Withheld>> verdict) {
        try {
            return verdict.apply(file).map(withheld -> new Source(file, withheld));
        } catch (Refusal unreadable) {
            return Optional.of(new Source(file, new Withheld(file, Withheld.Reason.UNKNOWN_RULES, null)));
        }
    }

    private static List<Path> entriesOf(Path folder) {
        try {
            return PrivateFiles.list(folder);
        } catch (IOException unreadable) {
            return List.of();
        }
    }

    /** A pipe is never opened, since reading one could wait for ever. */
    private static byte[] head(Path file) {
        if (!Files.isRegularFile(file)) {
            return new byte[0];
        }
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(MOST_BYTES_OF_A_FILE);
        } catch (IOException unreadable) {
            return new byte[0];
        }
    }
}
