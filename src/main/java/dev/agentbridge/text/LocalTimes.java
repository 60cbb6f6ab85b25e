package dev.agentbridge.text;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Formats times for people, in this machine's zone. */
public final class LocalTimes {
    /** Beyond this, the reader can't tell which year is meant. */
    private static final Duration FAR = Duration.ofDays(180);

    private LocalTimes() {}

    /** The day is left out if it is today. */
    public static String of(Instant moment, Instant now) {
        ZoneId zone = ZoneId.systemDefault();
        return LocalDate.ofInstant(moment, zone).equals(LocalDate.ofInstant(now, zone))
                ? format("HH:mm", moment)
                : withDay(moment);
    }

    /** Always names the day, for text that is stored and may be read on another. */
    public static String withDay(Instant moment) {
        boolean isFar = Math.abs(moment.getEpochSecond() - Instant.now().getEpochSecond()) > FAR.toSeconds();
        return format(isFar ? "EEE d MMM yyyy HH:mm" : "EEE d MMM HH:mm", moment);
    }

    private static String format(String pattern, Instant moment) {
        return DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH).format(moment.atZone(ZoneId.systemDefault()));
    }
}
