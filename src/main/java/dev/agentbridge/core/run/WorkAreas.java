package dev.agentbridge.core.run;

import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Sequel;
import dev.agentbridge.workspace.Workspaces;
import dev.agentbridge.workspace.copy.Copy;
import dev.agentbridge.workspace.copy.WorkInCopy;
import dev.agentbridge.workspace.recording.Recording;
import dev.agentbridge.workspace.recording.Watch;
import java.util.Optional;

/** Opens the {@link WorkArea} of a job that has got its locks. */
public final class WorkAreas {
    private final Workspaces workspaces;
    private final Disclosures disclosures;
    private final Verifier verifier;
    private final Lander lander;
    private final Agents agents;

    public WorkAreas(Workspaces workspaces, Disclosures disclosures, Verifier verifier, Lander lander, Agents agents) {
        this.workspaces = workspaces;
        this.disclosures = disclosures;
        this.verifier = verifier;
        this.lander = lander;
        this.agents = agents;
    }

    WorkArea open(Admitted admitted, RunningJob job, JobLocks.Acquired locks) {
        Brief brief = admitted.brief();
        ChangeReporter reporter = new ChangeReporter(admitted, job, disclosures);
        Copy copy = locks.copy();
        if (copy == null && !brief.access().mayWrite()) {
            return InPlaceArea.forRead(brief.origin(), job, reporter, verifier, attempt -> watch(attempt, job));
        }
        if (copy == null) {
            Recording recording = admitted.request().undoOptional()
                    ? workspaces.beginIfPossible(job.id(), brief.origin())
                    : workspaces.begin(job.id(), brief.origin());
            return InPlaceArea.forWrite(brief.origin(), job, reporter, verifier, recording);
        }
        job.report("copying the workspace");
        copy.keepOutOfGit(disclosures.withheldFromAnyAgent(brief.origin()));
        WorkInCopy work = copy.begin(
                job.id(), admitted.follows(), admitted.request().sequel() == Sequel.BUILDS_ON, job.cancellation());
        reporter.report(CopyArea.UNDER_WAY);
        return new CopyArea(admitted, job, reporter, locks, copy, work, verifier, lander);
    }

    private Optional<Watch> watch(Brief brief, RunningJob job) {
        return agents.named(brief.agent()).descriptor().has(Descriptor.Trait.MAY_WRITE_IN_A_READ)
                ? Optional.of(workspaces.watch(job.id(), brief.origin()))
                : Optional.empty();
    }
}
