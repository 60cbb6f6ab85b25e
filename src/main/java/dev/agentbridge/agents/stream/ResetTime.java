package dev.agentbridge.agents.stream;

import dev.agentbridge.json.JsonView;
import dev.agentbridge.text.LocalTimes;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAdjusters;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the time at which a limit ends from the message that announces the limit. */
public final class ResetTime {
    private static final long LAST_SECOND = 253_402_300_799L;
    private static final Pattern CLAUSE = pattern("\\b(?:reset|renew|ends|again|until|refresh)(?=([^*]{0,80}))");
    private static final String MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec";
    private static final Pattern CLAUSE_END =
            pattern("(?<!\\b(?:" + MONTHS + "|sept|mon|tue|wed|thu|fri|sat|sun|approx))[.;!?] ");
    private static final List<String> NUMBERS =
            List.of("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve");

    /** Matches a length of time, except after "every": "every 7 days" says how often a limit resets, and not when. */
    private static final Pattern SPAN =
            pattern("(?<!every |[\\d.])(\\d{1,4}(?:\\.\\d)?|\\b(?:an?|" + String.join("|", NUMBERS)
                    + ")\\b) ?(w(?:eek)?|d(?:ay)?|h(?:r|our)?|m(?:in|inute)?|s(?:ec|econd)?)s?(?![a-z])");

    private static final Pattern ISO_DATE = pattern("\\d{4}-\\d\\d-\\d\\d");
    private static final Pattern US_DATE = pattern("(\\d\\d?)/(\\d\\d?)/(\\d{4})");
    private static final Pattern NAMED_DATE =
            pattern("\\b(?:(\\d\\d?) )?(" + MONTHS + ")[a-z]*\\.?(?: (\\d\\d?)(?:st|nd|rd|th)?\\b)?(?:,? (\\d{4}))?");
    private static final Pattern HOUR = pattern("(\\d\\d?)(?::(\\d\\d))?(?::\\d\\d)? ?([ap])m\\b|(\\d\\d?):(\\d\\d)");
    private static final Pattern ZONE =
            Pattern.compile("\\(([A-Z]\\w+/[\\w/+-]+)\\)|(?::\\d\\d(?:\\.\\d+)?|UTC ?|GMT ?)([+-]\\d\\d?(?::?\\d\\d)?)"
                    + "|\\b([PMCE])[SD]?T\\b|(?::\\d\\d|\\d ?(?i:[ap]m)) \\(?(?!GMT)([A-Z]{2,3}T)\\b");

    private ResetTime() {}

    /** Converts seconds since the epoch to a time. Returns null if the value is missing or out of range. */
    public static @Nullable Instant at(JsonView epochSeconds) {
        Long seconds = epochSeconds.wholeNumber();
        return seconds == null || seconds <= 0 || seconds > LAST_SECOND ? null : Instant.ofEpochSecond(seconds);
    }

    /** Finds the reset time in a message, reading a time without a zone as UTC. */
    public static @Nullable Instant in(String said, Instant now) {
        return in(said, now, ZoneOffset.UTC);
    }

    /**
     * Finds the reset time in a message. Returns null if the message names no time, or only a past one, which would
     * make the limit look as if it were over.
     */
    public static @Nullable Instant in(String said, Instant now, ZoneId usualZone) {
        Matcher clause = CLAUSE.matcher(said.replaceAll("\\s+", " "));
        while (clause.find()) {
            String words = CLAUSE_END.split(clause.group(1), 2)[0];
            try {
                Duration span = span(words);
                Instant reset = span.isZero() ? moment(words, now.atZone(zone(words, usualZone))) : now.plus(span);
                if (reset.isAfter(now)) {
                    return reset;
                }
            } catch (DateTimeException e) {
                return null;
            }
        }
        return null;
    }

