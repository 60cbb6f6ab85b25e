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
import dev.agentbridge.workspace.recording.Recording;
import dev.agentbridge.workspace.recording.Watch;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The workspace itself, where read-only jobs run, and writes that are not isolated. */
final class InPlaceArea implements WorkArea {
    private static final Changes UNDER_WAY = Changes.unknown(
            "Files may have changed. The job's diff shows what differs since it began, and undo takes back the paths that you name.");

    private final Path directory;
    private final RunningJob job;
    private final ChangeReporter reporter;
    private final Verifier verifier;
    private final Function<Brief, Optional<Watch>> watcher;
    private final StepsSoFar steps = new StepsSoFar();

    /** This is null for a job that can't write, and again once the last snapshot is taken. */
    private volatile @Nullable Recording recording;

    /** This is null unless the job is a read, and one of its agents could write all the same. */
    private volatile @Nullable Watch watch;

    private Footprint footprint = Footprint.UNKNOWN;

    private InPlaceArea(
            Path directory,
            RunningJob job,
            ChangeReporter reporter,
            Verifier verifier,
            Function<Brief, Optional<Watch>> watcher) {
        this.verifier = verifier;
        this.directory = directory;
        this.job = job;
        this.reporter = reporter;
        this.watcher = watcher;
    }

    /** Opens the area of a write. The job's record is updated at each stage, so that it is true even after a crash. */
    static InPlaceArea forWrite(
            Path directory, RunningJob job, ChangeReporter reporter, Verifier verifier, Recording recording) {
        InPlaceArea area = new InPlaceArea(directory, job, reporter, verifier, brief -> Optional.empty());
        area.recording = recording;
        reporter.report(UNDER_WAY);
        return area;
    }

    /**
     * Opens the area of a read.
     *
     * @param watcher takes a snapshot if the brief's agent needs one. It is asked before each attempt until it does,
     *     because the job may be handed over to such an agent
     */
    static InPlaceArea forRead(
            Path directory,
            RunningJob job,
            ChangeReporter reporter,
            Verifier verifier,
            Function<Brief, Optional<Watch>> watcher) {
        return new InPlaceArea(directory, job, reporter, verifier, watcher);
    }

    private void hear(AgentEvent event) {
        Optional<Recording> open = Optional.ofNullable(recording);
        if (steps.hear(event)) {
            open.ifPresent(write -> write.announce(steps.footprint()));
        }
        if ((event instanceof AgentEvent.ToolFinished step && step.call().mayWriteAnywhere())
                || (event instanceof AgentEvent.BackgroundTask task
                        && task.progress() != AgentEvent.Progress.IN_PROGRESS)) {
            open.ifPresent(Recording::commandEnded);
            Optional.ofNullable(watch).ifPresent(Watch::commandEnded);
        }
    }

    /**
     * Runs the agent, and notes what it touched. If a write's events don't show that, everything that changes while it
     * runs counts as the job's. A read is blamed only for the steps that its events show.
     */
    @Override
    public Ending runAgent(Brief brief, Observer observer, AgentStart agent) {
        if (watch == null) {
            watch = watcher.apply(brief).orElse(null);
        }
        Footprint earlier = footprint;
        Footprint.Period attempt = Footprint.Period.starting();
        footprint = earlier.plus(attempt);
        Ending ending = agent.run(brief, directory, observer.after(this::hear));
        if (ending.footprint().known()) {
            footprint = earlier.plus(ending.footprint());
        } else {
            footprint = brief.access().mayWrite() ? earlier.plus(attempt.endingNow()) : earlier;
        }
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
        Optional.ofNullable(recording)
                .ifPresent(open -> open.announce(steps.footprint().plus(period)));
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
        Watch watching = watch;
        watch = null;
        if (watching != null) {
            watching.finish(steps.footprint().known() ? footprint : Footprint.UNKNOWN)
                    .ifPresent(reporter::report);
        }
    }
}
