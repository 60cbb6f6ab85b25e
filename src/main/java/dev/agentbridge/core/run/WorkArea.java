package dev.agentbridge.core.run;

import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Changes;
import dev.agentbridge.workspace.Recording;
import dev.agentbridge.workspace.Workspaces;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Where a job's agents work. That is kept apart from the job's origin, which decides its rules, sessions and log. */
final class WorkArea implements AutoCloseable {
    private final Path directory;
    private final RunningJob job;

    /** Null for a job that can't write, and once the changes are recorded. */
    private @Nullable Recording recording;

    private WorkArea(Path directory, RunningJob job) {
        this.directory = directory;
        this.job = job;
    }

    /** Takes a write's first snapshot. The job hears of its changes at each stage, so a crash leaves a true record. */
    static WorkArea open(Brief brief, RunningJob job, Workspaces workspaces) {
        WorkArea area = new WorkArea(brief.origin(), job);
        if (brief.access().mayWrite()) {
            area.recording = workspaces.begin(job.id(), area.directory);
            job.keep(Changes.unknown(
                    "Files may have changed. There is no undo, but the job's diff shows what differs since it began."));
        }
        return area;
    }

    Path directory() {
        return directory;
    }

    /** Null for a job that can't write. */
    @Nullable
    Changes changesSoFar() {
        return recording == null ? null : recording.soFar();
    }

    /** Takes the second snapshot, from which on there is an undo. Null for a job that can't write. */
    @Nullable
    Changes record() {
        close();
        return job.kept();
    }

    /** A fault of ours must not cost the job its second snapshot. */
    @Override
    public void close() {
        Recording open = recording;
        recording = null;
        if (open != null) {
            job.keep(open.finish());
        }
    }
}
