package dev.agentbridge.core.run;

import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.admit.Recipient;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.model.WorkspaceReport.Operation;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.workspace.Workspaces;
import dev.agentbridge.workspace.WriteLock;
import dev.agentbridge.workspace.copy.Copies;
import dev.agentbridge.workspace.copy.Copy;
import dev.agentbridge.workspace.copy.IsolatedResult;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides when an {@link IsolatedResult} may land, at its job's end or on a later apply. It asks the policy, waits to be
 * the workspace's only writer, and runs the check again if the workspace has changed. The result itself does the rest.
 */
public final class Lander {
    private static final String CHECKED_AGAIN =
            "The workspace had changed since the copy was made, so verify ran again on the merged result.";
    private static final String CHECK_HELD_A_KEY =
            "The verify command contained a key, so it was not stored and could not run again.";

    private final Workspaces workspaces;
    private final Copies copies;
    private final Verifier verifier;
    private final Policy policy;
    private final JobQueue queue;

    /** What came of a landing. {@code recheck} is set if the check ran again on the merged files. */
    record Landed(WorkspaceReport report, @Nullable CheckResult recheck) {}

    /** A check that has passed on the result alone, and the copy in which it can run again. */
    record Recheck(Check check, Copy copy) {}

    public Lander(Workspaces workspaces, Copies copies, Verifier verifier, Policy policy, JobQueue queue) {
        this.workspaces = workspaces;
        this.copies = copies;
        this.verifier = verifier;
        this.policy = policy;
        this.queue = queue;
    }

    /**
     * Lands the held result of a job that has ended. If its check had passed and the workspace has changed since, the
     * check runs again. If it fails then, the next apply skips it.
     */
    public WorkspaceReport apply(Outcome job, Consumer<String> progress, Cancellation cancellation) {
        Path directory = Objects.requireNonNull(job.directory());
        IsolatedResult result = copies.resultOf(job.jobId());
        // The job's own list of paths would not do, since it is empty if the job was killed.
        policy.checkApply(directory, result.changedPaths());
        String command = job.subject().verify();
        if (command != null && command.contains(Redaction.HIDDEN)) {
            return land(result, directory, null, progress, () -> {}, cancellation)
                    .report()
                    .withNotes(List.of(CHECK_HELD_A_KEY));
        }
        boolean hadPassed = !result.hasFailedCheck()
                && job.standing() == Changes.Standing.HELD
                && job.verification() != null
                && job.verification().passed();
        if (command == null || !hadPassed) {
            return land(result, directory, null, progress, () -> {}, cancellation)
                    .report();
        }
        Recipient agent = new Recipient(
                new Target(job.agent(), job.model()), job.subject().host(), directory);
        Check check = new Check(command, policy.defaultTimeout(), agent, null);
        Copies.Wanted wanted = new Copies.Wanted(directory, command, null);
        try (Copy copy = copies.lend(wanted, queue.slots(), cancellation, () -> progress.accept(JobLocks.NO_COPY))
                .orElse(null)) {
            Landed landed = land(
                    result,
                    directory,
                    copy == null ? null : new Recheck(check, copy),
                    progress,
                    () -> {},
                    cancellation);
            if (landed.report().effect() instanceof WorkspaceReport.CheckFailed) {
                result.noteFailedCheck();
            }
            return landed.recheck() == null
                    ? landed.report()
                    : landed.report().withNotes(landed.recheck().notes());
        }
    }

    /**
     * Lands a result when its job has succeeded. Nobody has looked at it yet, so one that may undo the user's own work is
     * left held.
     *
     * @param beforeWaiting runs if the landing has to wait for another writer
     */
    Landed atJobsEnd(
            IsolatedResult result, Path directory, @Nullable Recheck recheck, RunningJob job, Runnable beforeWaiting) {

        policy.checkApply(directory, result.changedPaths());
        return result.resetConflict()
                .map(conflict -> new Landed(conflict, null))
                .orElseGet(() -> land(result, directory, recheck, job::report, beforeWaiting, job.cancellation()));
    }

    @SuppressWarnings("try")
    private Landed land(
            IsolatedResult result,
            Path directory,
            @Nullable Recheck recheck,
            Consumer<String> progress,
            Runnable beforeWaiting,
            Cancellation cancellation) {
        Consumer<String> waiting = holder -> {
            beforeWaiting.run();
            progress.accept("waiting to land, for " + holder + ", which is writing in this workspace");
        };
        try (WriteLock lock = workspaces
                .lock(directory, "the landing of job " + result.jobId(), cancellation, waiting)
                .orElse(null)) {
            CheckResult checked = null;
            if (!cancellation.isCancelled() && recheck != null && result.workspaceHasChanged()) {
                progress.accept("merging with the workspace as it is now");
                Optional<WorkspaceReport> conflict = recheck.copy().fillForCheck(result, cancellation);
                if (conflict.isPresent()) {
                    return new Landed(conflict.get(), null);
                }
                checked = verifier.inCopy(recheck.check(), recheck.copy().places(), progress, cancellation)
                        .plusNote(CHECKED_AGAIN
                                + (recheck.copy().isBehind()
                                        ? " It did not see what changed there while it ran."
                                        : ""));
            }
            if (lock == null || cancellation.isCancelled()) {
                return new Landed(
                        WorkspaceReport.refused(
                                Operation.APPLY, "The landing was cancelled, or ran out of time. Nothing has landed."),
                        checked);
            }
            if (checked != null && checked.status() != Status.OK) {
                return new Landed(
                        WorkspaceReport.of(Operation.APPLY, new WorkspaceReport.CheckFailed(checked.verification())),
                        checked);
            }
            progress.accept("landing");
            return new Landed(result.land(), checked);
        }
    }
}
