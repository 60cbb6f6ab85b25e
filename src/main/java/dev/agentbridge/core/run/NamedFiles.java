package dev.agentbridge.core.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The paths that a {@code verify} command for a private copy seems to name, or may come to read.
 *
 * @param paths absolute, and as they would be in the workspace. Most words are no paths, so most of these don't exist
 */
record NamedFiles(List<Path> paths, Relocation copy) {
    /**
     * A line is split into words in two ways. A path with a space is found only by taking all that stands between
     * quotes, and a path inside a quoted script only by splitting at spaces.
     */
    private static final List<Pattern> WORDS =
            List.of(Pattern.compile("[^\\s\"'`;,=()<>|&]+"), Pattern.compile("(?<=[\"'])[^\"'\\n]+(?=[\"'])"));

    private static final int MOST_WORDS = 1000;
    private static final int LARGEST_SCRIPT = 1 << 20;

    static NamedFiles in(String line, Path directory, Relocation copy, Environment environment) {
        List<Path> paths = WORDS.stream()
                .flatMap(words -> words.matcher(line).results().map(MatchResult::group))
                .distinct()
                .limit(MOST_WORDS)
                .flatMap(word -> resolve(word.replaceFirst("^\\$(HOME|\\{HOME})", "~"), directory, environment))
                .toList();
        return new NamedFiles(paths, copy);
    }

    /** Picks those of a copy's files that hold the workspace's path. */
    static NamedFiles namingOriginal(List<Path> filesInCopy, Relocation copy) {
        return new NamedFiles(
                filesInCopy.parallelStream()
                        .filter(file -> copy.namesOriginal(read(file)))
                        .map(file -> copy.original().resolve(copy.copy().relativize(file)))
                        .sorted()
                        .toList(),
                copy);
    }

    /** Returns the workspace's paths of the named files whose text in the copy passes the test. */
    List<Path> holding(Predicate<String> text) {
        return paths.stream()
                .filter(path -> path.startsWith(copy.original()) && text.test(read(copy.inCopy(path))))
                .toList();
    }

    /** Returns an empty text for anything but a small file that can be read. */
    static String read(Path file) {
        try {
            return Files.isRegularFile(file) && Files.size(file) <= LARGEST_SCRIPT
                    ? new String(Files.readAllBytes(file), UTF_8)
                    : "";
        } catch (IOException e) {
            return "";
        }
    }

    private static Stream<Path> resolve(String word, Path directory, Environment environment) {
        try {
            return Stream.of(environment.resolve(word, directory).normalize());
        } catch (Refusal | InvalidPathException noPath) {
            return Stream.empty();
        }
    }
}
