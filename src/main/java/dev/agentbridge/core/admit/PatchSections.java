package dev.agentbridge.core.admit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes the sections of some files out of a patch, or out of a text that quotes one. */
final class PatchSections {
    private static final String HEADER = "diff --git ";

    /** A quoted patch may be indented, or have a mark before each line, as in a mail or in {@code git log --graph}. */
    private static final Pattern MARGIN = Pattern.compile("[>| \t]*");

    private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;]*+m");
    private static final Pattern MERGE_HEADER = Pattern.compile("diff --(?:cc|combined) (.+)");

    /** How {@code diff -u} names a file. A tab and a date may follow. */
    private static final Pattern PLAIN_NAME = Pattern.compile("(?:---|\\+\\+\\+) ([^\t]+).*");

    private static final Pattern HUNK = Pattern.compile("@@ -\\d++(?:,(\\d{1,9}))? \\+\\d++(?:,(\\d{1,9}))? @@");

    /** Every other line that can belong to a file's section. */
    private static final Pattern BODY = Pattern.compile(
            "[-+ @\\\\]|\r?$|index |(old|new|new file|deleted file) mode |(dis)?similarity |rename |copy |Binary files ");

    private static final Pattern CHANGED_WORDS = Pattern.compile("\\[-.{1,500}?-]|\\{\\+.{1,500}?\\+}");
    private static final Pattern AFTER_A_SECTION = Pattern.compile("diff -|commit \\p{XDigit}{7}|```");

    private static final Pattern SECOND_NAME = Pattern.compile(" (?=\"?[a-z]/)");
    private static final Pattern ESCAPE = Pattern.compile("\\\\([0-3][0-7]{2}|.)");

    /** Whether a section marks whole lines as changed, or words as {@code git diff --word-diff} does. */
    private enum Style {
        UNKNOWN,
        LINES,
        WORDS
    }

    private final Predicate<String> isWithheld;
    private final boolean mayBeQuoted;

    /**
     * What stands before each line of the section that is being left out, such as "> ". It is null between such
     * sections.
     */
    private @Nullable String skipped;

    /**
     * How many lines the present hunk still has on its two sides together, so a context line counts twice. It is
     * negative before a hunk.
     */
    private long linesLeft = -1;

    /** The most lines that the present hunk can still have, for a diff whose lines don't show to which side they belong. */
    private long mostLinesLeft;

    private Style style = Style.UNKNOWN;

    /** True once the section that is being left out has had its own {@code ---} line. */
    private boolean hasNames;

    private PatchSections(Predicate<String> isWithheld, boolean mayBeQuoted) {
        this.isWithheld = isWithheld;
        this.mayBeQuoted = mayBeQuoted;
    }

    /**
     * Filters a patch that git made for us.
     *
     * @param openHeader the header of the section in which the text begins, if it is only a part of a patch
     */
    static String ofPatch(String patch, String openHeader, Predicate<String> isWithheld) {
        PatchSections sections = new PatchSections(isWithheld, false);
        boolean beginsInWithheld = !sections.keeps(List.of(openHeader), 0);
        // A part may begin in the middle of a line, where nothing shows to which section the line belongs.
        return sections.filter(beginsInWithheld ? "+" + patch : patch);
    }

    /**
     * Filters any text that may quote a diff, also one in colour, of a merge, without prefixes, by words, or from
     * {@code diff -u}.
     */
    static String ofText(String text, Predicate<String> isWithheld) {
        return text.contains("diff --") || text.contains("+++ ")
                ? new PatchSections(isWithheld, true).filter(text)
                : text;
    }

    /** The old and the new name in a {@code diff --git} line. Where a space makes it ambiguous, each way to read it counts. */
    static List<String> namesIn(String header) {
        if (!header.startsWith(HEADER)) {
            return List.of();
        }
        String both = header.substring(HEADER.length());
        String firstHalf = both.substring(0, both.length() / 2);
        if (both.equals(firstHalf + " " + firstHalf)) {
            return List.of(name(firstHalf));
        }
        List<List<String>> readings = SECOND_NAME
                .matcher(both)
                .results()
                .map(space -> List.of(
                        withoutPrefix(name(both.substring(0, space.start()))),
                        withoutPrefix(name(both.substring(space.end())))))
                .toList();
        return readings.stream()
                .filter(names -> names.get(0).equals(names.get(1)))
                .findFirst()
                .map(same -> List.of(same.get(0)))
                .orElseGet(() -> readings.isEmpty()
                        ? List.of(both.split(" ", 2))
                        : readings.stream().flatMap(List::stream).toList());
    }

    /** Throws a {@link Refusal} for a name that Java can't turn into a path, since such a file can't be judged. */
    static Path fileOf(Path root, String name) {
        try {
            return root.resolve(name).normalize();
        } catch (InvalidPathException e) {
            throw new Refusal("Java can't name the changed file \"" + Excerpts.oneLine(name, 200)
                    + "\", so the rules for it can't be read. " + Environment.LOCALE_FIX);
        }
    }

    /** Only a line feed ends a line here, since a file's own carriage returns stand inside a patch's lines. */
    private String filter(String text) {
        List<String> lines = List.of(text.split("\n", -1));
        List<String> plain = mayBeQuoted
                ? lines.stream()
                        .map(line -> COLOUR.matcher(line).replaceAll(""))
                        .toList()
                : lines;
        StringBuilder kept = new StringBuilder(text.length());
        for (int i = 0; i < lines.size(); i++) {
            if (keeps(plain, i)) {
                kept.append(lines.get(i)).append(i + 1 < lines.size() ? "\n" : "");
            }
        }
        return kept.toString();
    }

    private boolean keeps(List<String> lines, int at) {
        String line = lines.get(at);
        if (skipped != null && continuesSection(line, skipped, at + 1 < lines.size() ? lines.get(at + 1) : "")) {
            return false;
        }
        Matcher margin = mayBeQuoted ? MARGIN.matcher(line) : null;
        int start = margin != null && margin.lookingAt() ? margin.end() : 0;
        boolean withheld = (mayBeQuoted ? namesAt(lines, at, start) : namesIn(line))
                .stream().anyMatch(isWithheld);
        skipped = withheld ? line.substring(0, start) : null;
        hasNames = line.startsWith("--- ", start);
        linesLeft = -1;
        mostLinesLeft = 0;
        style = Style.UNKNOWN;
        return !withheld;
    }

    /**
     * Someone may have edited a quoted hunk, so that it is longer than its header says. After its stated end, the
     * section therefore goes on until a line that can't be part of a diff.
     */
    private boolean continuesSection(String line, String margin, String next) {
        if (!line.equals(margin.stripTrailing()) && !line.startsWith(margin)) {
            return false;
        }
        String body = line.substring(Math.min(margin.length(), line.length()));
        if (!mayBeQuoted) {
            return BODY.matcher(body).lookingAt();
        }
        boolean namesAFile = body.startsWith("--- ") && next.startsWith("+++ ", margin.length());
        if (mostLinesLeft > 0 && !body.startsWith("@@")) {
            mostLinesLeft--;
            style = styleAfter(body);
            if (style == Style.WORDS) {
                linesLeft = 0;
                return !namesAFile && !AFTER_A_SECTION.matcher(body).lookingAt();
            }
        }
        if (linesLeft <= 0 && namesAFile) {
            boolean isOwn = !hasNames && linesLeft < 0;
            hasNames = true;
            return isOwn;
        }
        if (linesLeft == 0 && (body.isBlank() || body.startsWith("- "))) {
            return false;
        }
        Matcher hunk = HUNK.matcher(body);
        if (hunk.lookingAt()) {
            linesLeft = Stream.of(hunk.group(1), hunk.group(2))
                    .mapToLong(count -> count == null ? 1 : Long.parseLong(count))
                    .sum();
            mostLinesLeft = linesLeft;
        } else if (linesLeft > 0 && !body.startsWith("\\")) {
            linesLeft = Math.max(0, linesLeft - (body.startsWith("+") || body.startsWith("-") ? 1 : 2));
        }
        return BODY.matcher(body).lookingAt();
    }

    private Style styleAfter(String body) {
        boolean isMarked = body.startsWith("+") || body.startsWith("-");
        if (style == Style.WORDS || (!isMarked && CHANGED_WORDS.matcher(body).find())) {
            return Style.WORDS;
        }
        // In a word diff, a line of the file itself may begin with a dash, as a list item or the first line of a PEM
        // key does.
        if (isMarked && !body.startsWith("- ") && !body.startsWith("---")) {
            return Style.LINES;
        }
        return style == Style.UNKNOWN && linesLeft > 0 && !BODY.matcher(body).lookingAt() ? Style.WORDS : style;
    }

    /** The files whose section begins at this line of a text, if any does. */
    private static List<String> namesAt(List<String> lines, int at, int margin) {
        List<String> next = lines.subList(at, Math.min(at + 3, lines.size())).stream()
                .map(line -> line.substring(Math.min(margin, line.length())).stripTrailing())
                .toList();
        String first = next.get(0);
        Matcher merge = MERGE_HEADER.matcher(first);
        if (first.startsWith(HEADER) || merge.matches()) {
            return first.startsWith(HEADER) ? namesIn(first) : List.of(name(merge.group(1)));
        }
        int old = first.startsWith("diff ") ? 1 : 0;
        if (next.size() < old + 2
                || !next.get(old).startsWith("--- ")
                || !next.get(old + 1).startsWith("+++ ")) {
            return List.of();
        }
        List<String> names = next.subList(old, old + 2).stream()
                .flatMap(line -> PLAIN_NAME.matcher(line).results())
                .map(found -> name(found.group(1)))
                .filter(name -> !name.equals("/dev/null"))
                .toList();
        // The first folder of each name may be only a prefix: git's a/ and b/, or the two trees that diff -r compared.
        return names.stream()
                .flatMap(name -> name.matches("[a-z]/.*")
                        ? Stream.of(withoutPrefix(name))
                        : names.stream().allMatch(name::equals)
                                ? Stream.of(name)
                                : Stream.of(name, withoutPrefix(name)))
                .toList();
    }

    private static String withoutPrefix(String name) {
        return name.substring(name.indexOf('/') + 1);
    }

    /** Git puts an unusual name in quotes, with its bytes escaped as in C. */
    private static String name(String written) {
        String name = written;
        if (written.length() > 1 && written.startsWith("\"") && written.endsWith("\"")) {
            String bytes = new String(written.substring(1, written.length() - 1).getBytes(UTF_8), ISO_8859_1);
            String unescaped =
                    ESCAPE.matcher(bytes).replaceAll(escape -> Matcher.quoteReplacement(character(escape.group(1))));
            name = new String(unescaped.getBytes(ISO_8859_1), UTF_8);
        }
        return name;
    }

    private static String character(String escape) {
        if (escape.length() > 1) {
            return Character.toString(Integer.parseInt(escape, 8));
        }
        int control = "abtnvfr".indexOf(escape);
        return control < 0 ? escape : Character.toString(7 + control);
    }
}
