package dev.agentbridge.cli.terminal;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the value of {@code --since}, which is a span back from now or a date. */
public final class Since implements ITypeConverter<Instant> {
    private static final Pattern SPAN = Pattern.compile("([0-9]{1,6})([mhdw])");

    @Override
    public Instant convert(String text) {
        Matcher span = SPAN.matcher(text);
        if (span.matches()) {
            Duration unit = switch (span.group(2)) {
                case "m" -> Duration.ofMinutes(1);
                case "h" -> Duration.ofHours(1);
                case "d" -> Duration.ofDays(1);
                default -> Duration.ofDays(7);
            };
            return Instant.now().minus(unit.multipliedBy(Long.parseLong(span.group(1))));
        }
        try {
            return LocalDate.parse(text).atStartOfDay(ZoneId.systemDefault()).toInstant();
        } catch (DateTimeException e) {
            throw new TypeConversionException("a span such as 30m, 12h, 7d or 2w, or a date such as 2026-12-01");
        }
    }
}
