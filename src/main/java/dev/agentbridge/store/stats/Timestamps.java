package dev.agentbridge.store.stats;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.Locale;

/** Reads the log's times. The JDK's parser costs as much as all the rest of a row, so our own form has a short cut. */
final class Timestamps {
    private static final String OUR_FORM = "0000-00-00T00:00:00.000Z";
    private static final int LAST_YEAR = 9999;

    /** Also takes an offset without its colon, as {@code date +%z} prints it. */
    private static final DateTimeFormatter ANY_ISO_FORM = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .appendPattern("[XXX][X]")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private Timestamps() {}

    /** A time without a zone could be any of 24 hours, so it is a {@link DateTimeException} too. */
    static Instant parse(String text) {
        if (hasOurForm(text)) {
            return LocalDateTime.of(
                            number(text, 0, 4),
                            number(text, 5, 7),
                            number(text, 8, 10),
                            number(text, 11, 13),
                            number(text, 14, 16),
                            number(text, 17, 19),
                            number(text, 20, 23) * 1_000_000)
                    .toInstant(ZoneOffset.UTC);
        }
        OffsetDateTime time = OffsetDateTime.parse(text.replace(' ', 'T'), ANY_ISO_FORM);
        if (time.getYear() < 0 || time.getYear() > LAST_YEAR) {
            throw new DateTimeException("No call was made in the year " + time.getYear());
        }
        return time.toInstant();
    }

    private static boolean hasOurForm(String text) {
        boolean fits = text.length() == OUR_FORM.length();
        for (int i = 0; fits && i < text.length(); i++) {
            char c = text.charAt(i);
            fits = OUR_FORM.charAt(i) == (c >= '0' && c <= '9' ? '0' : c);
        }
        return fits;
    }

    private static int number(String text, int from, int to) {
        return Integer.parseInt(text, from, to, 10);
    }
}
