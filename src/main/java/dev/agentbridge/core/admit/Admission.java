package dev.agentbridge.core.admit;

import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.vendor.Agents;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The policy's one answer to one brief. All checks but {@code require_zdr} are made at once. That one may run a CLI for
 * seconds, so it is made for whoever first needs the whole answer: a door about to ask its user, or the job's thread.
 */
public final class Admission {
    private final Brief asked;
    private final Agents agents;
    private @Nullable Admitted admitted;
    private volatile @Nullable Refusal refusal;
    private boolean complete;

    Admission(Brief asked, Supplier<Admitted> quickChecks, Agents agents) {
        this.asked = asked;
        this.agents = agents;
        try {
            admitted = quickChecks.get();
        } catch (Refusal e) {
            refusal = e;
        }
    }

    public Brief asked() {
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
                Brief brief = admitted.brief();
                admitted.rules().checkRetention(agents.named(brief.agent()), brief.model());
            }
        } catch (Refusal e) {
            refusal = e;
        }
        return refusalSoFar();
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
        Optional<Refusal> unused = refusal();
        return soFar();
    }
}
