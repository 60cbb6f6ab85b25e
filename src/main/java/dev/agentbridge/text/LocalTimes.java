package dev.agentbridge.text;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Formats times for people, in this machine's zone. */
public final class LocalTimes {
    /** Beyond this, the reader can't tell which year is meant. */
    private static final Duration FAR = Duration.ofDays(180);

    /** No vendor gives fractions of a second, so this offset into a day can stand for "some time on that day". */
    private static final LocalTime NO_HOUR = LocalTime.MIDNIGHT.plus(Duration.ofMillis(1));

    private LocalTimes() {}

    /** Returns the start of this day in UTC, as a moment that is stored like any other and shown without an hour. */
    public static Instant sometimeOn(LocalDate day) {
        return day.atTime(NO_HOUR).toInstant(ZoneOffset.UTC);
    }

    /** The day is left out if it is today. */
    public static String of(Instant moment, Instant now) {
        ZoneId zone = ZoneId.systemDefault();
        return hasHour(moment) && LocalDate.ofInstant(moment, zone).equals(LocalDate.ofInstant(now, zone))
                ? format("HH:mm", moment)
                : withDay(moment);
    }

    /** Always names the day, for text that is stored and may be read on another. */
    public static String withDay(Instant moment) {
        boolean isFar = Math.abs(moment.getEpochSecond() - Instant.now().getEpochSecond()) > FAR.toSeconds();
        String day = isFar ? "EEE d MMM yyyy" : "EEE d MMM";
        return format(hasHour(moment) ? day + " HH:mm" : day, moment);
    }

    private static boolean hasHour(Instant moment) {
        return !LocalTime.ofInstant(moment, ZoneOffset.UTC).equals(NO_HOUR);
    }

    private static String format(String pattern, Instant moment) {
        return DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH)
                .format(moment.atZone(hasHour(moment) ? ZoneId.systemDefault() : ZoneOffset.UTC));
    }
}
