package dev.agentbridge.core.run;

import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.model.Brief;
import dev.agentbridge.workspace.Workspaces;
import dev.agentbridge.workspace.copy.Copy;
import dev.agentbridge.workspace.copy.WorkInCopy;

/** Opens the {@link WorkArea} of a job that has got its locks. */
public final class WorkAreas {
    private final Workspaces workspaces;
    private final Disclosures disclosures;
    private final Verifier verifier;
    private final Lander lander;

    public WorkAreas(Workspaces workspaces, Disclosures disclosures, Verifier verifier, Lander lander) {
        this.workspaces = workspaces;
        this.disclosures = disclosures;
        this.verifier = verifier;
        this.lander = lander;
    }

    WorkArea open(Admitted admitted, RunningJob job, JobLocks.Acquired locks) {
        Brief brief = admitted.brief();
        ChangeReporter reporter = new ChangeReporter(admitted, job, disclosures);
        Copy copy = locks.copy();
        if (copy == null) {
            return InPlaceArea.open(brief, job, reporter, workspaces, verifier);
        }
        job.report("copying the workspace");
        copy.keepOutOfGit(disclosures.withheldFromAnyAgent(brief.origin()));
        WorkInCopy work = copy.begin(job.id(), admitted.follows(), job.cancellation());
        reporter.report(CopyArea.UNDER_WAY);
        return new CopyArea(admitted, job, reporter, locks, copy, work, verifier, lander);
    }
}
