package dev.agentbridge.core.queue;

import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.store.QueueRecord;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.TaskRecord;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Works through the queue, one {@link #step} at a time. It keeps nothing that matters in memory: a task's job is stored
 * with the task before it starts, and the task moves on only from a job that has ended. So a worker may die at any point,
 * and the next one goes on from what is stored.
 */
public final class QueueWorker implements AutoCloseable {
    /** The plans are looked at this often even if nothing seems to have changed, as for a repository's rules. */
    private static final Duration LONGEST_WITHOUT_A_LOOK = Duration.ofMinutes(5);

    private final QueueStore store;
    private final Jobs jobs;
    private final TaskStarter starter;
    private final TaskEndings endings;
    private final TaskRunners runners;
    private final Clock clock;

    /** The job that is under way for each task. It is the task's agent, or the commit of its result. */
    private final Map<String, Job> underWay = new LinkedHashMap<>();

    private String stampAtLastLook = "";
    private Instant lastLook = Instant.MIN;
    private Instant nextLook = Instant.MIN;
    private boolean expectsMore = true;

    public QueueWorker(
            QueueStore store, Jobs jobs, TaskStarter starter, TaskEndings endings, TaskRunners runners, Clock clock) {
        this.store = store;
        this.jobs = jobs;
        this.starter = starter;
        this.endings = endings;
        this.runners = runners;
        this.clock = clock;
    }

    /**
     * Takes note of the jobs that have ended, and starts what can start. While nothing has changed, that costs a look at
     * the clock and at a few files' times.
     *
     * @return the queue as it was found, if the worker has nothing more to do in it
     */
    Optional<QueueRecord> step(Cancellation stop) throws IOException {
        boolean hasNews = watchJobs();
        Instant now = clock.instant();
        String stamp = store.stampOfInputs();
        // The clock may have been set back, which would put the next look off for as long.
        boolean isDue = !now.isBefore(nextLook) || now.isBefore(lastLook) || !expectsMore;
        if (!hasNews && !isDue && stamp.equals(stampAtLastLook)) {
            return Optional.empty();
        }
        pickUpLooseEnds();
        QueueRecord queue = store.read();
        TaskStarter.Look look = starter.startWhatCan(queue, underWay, stop);
        runners.closeUnused(queue, underWay.keySet());

        stampAtLastLook = stamp;
        lastLook = now;
        nextLook = look.wakeAt()
                .filter(now.plus(LONGEST_WITHOUT_A_LOOK)::isAfter)
                .orElse(now.plus(LONGEST_WITHOUT_A_LOOK));
        expectsMore = look.expectsMore() || !underWay.isEmpty();
        return expectsMore ? Optional.empty() : Optional.of(queue);
    }

    /**
     * Returns when it last went through the whole queue. That leaves garbage behind, which the worker collects before a
     * long wait.
     */
    Instant lastLook() {
        return lastLook;
    }

    List<Job> jobsUnderWay() {
        return List.copyOf(underWay.values());
    }

    /** Ends the jobs as interrupted. Their tasks stay as they are, for the next worker. */
    @Override
    public void close() {
        runners.close();
    }

    /** Returns true if a job has ended, or has shown that a paused plan works again. */
    private boolean watchJobs() throws IOException {
        boolean hasNews = false;
        for (Map.Entry<String, Job> entry : List.copyOf(underWay.entrySet())) {
            Outcome job = entry.getValue().current();
            QueueRecord queue = store.read();
            Optional<TaskRecord> task = queue.task(entry.getKey());
            if (job.status() == Status.RUNNING) {
                if (task.isEmpty()) {
                    entry.getValue().cancel();
                }
                hasNews |= entry.getValue() instanceof RunningJob own && liftPauseIfWorking(own, job, queue);
                continue;
            }
            if (task.isPresent() && job.appliedJob().isPresent()) {
                endings.commitEnded(task.get(), job);
            } else if (task.isPresent() && job.jobId().equals(task.get().jobId())) {
                if (job.ending().refusal() == Refusal.Reason.BUSY) {
                    starter.machineWasFull();
                }
                endings.jobEnded(task.get(), job);
            }
            underWay.remove(entry.getKey());
            hasNews = true;
        }
        return hasNews;
    }

    private boolean liftPauseIfWorking(RunningJob own, Outcome job, QueueRecord queue) throws IOException {
        if (!new PlanPauses(queue.pauses()).isTriedBy(job)
                || job.appliedJob().isPresent()
                || own.steps().isEmpty()) {
            return false;
        }
        store.change(latest -> latest.withPauses(
                new PlanPauses(latest.pauses()).afterAnswer(job).all()));
        return true;
    }

    /** Deals with the jobs of a worker that has died. */
    private void pickUpLooseEnds() throws IOException {
        for (TaskRecord task : store.read().tasks()) {
            if (task.state() == TaskState.RUNNING && !task.awaitsItsBranch() && !underWay.containsKey(task.id())) {
                Optional<Outcome> job = Optional.ofNullable(task.jobId()).flatMap(jobs::ifKept);
                if (job.isPresent()) {
                    endings.jobEnded(task, job.get());
                } else {
                    // A power cut can take a record that was written just before it.
                    store.change(queue -> queue.withTask(task.as(TaskState.QUEUED, null)));
                }
            }
        }
    }
}
