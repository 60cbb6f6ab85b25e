package dev.agentbridge.core.admit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes the sections of some files out of a patch in git's format, or out of a text that quotes one. */
final class PatchSections {
    private static final String HEADER = "diff --git ";

    /** A quoted patch may be indented, or have a mark before each line. */
    private static final Pattern MARGIN = Pattern.compile("[> \t]*");

    /** Every other line that can belong to a file's section. */
    private static final Pattern BODY = Pattern.compile(
            "[-+ @\\\\]|\r?$|index |(old|new|new file|deleted file) mode |(dis)?similarity |rename |copy |Binary files ");

    private static final Pattern SECOND_NAME = Pattern.compile(" (?=\"?[a-z]/)");
    private static final Pattern ESCAPE = Pattern.compile("\\\\([0-3][0-7]{2}|.)");

    private final Predicate<String> isWithheld;
    private final boolean mayBeQuoted;

    /** The margin of the section that is being left out; null between such sections. */
    private @Nullable String skipped;

    private PatchSections(Predicate<String> isWithheld, boolean mayBeQuoted) {
        this.isWithheld = isWithheld;
        this.mayBeQuoted = mayBeQuoted;
    }

    /** {@code openHeader} is the header of the section in which the patch begins, if it is only a part of one. */
    static String ofPatch(String patch, String openHeader, Predicate<String> isWithheld) {
        PatchSections sections = new PatchSections(isWithheld, false);
        boolean beginsInWithheld = !sections.keeps(openHeader);
        // A part may begin in the middle of a line, where nothing shows to which section the line belongs.
        return sections.filter(beginsInWithheld ? "+" + patch : patch);
    }

    static String ofText(String text, Predicate<String> isWithheld) {
        return text.contains(HEADER) ? new PatchSections(isWithheld, true).filter(text) : text;
    }

    /** Only a line feed ends a line here, since a file's own carriage returns stand inside a patch's lines. */
    private String filter(String text) {
        StringBuilder kept = new StringBuilder(text.length());
        for (int start = 0, end; start < text.length(); start = end + 1) {
            end = text.indexOf('\n', start);
            end = end < 0 ? text.length() : end;
            if (keeps(text.substring(start, end))) {
                kept.append(text, start, Math.min(end + 1, text.length()));
            }
        }
        return kept.toString();
    }

    private boolean keeps(String line) {
        if (skipped != null
                && (line.equals(skipped.stripTrailing())
                        || (line.startsWith(skipped)
                                && BODY.matcher(line.substring(skipped.length()))
                                        .lookingAt()))) {
            return false;
        }
        Matcher margin = mayBeQuoted ? MARGIN.matcher(line) : null;
        int start = margin != null && margin.lookingAt() ? margin.end() : 0;
        boolean withheld = line.startsWith(HEADER, start)
                && names(line.substring(start + HEADER.length())).anyMatch(isWithheld);
        skipped = withheld ? line.substring(0, start) : null;
        return !withheld;
    }

    /** The old and the new name. Where a space makes a header ambiguous, each way to read it counts. */
    private static Stream<String> names(String header) {
        List<List<String>> readings = SECOND_NAME
                .matcher(header)
                .results()
                .map(space -> List.of(name(header.substring(0, space.start())), name(header.substring(space.end()))))
                .toList();
        return readings.stream()
                .filter(names -> names.get(0).equals(names.get(1)))
                .findFirst()
                .map(same -> Stream.of(same.get(0)))
                .orElseGet(() -> readings.stream().flatMap(List::stream));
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
        return name.substring(name.indexOf('/') + 1);
    }

    private static String character(String escape) {
        if (escape.length() > 1) {
            return Character.toString(Integer.parseInt(escape, 8));
        }
        int control = "abtnvfr".indexOf(escape);
        return control < 0 ? escape : Character.toString(7 + control);
    }
}
