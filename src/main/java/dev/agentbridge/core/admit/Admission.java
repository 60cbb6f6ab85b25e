package dev.agentbridge.core.admit;

import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Refusal;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The policy's one answer to one request. Most checks are made at once. Two can take seconds: {@code require_zdr} may
 * run a CLI, and the search for rules below the directory walks a whole tree. They are made for whoever first needs
 * the whole answer: a door about to ask its user, or the job's thread.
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

    public JobRequest asked() {
        return asked;
    }

    /** Never waits, and so may miss a refusal. */
    public Optional<Refusal> refusalSoFar() {
        return Optional.ofNullable(refusal);
    }

    /** Waits for the whole answer. */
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

    /** Waits for the whole answer, for a caller that reports a refusal before the job starts or not at all. */
    public Admission completed() {
        Optional<Refusal> unused = refusal();
        return this;
    }

    /** Enough to take a place in line, but not to start. Throws the refusal. */
    public Admitted soFar() {
        if (refusal != null) {
            throw refusal;
        }
        return Objects.requireNonNull(admitted);
    }

    /** Waits for the whole answer, and throws the refusal. */
    public Admitted await() {
        return completed().soFar();
    }
}
