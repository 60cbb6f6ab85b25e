package dev.agentbridge.model;

import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Translates paths between a workspace's root and that of its private copy.
 *
 * @param aliases other paths that lead to the original, through links
 */
public record Relocation(Path original, List<Path> aliases, Path copy, Path home) {
    private static final Set<String> LOCATIONS = Set.of("VIRTUAL_ENV", "CONDA_PREFIX", "PWD", "OLDPWD", "INIT_CWD");

    /** Each would take git in the copy to the user's repository. */
    private static final Set<String> GIT_LOCATIONS =
            Set.of("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY");

    public static boolean holdsPlaces(String variable) {
        return variable.toUpperCase(Locale.ROOT).endsWith("PATH") || LOCATIONS.contains(variable);
    }

    public Path inCopy(Path path) {
        return copy.resolve(original.relativize(path));
    }

    public String inCopy(String text) {
        return translate(
                text, Stream.concat(Stream.of(original), aliases.stream()).toList(), copy);
    }

    public String inOriginal(String text) {
        return translate(text, List.of(copy), original);
    }

    public boolean namesOriginal(String text) {
        return !inCopy(text).equals(text);
    }

    /** The variables for a program in the copy, whose search paths must not lead back to the original. */
    public Map<String, String> inCopy(Map<String, String> variables) {
        Map<String, String> moved = new HashMap<>(variables);
        moved.keySet().removeAll(GIT_LOCATIONS);
        moved.replaceAll((name, value) -> holdsPlaces(name) ? inCopy(value) : value);
        return moved;
    }

    /** Each way of spelling a root becomes the same way of spelling the other, so that a shell reads it alike. */
    private String translate(String text, List<Path> roots, Path target) {
        Map<String, String> replacements = new HashMap<>();
        List<String> targets = spellings(target);
        for (Path root : roots) {
            List<String> sources = spellings(root);
            IntStream.range(0, sources.size())
                    .filter(i -> text.contains(sources.get(i)))
                    .forEach(i -> replacements.putIfAbsent(sources.get(i), targets.get(i)));
        }
        if (replacements.isEmpty()) {
            return text;
        }
        // So that /work/app is found in neither /home/work/app nor /work/app.old.
        String whole = replacements.keySet().stream()
                .map(Pattern::quote)
                .collect(Collectors.joining("|", "(?<![\\p{L}\\p{N}_.~-])(?:", ")(?!\\.?[\\p{L}\\p{N}_-])"));
        return Pattern.compile(whole)
                .matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(replacements.get(found.group())));
    }

    /** Windows takes either kind of slash, and a shell an escaped space or a name for the home directory. */
    private List<String> spellings(Path path) {
        Stream<String> fromHome = Stream.of("~/", "$HOME/", "${HOME}/")
                .map(name -> path.startsWith(home) ? name + home.relativize(path) : path.toString());
        return Stream.concat(Stream.of(path.toString(), path.toString().replace(File.separatorChar, '/')), fromHome)
                .flatMap(spelt -> Stream.of(spelt, spelt.replace(" ", "\\ ")))
                .toList();
    }
}
