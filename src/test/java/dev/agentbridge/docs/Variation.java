package dev.agentbridge.docs;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What may differ between the output on a page and that of a run. */
final class Variation {
    private static final String DAY = "(Mon|Tue|Wed|Thu|Fri|Sat|Sun) \\d{1,2} [A-Z][a-z]{2}( \\d{4})?";
    private static final String DATE = "\\d{4}-\\d\\d-\\d\\d";
    private static final String HOUR = "\\d\\d:\\d\\d(:\\d\\d(\\.\\d+)?)?(Z|[+-]\\d\\d:\\d\\d)?";

    /** A time has its day before it unless that is today, so the two forms count as one. */
    private static final String TIME = "\\b((" + DAY + "|" + DATE + ")([ T]" + HOUR + ")?|" + HOUR + ")";

    private static final String DURATION = "\\b(\\d+ min )?\\d+(\\.\\d)? m?s\\b|(?<=_ms\" ?: ?)\\d+";
    private static final String HASH = "\\b[0-9a-f]{7,64}\\b(?!-[0-9a-f]{4}-)(?<!-[0-9a-f]{4}-[0-9a-f]{12})";

    private final List<Pattern> patterns;

    /** Takes the regular expressions for what else varies on one page. */
    Variation(List<String> more) {
        patterns = Stream.concat(more.stream(), Stream.of(TIME, DURATION, HASH))
                .map(Pattern::compile)
                .toList();
    }

    /**
     * Returns the output that the page should show. It is the page's own if only what varies is different. Otherwise
     * the lines that still hold are kept, so that an update changes little.
     */
    List<String> reconcile(List<String> onPage, List<String> printed) {
        if (steady(onPage).equals(steady(printed))) {
            return onPage;
        }
        List<String> unused = new ArrayList<>(onPage);
        List<String> lines = new ArrayList<>();
        for (String line : printed) {
            int same = steady(unused).indexOf(steady(line));
            // A line of another length could be out of step with the rest of a table.
            boolean fits = same >= 0 && (unused.get(same).length() == line.length() || !line.contains("  "));
            lines.add(fits ? unused.remove(same) : line);
        }
        return lines;
    }

    private List<String> steady(List<String> lines) {
        return lines.stream().map(this::steady).toList();
    }

    private String steady(String line) {
        String text = line;
        for (Pattern pattern : patterns) {
            text = pattern.matcher(text).replaceAll("<varies>");
        }
        // The width of a column follows from what varies in it.
        return text.stripTrailing().replaceAll("(?<=\\S) {2,}", "  ");
    }
}
