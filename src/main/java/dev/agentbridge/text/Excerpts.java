package dev.agentbridge.text;

import dev.agentbridge.model.Page;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;

/** Shortens text without splitting a character. */
public final class Excerpts {
    private Excerpts() {}

    public static String head(String text, int most) {
        return text.length() <= most ? text : text.substring(0, boundary(text, most)) + "…";
    }

    public static String tail(String text, int most) {
        return text.length() <= most ? text : "…" + text.substring(boundary(text, text.length() - most));
    }

    /** Returns the start of the text on one line, with no control character that a terminal would act on. */
    public static String oneLine(String text, int most) {
        return head(head(text.strip(), most * 4).replaceAll("[\\s\\p{Cc}]+", " "), most);
    }

    public static String firstLine(String text, int most) {
        return oneLine(head(text.stripLeading(), most * 4).lines().findFirst().orElse(""), most);
    }

    /** Formats a time for programs: to the second, with the user's offset. People get {@link LocalTimes}. */
    public static String time(Instant moment) {
        return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
                moment.truncatedTo(ChronoUnit.SECONDS).atZone(ZoneId.systemDefault()));
    }

    /** An offset past the end gives an empty last page. */
    public static Page page(String text, long offset, int size) {
        int start = boundary(text, (int) Math.min(offset, text.length()));
        int end = boundary(text, (int) Math.min((long) start + size, text.length()));
        return new Page(
                text.substring(start, end), start, end < text.length() ? Long.valueOf(end) : null, text.length());
    }

    /** Formats a duration, such as {@code 0.4 s}, {@code 12 s} or {@code 3 min 5 s}. */
    public static String duration(Duration duration) {
        long seconds = duration.toSeconds();
        if (seconds < 10) {
            return seconds + "." + duration.toMillisPart() / 100 + " s";
        }
        return seconds < 120 ? seconds + " s" : seconds / 60 + " min " + seconds % 60 + " s";
    }

    /** Formats a count, such as {@code 1 file} or {@code 2 files}. */
    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    /** Formats a list, such as {@code a, b or c}. */
    public static String listed(List<String> items, String conjunction) {
        int last = items.size() - 1;
        return last < 1
                ? String.join("", items)
                : String.join(", ", items.subList(0, last)) + " " + conjunction + " " + items.get(last);
    }

    private static int boundary(String text, int index) {
        return index > 0 && index < text.length() && Character.isLowSurrogate(text.charAt(index)) ? index - 1 : index;
    }

    public static String size(long bytes) {
        return bytes < 1L << 30
                ? (bytes + (1 << 20) - 1) / (1 << 20) + " MB"
                : String.format(Locale.ROOT, "%.1f GB", bytes / (double) (1L << 30));
    }
}
