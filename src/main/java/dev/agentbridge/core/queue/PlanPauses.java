package dev.agentbridge.core.queue;

import dev.agentbridge.core.plans.Obstacle;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.store.PauseRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides how long the queue leaves a plan alone after it has refused a task. Where nothing tells when it will work
 * again, each refusal in a row doubles the wait, and then one task tries the plan before the others follow.
 */
record PlanPauses(List<PauseRecord> all) {
    /** The first wait after a fault, or at a reset that has turned out to be late. */
    private static final Duration SHORT = Duration.ofMinutes(1);

    /** The first wait at a limit that names no reset, which is as long as any other caller leaves it alone. */
    private static final Duration WITHOUT_RESET = Duration.ofMinutes(15);

    private static final Duration LONGEST_AT_A_LIMIT = Duration.ofHours(1);
    private static final Duration LONGEST_AT_A_FAULT = Duration.ofMinutes(15);

    /** One login, and one of its models. */
    record Plan(Account account, @Nullable String model) {
        static Plan of(Brief brief) {
            return new Plan(Objects.requireNonNull(brief.account()), brief.model());
        }

        static Plan of(Outcome job) {
            return new Plan(Objects.requireNonNullElse(job.account(), Account.usual(job.agent())), job.model());
        }

        String loginKey() {
            return account.vendor() + " " + Objects.toString(account.loginFolder(), "");
        }

        String modelKey() {
            return loginKey() + " :" + Objects.toString(model, "");
        }

        boolean isPausedBy(PauseRecord pause) {
            return pause.key().equals(loginKey()) || pause.key().equals(modelKey());
        }
    }

    /** Returns what keeps a task from starting on this plan now, while these jobs are running. */
    Optional<Obstacle> obstacleTo(Plan plan, List<Outcome> running, Instant now) {
        for (PauseRecord pause : all) {
            if (plan.isPausedBy(pause) && pause.until().isAfter(now)) {
                return Optional.of(new Obstacle.Paused(pause.fault(), pause.until()));
            }
            if (plan.isPausedBy(pause)
                    && !pause.knowsReset()
                    && running.stream().anyMatch(job -> tries(job, pause))) {
                return Optional.of(new Obstacle.Paused(pause.fault(), null));
            }
        }
        return Optional.empty();
    }

    /** True if this job began after some pause of its plan, and so shows whether the plan works again. */
    boolean isTriedBy(Outcome job) {
        return all.stream().anyMatch(pause -> tries(job, pause));
    }

    boolean hasFault(Plan plan) {
        return all.stream().anyMatch(pause -> plan.isPausedBy(pause) && pause.fault() != null);
    }

    /** Forgets the pauses that this job, whose agent has got to work, shows to be over. */
    PlanPauses afterAnswer(Outcome job) {
        return new PlanPauses(all.stream().filter(pause -> !tries(job, pause)).toList());
    }

    /**
     * Pauses the plan on which this job met a limit. If the limit named a reset, {@code Quotas} remembers that for
     * every caller, so a short pause is enough here.
     *
     * A reset counts as late only if it had passed when the job began. It isn't compared with the present, since the
     * machine may have slept after the refusal.
     */
    PlanPauses afterLimit(Outcome job, Instant now) {
        Plan plan = Plan.of(job);
        Instant reset = job.ending().limitResetsAt();
        if (reset != null && reset.isAfter(job.createdAt())) {
            Instant soon = now.plus(SHORT);
            return with(new PauseRecord(
                    plan.modelKey(), plan.account().label(), null, true, 0, reset.isBefore(soon) ? reset : soon));
        }
        return refused(plan.modelKey(), plan, null, reset == null ? WITHOUT_RESET : SHORT, LONGEST_AT_A_LIMIT, now);
    }

    /** {@code ofLogin} is true if the fault stops every model of the account. */
    PlanPauses afterFault(Plan plan, boolean ofLogin, String fault, Instant now) {
        String key = ofLogin ? plan.loginKey() : plan.modelKey();
        // The plan was tried in spite of any other fault, so that one is out of date.
        PlanPauses others = new PlanPauses(all.stream()
                .filter(pause -> pause.key().equals(key) || pause.fault() == null || !plan.isPausedBy(pause))
                .toList());
        return others.refused(key, plan, fault, SHORT, LONGEST_AT_A_FAULT, now);
    }

    /** Ends every wait, for a person who wants the plans tried now. */
    PlanPauses endedAt(Instant now) {
        return ending(pause -> true, now);
    }

    /** Ends only the waits after faults. */
    PlanPauses withFaultsEndedAt(Instant now) {
        return ending(pause -> pause.fault() != null, now);
    }

    private PlanPauses ending(Predicate<PauseRecord> chosen, Instant now) {
        return new PlanPauses(all.stream()
                .map(pause -> chosen.test(pause) && pause.until().isAfter(now) ? pause.endingAt(now) : pause)
                .toList());
    }

    private PlanPauses refused(
            String key, Plan plan, @Nullable String fault, Duration first, Duration longest, Instant now) {
        Optional<PauseRecord> last = all.stream()
                .filter(pause -> pause.key().equals(key) && (pause.fault() == null) == (fault == null))
                .findFirst();
        // Tasks that ran side by side have met the same refusal.
        if (last.filter(pause -> pause.until().isAfter(now)).isPresent()) {
            return this;
        }
        int before = last.map(PauseRecord::refusals).orElse(0);
        Duration wait = first.multipliedBy(1L << Math.min(before, 10));
        return with(new PauseRecord(
                key,
                plan.account().label(),
                fault,
                false,
                before + 1,
                now.plus(wait.compareTo(longest) < 0 ? wait : longest)));
    }

    private PlanPauses with(PauseRecord added) {
        return new PlanPauses(Stream.concat(
                        all.stream().filter(pause -> !pause.key().equals(added.key())), Stream.of(added))
                .toList());
    }

    private static boolean tries(Outcome job, PauseRecord pause) {
        return Plan.of(job).isPausedBy(pause) && !job.createdAt().isBefore(pause.until());
    }
}
