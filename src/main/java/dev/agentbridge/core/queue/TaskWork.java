package dev.agentbridge.core.queue;

import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.workspace.copy.Copies;
import dev.agentbridge.workspace.copy.IsolatedResult;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds out what a job has done for its task, and keeps that work in one result. */
final class TaskWork {
    private final Jobs jobs;
    private final Copies copies;

    /**
     * What a job did for its task.
     *
     * @param any true if the agent did anything that the next job should know of
     * @param changed true if the task has changed a file by now, beyond what the task before it did. For a reply to
     *     finished work, only a new change counts
     * @param unmerged the paths in which earlier work did not merge, and was not made again
     */
    record Progress(boolean any, boolean changed, List<String> unmerged) {}

    TaskWork(Jobs jobs, Copies copies) {
        this.jobs = jobs;
        this.copies = copies;
    }

    /** True if the job's agent had finished, and its check could not run or was ended from outside. */
    static boolean wasCutOffInItsCheck(Outcome job) {
        Outcome.Verification check = job.verification();
        return job.reachedCheck()
                && (job.status() == Status.INTERRUPTED
                        || job.status() == Status.FAILED
                        || (check != null && check.wasKilled()));
    }

    /** Makes this job the one that the task goes on from. */
    static TaskRecord withWorkOf(Outcome job, Progress progress, TaskRecord task) {
        List<Changes.File> files =
                job.changes() == null ? List.of() : job.changes().files();
        TaskRecord.SummaryRecord summary = new TaskRecord.SummaryRecord(
                files.size(),
                files.stream().mapToInt(Changes.File::added).sum(),
                files.stream().mapToInt(Changes.File::removed).sum(),
                checkPassed(job, progress),
                job.subject().sources());
        return task.with()
                .workSoFar(job.jobId())
                .summary(summary)
                .reply(null)
                .excuses(0)
                .build();
    }

    /** Returns null if no check ran to its end on all of the work. */
    private static @Nullable Boolean checkPassed(Outcome job, Progress progress) {
        if (job.status() == Status.VERIFY_FAILED && !wasCutOffInItsCheck(job)) {
            return false;
        }
        Outcome.Verification check = job.verification();
        boolean passedOnAll =
                check != null && check.passed() && progress.unmerged().isEmpty();
        return passedOnAll ? Boolean.TRUE : null;
    }

    Progress progressOf(TaskRecord task, Outcome job) {
        boolean spoke = job.status() == Status.OK
                || job.reachedCheck()
                || !job.ending().answer().isEmpty()
                || !jobs.steps(job.jobId()).isEmpty();
        if (!task.writes()) {
            return new Progress(spoke, false, List.of());
        }
        // A job's changes are first stored once its copy holds the earlier work. A job without any never got that far,
        // so going on from it would lose that work.
        if (job.changes() == null) {
            return new Progress(false, false, List.of());
        }
        if (!job.standing().canApply()) {
            // A result without files counts as landed. One with files has been dealt with by a person already.
            boolean changed = !job.changedPaths().isEmpty();
            return new Progress(spoke || changed, changed, List.of());
        }
        IsolatedResult result = copies.resultOf(job.jobId());
        boolean changed = !result.addsNothing();
        boolean isNew = changed && !Optional.of(result.digest()).equals(digestOf(task.workSoFar()));
        boolean repliesToFinishedWork = task.reply() != null
                && task.summary() != null
                && !Boolean.FALSE.equals(task.summary().checkPassed());
        return new Progress(spoke || isNew, repliesToFinishedWork ? isNew : changed, result.unmergedPaths());
    }

    private Optional<String> digestOf(@Nullable String job) {
        return Optional.ofNullable(job)
                .filter(id -> copies.standingOf(id).canApply())
                .map(id -> copies.resultOf(id).digest());
    }

    /**
     * Leaves the task one held result, so that nobody is offered half of its work. The earlier one stays if a person has
     * opened it, or if it changes a file that the later one doesn't.
     */
    void dropSpareResult(TaskRecord seen, Outcome job, Progress progress) {
        if (!progress.any()) {
            heldUntouched(job.jobId())
                    .ifPresent(spare -> copies.resultOf(spare.jobId()).discard());
        } else if (seen.workSoFar() != null
                && !seen.workSoFar().equals(job.jobId())
                && job.standing().canApply()) {
            heldUntouched(seen.workSoFar())
                    .filter(earlier -> Set.copyOf(job.changedPaths()).containsAll(earlier.changedPaths()))
                    .ifPresent(earlier -> copies.resultOf(earlier.jobId()).giveWayTo(job.jobId()));
        }
    }

    private Optional<Outcome> heldUntouched(String id) {
        return jobs.ifKept(id)
                .filter(job -> job.standing() == Changes.Standing.HELD
                        && job.hold().filter(hold -> hold.openAt() == null).isPresent());
    }
}
