package dev.agentbridge.store;

import dev.agentbridge.model.Footprint;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The format of {@code steps.json}, in which a running write says where and when it may have written so far.
 *
 * @param directory where its agent works, which is where relative paths start
 */
public record StepsRecord(Integer format, URI directory, List<String> paths, List<PeriodRecord> periods) {
    /** {@code to} is null while the step runs. */
    public record PeriodRecord(Instant from, @Nullable Instant to) {}

    public static StepsRecord of(Footprint footprint, Path directory) {
        return new StepsRecord(
                RecordFiles.FORMAT,
                directory.toUri(),
                List.copyOf(footprint.paths()),
                footprint.periods().stream()
                        .map(period ->
                                new PeriodRecord(period.from(), period.to().equals(Instant.MAX) ? null : period.to()))
                        .toList());
    }

    public Footprint footprint() {
        return new Footprint(
                true,
                Set.copyOf(paths),
                periods.stream()
                        .map(period -> new Footprint.Period(
                                period.from(), Objects.requireNonNullElse(period.to(), Instant.MAX)))
                        .toList());
    }
}