    private static Duration span(String words) {
        double seconds = 0;
        int end = 0;
        for (Matcher part = SPAN.matcher(words); part.find(); end = part.end()) {
            if (end > 0 && !words.substring(end, part.start()).matches("[.,]? ?(and )?")) {
                break;
            }
            String number = part.group(1).toLowerCase(Locale.ROOT);
            double count = Character.isDigit(number.charAt(0))
                    ? Double.parseDouble(number)
                    : Math.max(1, NUMBERS.indexOf(number) + 1);
            seconds += count
                    * switch (Character.toLowerCase(part.group(2).charAt(0))) {
                        case 'w' -> 7 * 86_400;
                        case 'd' -> 86_400;
                        case 'h' -> 3600;
                        case 'm' -> 60;
                        default -> 1;
                    };
        }
        return Duration.ofSeconds((long) seconds);
    }

    private static Instant moment(String words, ZonedDateTime now) {
        LocalDate day = day(words.toLowerCase(Locale.ROOT), now.toLocalDate());
        Matcher hour = HOUR.matcher(words);
        if (!hour.find()) {
            return day != null && now.getZone().equals(ZoneOffset.UTC)
                    ? LocalTimes.sometimeOn(day)
                    : (day == null ? now : day.atStartOfDay(now.getZone())).toInstant();
        }
        LocalTime time = hour.group(3) == null
                ? LocalTime.of(number(hour, 4), number(hour, 5))
                : LocalTime.of(number(hour, 1) % 12 + (hour.group(3).equalsIgnoreCase("p") ? 12 : 0), number(hour, 2));
        if (day == null) {
            day = now.toLocalDate().plusDays(time.isAfter(now.toLocalTime()) ? 0 : 1);
        }
        return day.atTime(time).atZone(now.getZone()).toInstant();
    }

    private static @Nullable LocalDate day(String words, LocalDate today) {
        Matcher date = ISO_DATE.matcher(words);
        if (date.find()) {
            return LocalDate.parse(date.group());
        }
        if (date.reset().usePattern(US_DATE).find()) {
            return LocalDate.of(number(date, 3), number(date, 1), number(date, 2));
        }
        if (date.reset().usePattern(NAMED_DATE).find() && number(date, 1) + number(date, 3) > 0) {
            MonthDay day =
                    MonthDay.of(MONTHS.indexOf(date.group(2)) / 4 + 1, number(date, date.group(3) == null ? 1 : 3));
            int comingYear = today.getYear() + (day.isBefore(MonthDay.from(today)) ? 1 : 0);
            return day.atYear(date.group(4) == null ? comingYear : number(date, 4));
        }
        for (DayOfWeek weekday : DayOfWeek.values()) {
            if (words.contains(weekday.name().toLowerCase(Locale.ROOT))) {
                return today.with(TemporalAdjusters.next(weekday));
            }
        }
        return words.contains("tomorrow") ? today.plusDays(1) : null;
    }

    /** Throws for an unknown zone, since it is better to give no reset time than a wrong one. */
    private static ZoneId zone(String words, ZoneId usual) {
        Matcher zone = ZONE.matcher(words);
        if (!zone.find()) {
            return usual;
        }
        if (zone.group(3) != null) {
            return ZoneId.of(
                    Map.of("P", "PST8PDT", "M", "MST7MDT", "C", "CST6CDT").getOrDefault(zone.group(3), "EST5EDT"));
        }
        if (zone.group(4) != null) {
            String allYear = zone.group(4).replaceFirst("(?<=..)[SD]T", "T");
            return allYear.equals("BST") ? ZoneId.of("Europe/London") : ZoneId.of(allYear, ZoneId.SHORT_IDS);
        }
        return ZoneId.of(
                Objects.requireNonNullElse(zone.group(1), zone.group(2)).replaceFirst("(?<=[+-])\\d:", "0$0"));
    }

    private static int number(Matcher found, int group) {
        return found.group(group) == null ? 0 : Integer.parseInt(found.group(group));
    }

    private static Pattern pattern(String regex) {
        return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
    }
}
