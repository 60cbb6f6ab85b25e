package dev.agentbridge.model;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * What was measured around one run of an agent, for the statistics.
 *
 * @param worked true if the agent wrote any answer or used any tokens, however the run ended
 * @param rises the caps of its own plan that were read both before and after the run, in the same window
 * @param othersCapped the parts of the run during which another plan was known to be at its limit
 */
public record RunMeasures(boolean worked, List<CapRise> rises, List<CappedPeriod> othersCapped) {

    /** The share of a cap that was used before a run and after it. {@code resetsAt} tells one window from the next. */
    public record CapRise(String window, double from, double to, Instant resetsAt) {
        /** A vendor may round a window's reset differently from one reading to the next. */
        private static final Duration ROUNDING = Duration.ofMinutes(5);

        public static boolean isSameReset(Instant one, Instant other) {
            return Duration.between(one, other).abs().compareTo(ROUNDING) <= 0;
        }
    }

    /** A time during which another plan was at its limit. {@code plan} is written as {@code claude} or {@code claude@work}. */
    public record CappedPeriod(String plan, Instant from, Instant until) {}
}
