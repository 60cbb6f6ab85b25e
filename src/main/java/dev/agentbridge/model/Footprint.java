package dev.agentbridge.model;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where and when a job may have written, as far as its steps tell.
 *
 * @param known false when the stream showed no step at all, so that any change may be the job's
 * @param paths the paths that its editing steps named, as the agent spelt them
 * @param periods when something ran that could write anywhere, by the machine's real clock
 */
public record Footprint(boolean known, Set<String> paths, List<Period> periods) {
    public static final Footprint UNKNOWN = new Footprint(false, Set.of(), List.of());

    public Footprint plus(Footprint other) {
        return new Footprint(
                known || other.known,
                Stream.concat(paths.stream(), other.paths.stream()).collect(Collectors.toSet()),
                Stream.concat(periods.stream(), other.periods.stream()).toList());
    }

    public Footprint plus(Period period) {
        return plus(new Footprint(false, Set.of(), List.of(period)));
    }

    public record Period(Instant from, Instant to) {
        /**
         * Returns a period that starts now and has no end yet. It starts slightly early, because file times lag a
         * little behind the clock.
         */
        public static Period starting() {
            return new Period(Instant.now().minusMillis(20), Instant.MAX);
        }

        public Period endingNow() {
            return new Period(from, Instant.now());
        }

        public boolean overlaps(Period other) {
            return !from.isAfter(other.to) && !other.from.isAfter(to);
        }
    }
}
