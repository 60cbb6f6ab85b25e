package dev.agentbridge.core.job;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.store.JobState;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.workspace.Workspaces;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;

/** Reads jobs from disk as they stand now. Every reader comes through here, so a job reads the same wherever it is shown. */
public final class StoredJobs {
    private final JobStore store;
    private final QueueStore queue;
    private final Recovery recovery;
    private final Workspaces workspaces;
    private final Clock clock;

    public StoredJobs(JobStore store, QueueStore queue, Recovery recovery, Workspaces workspaces, Clock clock) {
        this.queue = queue;
        this.store = store;
        this.recovery = recovery;
        this.workspaces = workspaces;
        this.clock = clock;
    }

    /** Returns empty if there is no such job. A record that can't be read is a {@link Refusal}. */
    Optional<JobState> find(String id) {
        return store.find(id).map(this::asItStands);
    }

    /** Leaves out the job's answer, which can be large. Returns empty for a record that can't be read, too. */
    Optional<JobState> summary(String id) {
        return store.summary(id).map(this::asItStands);
    }

    void requestCancel(String id) {
        new Warnings().attempt("ask the server of job " + id + " to cancel it", () -> store.requestCancel(id));
    }

    /** Brings a record up to date: with the death of its server, the time that has passed, and where its changes are. */
    JobState asItStands(JobState stored) {
        JobState job = recovery.checked(stored);
        Outcome outcome = job.outcome();
        Changes changes = outcome.changes();
        if (outcome.status() == Status.RUNNING) {
            // A running job's changes and check are stored only in case its server dies. They aren't final, so nobody
            // is shown them.
            return job.withOutcome(outcome.withChanges(null)
                    .withVerification(null)
                    .withDuration(Duration.between(outcome.createdAt(), clock.instant())
                            .abs()));
        }
        return changes == null ? job : job.withOutcome(outcome.withChanges(asTheyStand(outcome, changes)));
    }

    /** Returns the task of the queue that has this id, or that goes on from the job with this id. */
    Optional<TaskRecord> queuedTask(String id) {
        return queue.read().tasks().stream()
                .filter(task -> task.id().equals(id) || id.equals(task.workSoFar()) || id.equals(task.jobId()))
                .findFirst();
    }

    private boolean isInQueue(Outcome job) {
        try {
            return queue.keptJobs().contains(job.jobId());
        } catch (Refusal unreadableQueue) {
            return false;
        }
    }

    /**
     * Returns the changes with their present standing, which is kept with the snapshots. If those have been pruned or
     * deleted, it is the last standing that was noted with the job.
     */
    private Changes asTheyStand(Outcome job, Changes stored) {
        if (job.needsLaterRelease()) {
            return stored.withStanding(Changes.Standing.UNKNOWN);
        }
        return workspaces
                .asTheyStand(job.jobId(), stored, job.status() == Status.VERIFY_FAILED)
                .map(now -> now.hold() != null && isInQueue(job)
                        ? now.withHold(now.hold().withoutExpiry())
                        : now)
                .orElseGet(() -> {
                    Changes.Standing last = store.notedStanding(job.jobId()).orElse(job.standing());
                    return stored.withStanding(last.canApply() ? Changes.Standing.EXPIRED : last);
                });
    }
}
