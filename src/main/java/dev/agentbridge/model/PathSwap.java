package dev.agentbridge.model;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Replaces one folder's path with another's in text that a shell may read.
 *
 * <p>We can't know how the text is quoted, so we change as little as we can. The names that both paths begin and end
 * with stay exactly as the author wrote them, and only the names in between are replaced. For example, {@code
 * "$HOME"/my\ app} becomes {@code "$HOME"/copies/1/my\ app}. If the new names are {@linkplain #isPlain plain}, the
 * result is one word wherever the old path was.
 *
 * @param from the names of the path to find; the first is empty on Unix, or is a drive or a name for the home directory
 */
record PathSwap(List<String> from, List<String> to) {
    /** The characters that mean nothing to sh or PowerShell inside a word, whether or not it is quoted. */
    private static final String PLAIN = "\\p{L}\\p{M}\\p{N}._@+~-";

    private static final Pattern PLAIN_NAME = Pattern.compile("[" + PLAIN + "]*");
    private static final Pattern DRIVE = Pattern.compile("[A-Za-z]:");
    private static final boolean WINDOWS = File.separatorChar == '\\';

    /** A quote may open or close on either side of a separator. Source code on Windows doubles its backslashes. */
    private static final String GAP = "([\"']?)(" + (WINDOWS ? "/|\\\\{1,2}" : "/") + ")([\"']?)";

    /** Each name has a group of its own, and the gap that follows it has three. */
    private static final int GROUPS_PER_NAME = 4;

    static PathSwap of(Path from, Path to) {
        return new PathSwap(names(from), names(to));
    }

    /** One swap for the absolute path, and one for each way in which a shell can spell it from the home directory. */
    static Stream<PathSwap> inEverySpelling(Path from, Path to, Path home) {
        Stream<PathSwap> fromHome = Stream.of("~", "$HOME", "${HOME}")
                .filter(name -> from.startsWith(home) && !from.equals(home))
                .map(name -> new PathSwap(names(from, home, name), names(to, home, name)));
        return Stream.concat(Stream.of(of(from, to)), fromHome);
    }

    /** True if the names that this swap puts into a text need no quoting. */
    boolean isPlain() {
        return IntStream.range(sharedAtStart(), to.size() - sharedAtEnd())
                .allMatch(i -> PLAIN_NAME.matcher(to.get(i)).matches()
                        || (i == 0 && DRIVE.matcher(to.get(i)).matches()));
    }

    /** Finds the whole path only: /work/app is in neither /home/work/app nor /work/app.old. */
    Stream<MatchResult> findIn(String text) {
        // Most texts name no such path, and this is much cheaper than building the pattern.
        if (!from.stream().filter(PLAIN_NAME.asMatchPredicate()).allMatch(text::contains)) {
            return Stream.empty();
        }
        String path = from.stream().map(PathSwap::inAnyQuoting).collect(Collectors.joining(GAP));
        return Pattern.compile("(?<![\\p{L}\\p{N}_.~-])" + path + "(?!\\.?[\\p{L}\\p{N}_-])")
                .matcher(text)
                .results();
    }

    /** The text to put in place of one match. It opens and closes the same quotes as the match did. */
    String replacement(MatchResult found) {
        int head = sharedAtStart();
        int tail = sharedAtEnd();
        int firstKeptAtEnd = from.size() - tail;
        // The replaced part runs from the first separator after the head to the last one before the tail.
        int start = head == 0 ? found.start() : head == from.size() ? found.end() : found.start(separator(head - 1));
        int end = tail == 0
                ? found.end()
                : firstKeptAtEnd == 0 ? found.start() : found.end(separator(firstKeptAtEnd - 1));
        String separator = found.group(separator(0));

        List<String> parts = new ArrayList<>();
        if (head > 0) {
            parts.add(found.group().substring(0, start - found.start()));
        }
        parts.addAll(to.subList(head, to.size() - tail));
        return String.join(separator, parts)
                + quotesBetween(found, start, end)
                + (tail == 0 ? "" : separator + found.group().substring(end - found.start()));
    }

    /** Returns the quotes that stood around the replaced names, without the pairs that would now enclose nothing. */
    private String quotesBetween(MatchResult found, int start, int end) {
        return IntStream.range(0, from.size() - 1)
                .flatMap(gap -> IntStream.of(separator(gap) - 1, separator(gap) + 1))
                .filter(group -> found.start(group) >= start && found.end(group) <= end)
                .mapToObj(found::group)
                .collect(Collectors.joining())
                .replaceAll("''|\"\"", "");
    }

    /** The number of the group that holds the separator after this name. */
    private static int separator(int name) {
        return name * GROUPS_PER_NAME + 3;
    }

    private int sharedAtStart() {
        int count = 0;
        while (count < Math.min(from.size(), to.size()) && from.get(count).equals(to.get(count))) {
            count++;
        }
        return count;
    }

    private int sharedAtEnd() {
        int most = Math.min(from.size(), to.size()) - sharedAtStart();
        int count = 0;
        while (count < most && from.get(from.size() - 1 - count).equals(to.get(to.size() - 1 - count))) {
            count++;
        }
        return count;
    }

    private static String inAnyQuoting(String name) {
        return name.codePoints()
                .mapToObj(Character::toString)
                .map(PathSwap::characterInAnyQuoting)
                .collect(Collectors.joining("", "(", ")"));
    }

    /** A special character may be bare, escaped, or in quotes of its own, as the apostrophe is in {@code 'it'\''s'}. */
    private static String characterInAnyQuoting(String character) {
        if (PLAIN_NAME.matcher(character).matches()) {
            return Pattern.quote(character);
        }
        return Stream.of(
                        "'\"%s\"'",
                        "'\\%s'", "\"%s\"", "'%s'", "\\%s", "`%s", character.equals("'") ? "''" : "%s", "%s")
                .distinct()
                .map(form -> Pattern.quote(form.replace("%s", character)))
                .collect(Collectors.joining("|", "(?:", ")"));
    }

    private static List<String> names(Path path) {
        return List.of(path.toString().split(Pattern.quote(File.separator), -1));
    }

    private static List<String> names(Path path, Path home, String nameOfHome) {
        return path.startsWith(home)
                ? Stream.concat(Stream.of(nameOfHome), names(home.relativize(path)).stream())
                        .toList()
                : names(path);
    }
}
