package dev.agentbridge.core.admit;

import dev.agentbridge.agents.ShownFiles;
import dev.agentbridge.agents.TouchedPlaces;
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
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the withheld files of a project, so that what a text quotes from them can be hidden. */
final class WithheldContents {
    private static final int MOST_ENTRIES = 250_000;
    private static final int MOST_BYTES_OF_A_FILE = 1 << 20;
    private static final long MOST_BYTES = 32L << 20;

    /**
     * Folders of generated or third-party files. People often deny these only to save an agent's time. They hold copies
     * of ordinary code and of the reports that a check prints, so hiding their lines would hide most of any output.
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
            "Pods",
            "third_party",
            "vendor",
            "out",
            "target",
            "venv");

    /** Logs repeat a check's own output, and lock files list the names of public packages. */
    private static final Pattern GENERATED_FILE = Pattern.compile(".*(\\.log|[.-]lock(\\.json|\\.yaml)?)|go\\.sum");

    private record Source(Path file, Withheld verdict) {}

    private final FileRules rules;
    private @Nullable List<Source> inProject;

    WithheldContents(FileRules rules) {
        this.rules = rules;
    }

    /**
     * Finds what the text quotes, and reports each file that it quotes.
     *
     * @param origins where the text's author has been, which may be outside the project
     */
    QuotedLines in(String text, TouchedPlaces origins, Consumer<Withheld> quoted) {
        QuotedLines lines = new QuotedLines(text);
        BiConsumer<Source, String> lookFor = (source, content) -> {
            if (lines.lookFor(source.file(), content)) {
                quoted.accept(source.verdict());
            }
        };
        read(
                Stream.concat(
                                origins.files().stream().flatMap(file -> judge(file, rules::ofFileOrTarget).stream()),
                                inProject().stream())
                        .toList(),
                lookFor);
        for (ShownFiles.Shown earlier : origins.shown()) {
            judge(earlier.file(), rules::ofFileOrTarget)
                    .filter(source -> lines.lookForPasswords(earlier.text()))
                    .ifPresent(source -> quoted.accept(source.verdict()));
        }
        return lines;
    }

    /** Like {@link #in}, but looks only for the passwords that the withheld files hold. */
    QuotedLines passwordsIn(String text, Consumer<Withheld> quoted) {
        QuotedLines lines = new QuotedLines(text);
        read(inProject(), (source, content) -> {
            if (lines.lookForPasswords(content)) {
                quoted.accept(source.verdict());
            }
        });
        return lines;
    }

    /** Returns a file of the project that the reader's own settings deny, other than a secret store or a generated file. */
    Optional<Withheld> anyDenied() {
        return inProject().stream()
                .filter(source -> source.verdict().reason() == Withheld.Reason.DENIED && !isStore(source))
                .map(Source::verdict)
                .findFirst();
    }

    private boolean isStore(Source source) {
        return SecretFiles.looksLikeStore(rules.root().relativize(source.file()));
    }

    /** Passes on each withheld file of the project, with its text. */
    void forEachInProject(BiConsumer<Path, String> action) {
        read(inProject(), (source, text) -> action.accept(source.file(), text));
    }

    private static void read(List<Source> sources, BiConsumer<Source, String> action) {
        long left = MOST_BYTES;
        for (int i = 0; i < sources.size() && left > 0; i++) {
            String text = textOf(sources.get(i).file());
            left -= text.length();
            action.accept(sources.get(i), text);
        }
    }

    static String textOf(Path file) {

        return Unicode.decodeLeniently(head(file));
    }

    private List<Source> inProject() {
        if (inProject == null) {
            inProject = searchProject();
        }
        return inProject;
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
                    if (!GENERATED.contains(name) || (!name.equals(".git") && isListed(entry.resolve("any")))) {
                        folders.addLast(entry);
                    }
                } else if (!GENERATED_FILE.matcher(name).matches() || isListed(entry)) {
                    judge(entry, rules::ofFile).ifPresent(found::add);
                }
            }
        }
        Map<Path, Long> order = new HashMap<>();
        found.forEach(source -> order.put(
                source.file(), isStore(source) ? -1 : source.file().toFile().length()));
        found.sort(Comparator.comparing(source -> order.getOrDefault(source.file(), 0L)));
        return found;
    }

    /** A pattern under {@code withhold} has no purpose but secrecy, so it counts for generated files too. */
    private boolean isListed(Path file) {
        return judge(file, rules::ofFile)
                .filter(source -> source.verdict().reason() == Withheld.Reason.PATTERN)
                .isPresent();
    }

    /**
     * Nobody asked to send this file, so settings that can't be read don't refuse the call. The file then counts as
     * denied.
     */
    private static Optional<Source> judge(Path file, Function<Path, Optional<Withheld>> verdict) {
        try {
            return verdict.apply(file).map(withheld -> new Source(file, withheld));
        } catch (Refusal unreadable) {
            return Optional.of(new Source(file, new Withheld(file, Withheld.Reason.UNKNOWN_RULES, null)));
        }
    }

    static List<Path> entriesOf(Path folder) {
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
