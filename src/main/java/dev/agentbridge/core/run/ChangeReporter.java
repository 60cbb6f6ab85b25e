package dev.agentbridge.core.run;

import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.model.Changes;

/** Puts a job's changes into its record, without what is withheld from its caller. */
final class ChangeReporter {
    private final Admitted admitted;
    private final RunningJob job;
    private final Disclosures disclosures;

    ChangeReporter(Admitted admitted, RunningJob job, Disclosures disclosures) {
        this.admitted = admitted;
        this.job = job;
        this.disclosures = disclosures;
    }

    void report(Changes changes) {
        job.storeChanges(
                disclosures.toCaller(admitted.brief(), admitted.rules()).of(changes));
    }
}
