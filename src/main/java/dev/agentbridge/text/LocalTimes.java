package dev.agentbridge.text;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Formats times for people, in this machine's zone. */
public final class LocalTimes {
    private LocalTimes() {}

    /** The day is left out if it is today. */
    public static String of(Instant moment, Instant now) {
        ZonedDateTime local = moment.atZone(ZoneId.systemDefault());
        boolean today = local.toLocalDate().equals(LocalDate.ofInstant(now, ZoneId.systemDefault()));
        return DateTimeFormatter.ofPattern(today ? "HH:mm" : "EEE d MMM HH:mm", Locale.ENGLISH)
                .format(local);
    }
}
