package dev.agentbridge.core.run;

import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.workspace.Recording;
import dev.agentbridge.workspace.Workspaces;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where a job's agents work. That is kept apart from the job's origin, which decides its rules, sessions and log. */
final class WorkArea implements AutoCloseable {
    private static final Changes UNDER_WAY = Changes.unknown(
            "Files may have changed. The job's diff shows what differs since it began, and undo takes back the paths that you name.");

    private final Path directory;
    private final RunningJob job;

    /** Null for a job that can't write, and once the changes are recorded. */
    private volatile @Nullable Recording recording;

    private Footprint footprint = Footprint.UNKNOWN;

    private WorkArea(Path directory, RunningJob job) {
        this.directory = directory;
        this.job = job;
    }

    /** Takes a write's first snapshot. The job hears of its changes at each stage, so a crash leaves a true record. */
    static WorkArea open(Brief brief, RunningJob job, Workspaces workspaces) {
        WorkArea area = new WorkArea(brief.origin(), job);
        if (brief.access().mayWrite()) {
            area.recording = workspaces.begin(job.id(), area.directory);
            job.keep(UNDER_WAY);
        }
        return area;
    }

    Path directory() {
        return directory;
    }

    void hear(AgentEvent event) {
        Recording open = recording;
        if (open != null
                && event instanceof AgentEvent.ToolFinished step
                && step.call().mayWriteAnywhere()) {
            open.commandEnded();
        }
    }

    /** Runs an agent. If its steps tell nothing, all that changes meanwhile is the job's. */
    Ending during(Supplier<Ending> agent) {
        Footprint earlier = footprint;
        Footprint.Period attempt = Footprint.Period.starting();
        footprint = earlier.plus(attempt);
        Ending ending = agent.get();
        footprint = ending.footprint().known() ? earlier.plus(ending.footprint()) : earlier.plus(attempt.endingNow());
        return ending;
    }

    /** For when another attempt follows. Null for a job that can't write. */
    @Nullable
    Changes changesSoFar() {
        Recording open = recording;
        if (open == null) {
            return null;
        }
        job.keep(UNDER_WAY);
        return open.soFar(footprint);
    }

    /** What a check writes is part of the job. There is an undo from here on, should the server die during it. */
    Outcome checking(Supplier<Outcome> check) {
        Footprint earlier = footprint;
        Optional.ofNullable(recording).ifPresent(open -> job.keep(open.beforeCheck(earlier)));
        Footprint.Period period = Footprint.Period.starting();
        footprint = earlier.plus(period);
        Outcome checked = check.get();
        footprint = earlier.plus(period.endingNow());
        return checked;
    }

    /** Differs between two snapshots when the job changed something in between. */
    String digest() {
        Recording open = recording;
        return open == null ? "" : open.digest();
    }

    /** Takes the last snapshot. Null for a job that can't write. */
    @Nullable
    Changes record() {
        close();
        return job.kept();
    }

    /** A fault of ours must not cost the job its last snapshot. */
    @Override
    public void close() {
        Recording open = recording;
        recording = null;
        if (open != null) {
            job.keep(open.finish(footprint));
        }
    }
}
