package dev.agentbridge.core.admit;

import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Refusal;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The policy's answer to one request. Most checks are made at once. Two can take seconds: {@code require_zdr} may run a
 * CLI, and the search for rules files below the directory walks a whole tree. Those are made once, for whoever first
 * needs the whole answer: a door that is about to ask its user, or the job's thread.
 */
public final class Admission {
    private final JobRequest asked;
    private final UnaryOperator<Admitted> slowChecks;
    private volatile @Nullable Admitted admitted;
    private volatile @Nullable Refusal refusal;
    private boolean complete;

    Admission(JobRequest asked, Supplier<Admitted> quickChecks, UnaryOperator<Admitted> slowChecks) {
        this.asked = asked;
        this.slowChecks = slowChecks;
        try {
            admitted = quickChecks.get();
        } catch (Refusal e) {
            refusal = e;
        }
    }

    /** Returns the answer to a request that has passed every check for the agent that was chosen for it. */
    public static Admission granting(JobRequest asked, Admitted admitted) {
        return new Admission(asked, () -> admitted, UnaryOperator.identity());
    }

    /** Returns the answer to a request for which nobody could be chosen. */
    public static Admission refusing(JobRequest asked, Refusal refusal) {
        return new Admission(
                asked,
                () -> {
                    throw refusal;
                },
                UnaryOperator.identity());
    }

    public JobRequest asked() {
        return asked;
    }

    /** Returns the refusal that is known so far. It never waits, and so may miss one from the slow checks. */
    public Optional<Refusal> refusalSoFar() {
        return Optional.ofNullable(refusal);
    }

    /** Waits for the slow checks, and returns the refusal if there is one. */
    public synchronized Optional<Refusal> refusal() {
        try {
            if (admitted != null && !complete) {
                complete = true;
                admitted = slowChecks.apply(admitted);
            }
        } catch (Refusal e) {
            refusal = e;
        }
        return refusalSoFar();
    }

    /** Waits for the slow checks. It is for a caller that can report a refusal only before the job starts. */
    public Admission completed() {
        Optional<Refusal> unused = refusal();
        return this;
    }

    /**
     * Returns what the quick checks admitted, or throws their refusal. That is enough to wait in line, but not to
     * start.
     */
    public Admitted soFar() {
        if (refusal != null) {
            throw refusal;
        }
        return Objects.requireNonNull(admitted);
    }

    /** Waits for the slow checks, and returns what was admitted or throws the refusal. */
    public Admitted await() {
        return completed().soFar();
    }
}
