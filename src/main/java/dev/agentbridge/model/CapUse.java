package dev.agentbridge.model;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How much of one of a plan's caps is spent.
 *
 * @param window the vendor's name for it, such as {@code five_hour}
 * @param share from 0 to 1
 */
public record CapUse(String window, double share, @Nullable Instant resetsAt) {
    /** With less of the cap used than this, one busy stretch at the window's start would give a false alarm. */
    private static final double MIN_SHARE_FOR_FORECAST = 0.5;

    /** Vendors give the use as a percentage, which may lie outside 0 to 100. */
    public static CapUse ofPercent(String window, double percent, @Nullable Instant resetsAt) {
        return new CapUse(window, Math.max(0, Math.min(1, percent / 100)), resetsAt);
    }

    /** Returns the length of the cap's window, or empty if its name doesn't tell. */
    public Optional<Duration> length() {
        if (window.startsWith("five_hour")) {
            return Optional.of(Duration.ofHours(5));
        }
        return window.startsWith("seven_day") ? Optional.of(Duration.ofDays(7)) : Optional.empty();
    }

    /** Returns the window's name for people, such as {@code 5-hour}. */
    public String title() {
        return window.replace('_', ' ').replace("five hour", "5-hour").replace("seven day", "7-day");
    }

    public boolean isSpent() {
        return share >= 1;
    }

    /** True if this cap is used up, applies to every model of the plan, and has a known reset time. */
    public boolean stopsThePlan() {
        return isSpent() && resetsAt != null && coversThePlan();
    }

    /** False for a cap that only some of the plan's models count against. */
    public boolean coversThePlan() {
        return window.equals("five_hour") || window.equals("seven_day");
    }

    /** True if a run on this family of models counts against the cap. With no family, only the plan's own caps count. */
    public boolean covers(@Nullable String family) {
        return coversThePlan() || (family != null && window.endsWith("_" + family));
    }

    public long percentUsed() {
        return Math.round(share * 100);
    }

    /** Returns the latest reset time of these caps, or empty if none of them has one. */
    public static Optional<Instant> lastReset(List<CapUse> caps) {
        return caps.stream().flatMap(cap -> Stream.ofNullable(cap.resetsAt())).max(Comparator.naturalOrder());
    }

    /**
     * Says in a few words whether the cap will last until its reset. {@code clock} formats a time. The text is empty if
     * the window's length or end isn't known, or if the use is fast but it is too early to say.
     */
    public String pace(Instant now, Function<Instant, String> clock) {
        if (isSpent()) {
            return "used up";
        }
        return runsOutAt(now)
                .map(end -> "at this pace, runs out " + clock.apply(end))
                .orElse(resetsAt == null || length().isEmpty() || forecast(now).isPresent() ? "" : "on pace");
    }

    /**
     * Returns when the cap will be used up at the rate so far. Returns empty if it will last until the reset, or if it
     * is too early to say.
     */
    public Optional<Instant> runsOutAt(Instant now) {
        return share < MIN_SHARE_FOR_FORECAST ? Optional.empty() : forecast(now);
    }

    private Optional<Instant> forecast(Instant now) {
        if (resetsAt == null || length().isEmpty() || share <= 0 || isSpent()) {
            return Optional.empty();
        }
        long passed = Math.max(
                0, Duration.between(resetsAt.minus(length().get()), now).toSeconds());
        return Optional.of(now.plusSeconds((long) (passed * (1 - share) / share)))
                .filter(resetsAt::isAfter);
    }
}
