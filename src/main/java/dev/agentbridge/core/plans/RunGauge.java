package dev.agentbridge.core.plans;

import dev.agentbridge.model.Account;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.RunMeasures;
import dev.agentbridge.model.RunMeasures.CapRise;
import dev.agentbridge.model.RunMeasures.CappedPeriod;
import dev.agentbridge.store.LimitStore;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Compares how the plans stand before and after one run of an agent. It reads only what is stored and what the run
 * reports, so it starts no process and holds up no job.
 */
public final class RunGauge {
    private final List<Account> others;
    private final CapReadings readings;
    private final Clock clock;
    private final Instant began;
    private final List<CapUse> capsBefore;
    private final List<CappedPeriod> cappedBefore = new ArrayList<>();

    RunGauge(Account own, List<Account> accounts, CapReadings readings, Clock clock) {
        this.others = accounts.stream().filter(other -> !other.isSameLogin(own)).toList();
        this.readings = readings;
        this.clock = clock;
        this.began = clock.instant();
        // The rise since an older reading would include whatever the user has done with the plan meanwhile.
        this.capsBefore = readings.storeOf(own).reportedAfter(began.minus(CapReadings.FRESH));
        for (Account other : others) {
            usedUpCap(other).ifPresent(cappedBefore::add);
            cappedBefore.addAll(limits(other));
        }
    }

    /** Call this when the run has ended. */
    public RunMeasures measure(Ending ending) {
        Instant ended = clock.instant();
        List<CapRise> rises = new ArrayList<>();
        for (CapUse before : capsBefore) {
            ending.caps().forEach(after -> rise(before, after, ended).ifPresent(rises::add));
        }
        List<CappedPeriod> capped = Stream.concat(
                        cappedBefore.stream(), others.stream().flatMap(other -> usedUpCap(other).stream()))
                .map(period -> new CappedPeriod(
                        period.plan(),
                        period.from().isAfter(began) ? period.from() : began,
                        period.until().isBefore(ended) ? period.until() : ended))
                .filter(period -> period.from().isBefore(period.until()))
                .distinct()
                .toList();
        Long tokens = ending.usage().outputTokens();
        return new RunMeasures(!ending.answer().isBlank() || (tokens != null && tokens > 0), rises, capped);
    }

    /** Returns empty unless both readings are of the same window of the same cap. */
    private static Optional<CapRise> rise(CapUse before, CapUse after, Instant ended) {
        Instant reset = after.resetsAt();
        Instant earlierReset = before.resetsAt();
        if (!before.window().equals(after.window())
                || reset == null
                || after.share() < before.share()
                || (earlierReset != null && !earlierReset.isAfter(ended))) {
            return Optional.empty();
        }
        // A window that nobody has used yet gets its reset only with its first request.
        boolean sameWindow = before.share() == 0 || (earlierReset != null && CapRise.isSameReset(earlierReset, reset));
        return sameWindow
                ? Optional.of(new CapRise(after.window(), before.share(), after.share(), reset))
                : Optional.empty();
    }

    /** Returns the time from the account's last reading to its reset, if that reading shows the whole plan used up. */
    private Optional<CappedPeriod> usedUpCap(Account account) {
        LimitStore.Reading last = readings.storeOf(account).reading();
        return CapUse.lastReset(
                        last.caps().stream().filter(CapUse::stopsThePlan).toList())
                .map(reset ->
                        new CappedPeriod(account.label(), Objects.requireNonNullElse(last.readAt(), began), reset));
    }

    /** A limit on one model leaves the plan usable, so it doesn't count. */
    private List<CappedPeriod> limits(Account account) {
        return readings.storeOf(account).allActive(began).stream()
                .filter(limit -> limit.target().model() == null)
                .map(limit -> new CappedPeriod(
                        account.label(), began, Objects.requireNonNullElse(limit.resetsAt(), limit.until())))
                .toList();
    }
}
