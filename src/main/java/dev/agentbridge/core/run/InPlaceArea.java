package dev.agentbridge.core.run;

import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.workspace.Workspaces;
import dev.agentbridge.workspace.recording.Recording;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The workspace itself, where read-only jobs run, and writes that are not isolated. */
final class InPlaceArea implements WorkArea {
    private static final Changes UNDER_WAY = Changes.unknown(
            "Files may have changed. The job's diff shows what differs since it began, and undo takes back the paths that you name.");

    private final Path directory;
    private final RunningJob job;
    private final ChangeReporter reporter;
    private final Verifier verifier;

    /** This is null for a job that can't write, and again once the last snapshot is taken. */
    private volatile @Nullable Recording recording;

    private Footprint footprint = Footprint.UNKNOWN;

    private InPlaceArea(Path directory, RunningJob job, ChangeReporter reporter, Verifier verifier) {
        this.verifier = verifier;
        this.directory = directory;
        this.job = job;
        this.reporter = reporter;
    }

    /**
     * Takes a write's first snapshot. The job's record is updated at each stage, so that it is true even after a crash.
     */
    static InPlaceArea open(
            Brief brief, RunningJob job, ChangeReporter reporter, Workspaces workspaces, Verifier verifier) {
        InPlaceArea area = new InPlaceArea(brief.origin(), job, reporter, verifier);
        if (brief.access().mayWrite()) {
            area.recording = workspaces.begin(job.id(), area.directory);
            reporter.report(UNDER_WAY);
        }
        return area;
    }

    private void hear(AgentEvent event) {
        Recording open = recording;
        boolean ended =
                (event instanceof AgentEvent.ToolFinished step && step.call().mayWriteAnywhere())
                        || (event instanceof AgentEvent.BackgroundTask task
                                && task.progress() != AgentEvent.Progress.IN_PROGRESS);
        if (open != null && ended) {
            open.commandEnded();
        }
    }

    /** If the agent's events don't show what it touched, everything that changes while it runs counts as the job's. */
    @Override
    public Ending runAgent(Brief brief, Observer observer, AgentStart agent) {
        Footprint earlier = footprint;
        Footprint.Period attempt = Footprint.Period.starting();
        footprint = earlier.plus(attempt);
        Ending ending = agent.run(brief, directory, observer.after(this::hear));
        footprint = ending.footprint().known() ? earlier.plus(ending.footprint()) : earlier.plus(attempt.endingNow());
        return ending;
    }

    @Override
    public @Nullable Changes changesSoFar() {
        Recording open = recording;
        if (open == null) {
            return null;
        }
        reporter.report(UNDER_WAY);
        return open.soFar(footprint);
    }

    /** Takes a snapshot first, so that the agent's work can be undone even if the server dies during the check. */
    @Override
    public Outcome runCheck(Check check, Outcome attempt, Cancellation cancellation) {
        Footprint earlier = footprint;
        Optional.ofNullable(recording).ifPresent(open -> reporter.report(open.beforeCheck(earlier)));
        Footprint.Period period = Footprint.Period.starting();
        footprint = earlier.plus(period);
        Outcome checked = verifier.inWorkspace(check, job::report, cancellation).addedTo(attempt, true);
        footprint = earlier.plus(period.endingNow());
        return checked;
    }

    @Override
    public Outcome deliver(Outcome attempt, @Nullable Check check) {
        return attempt;
    }

    @Override
    public String digest() {
        Recording open = recording;
        return open == null ? "" : open.digest();
    }

    @Override
    public void close() {
        Recording open = recording;
        recording = null;
        if (open != null) {
            reporter.report(open.finish(footprint));
        }
    }
}
