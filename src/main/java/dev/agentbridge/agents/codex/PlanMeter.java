package dev.agentbridge.agents.codex;

import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Deadline;
import dev.agentbridge.model.PaidUsage;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows the plan's caps through one run, and works out whether the run spends credits. After each request, the
 * session's file records only one of the account's limits. If that is not the plan's, we ask Codex for the plan's.
 */
final class PlanMeter {
    private final Supplier<CapsReading> codex;
    private final InstantSource clock;
    private Deadline nextQuestion;
    private CapsReading reading = CapsReading.NONE;
    private boolean planIsHidden;
    private boolean anyAnswered;
    private @Nullable String model;
    private @Nullable PaidUsage billed;
    private boolean onCredits;

    /** {@code codex} asks Codex for a reading, which takes about a second. */
    PlanMeter(Supplier<CapsReading> codex, InstantSource clock) {
        this.codex = codex;
        this.clock = clock;
        nextQuestion = Deadline.after(Duration.ZERO, clock);
    }

    /**
     * Takes in a reading from the session's file.
     *
     * @param answered false if the request was refused, and so cost nothing
     */
    synchronized void recorded(CapsReading row, boolean answered, @Nullable String model) {
        this.model = model;
        reading = reading.then(row);
        planIsHidden =
                row.plan().isEmpty() && (planIsHidden || !row.allowances().isEmpty());
        anyAnswered |= answered;
        if (answered) {
            workOutWhoPays();
        }
    }

    /** True if the run's next request would be paid for with credits. This may ask Codex, but only now and then. */
    boolean isOnCredits() {
        if (takeTurnToAsk()) {
            ask();
        }
        synchronized (this) {
            return onCredits;
        }
    }

    synchronized boolean planIsHidden() {
        return planIsHidden;
    }

    /** Asks without holding the lock, so that a slow answer doesn't hold up the end of the run. */
    void ask() {
        CapsReading answer = codex.get();
        synchronized (this) {
            reading = reading.then(answer);
            if (planIsHidden && anyAnswered) {
                workOutWhoPays();
            }
        }
    }

    synchronized CapsReading reading() {
        return reading;
    }

    /** Returns null unless some request of this run was paid for with credits. */
    synchronized @Nullable PaidUsage billed() {
        return billed;
    }

    private synchronized boolean takeTurnToAsk() {
        boolean due = planIsHidden && anyAnswered && reading.hasCredits() && !onCredits && nextQuestion.hasPassed();
        if (due) {
            nextQuestion = Deadline.after(CodexCaps.INTERVAL, clock);
        }
        return due;
    }

    /** Codex doesn't say who paid for a request. It spends credits when a cap is used up and the account has some. */
    private void workOutWhoPays() {
        boolean wholePlan = !reading.spentOfPlan().isEmpty();
        List<CapUse> spent =
                wholePlan ? reading.spentOfPlan() : reading.spentOfModels(name -> name.equalsIgnoreCase(model));
        onCredits = reading.hasCredits() && !spent.isEmpty();
        if (onCredits) {
            billed = new PaidUsage(wholePlan, CapUse.lastReset(spent).orElse(null), false);
        }
    }
}
