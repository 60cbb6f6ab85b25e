package dev.agentbridge.core.run;

import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.core.admit.Admission;
import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.admit.ContinuationPrompts;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.core.plans.AgentChooser;
import dev.agentbridge.core.plans.Quotas;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Deadline;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Takes a job from its admission to its outcome. */
public final class JobRunner {
    private static final String CANCELLED_EARLY = "The job was cancelled before its agent started.";

    private final Jobs jobs;
    private final JobLocks locks;
    private final WorkAreas areas;
    private final AttemptRunner attemptRunner;
    private final AgentChooser chooser;
    private final Quotas quotas;
    private final ContinuationPrompts continuations;
    private final Agents agents;
    private final InstantSource steadyClock;

    public JobRunner(
            Jobs jobs,
            JobLocks locks,
            WorkAreas areas,
            AttemptRunner attemptRunner,
            AgentChooser chooser,
            Quotas quotas,
            ContinuationPrompts continuations,
            Agents agents,
            InstantSource steadyClock) {
        this.jobs = jobs;
        this.locks = locks;
        this.areas = areas;
        this.attemptRunner = attemptRunner;
        this.chooser = chooser;
        this.quotas = quotas;
        this.continuations = continuations;
        this.agents = agents;
        this.steadyClock = steadyClock;
    }

    /** Returns at once. The job takes its place in line here, on the caller's thread, so that jobs start in order of arrival. */
    public RunningJob submit(Admission admission, Observer door) {
        return submit(admission, door, job -> {});
    }

    /** The same, but passes an admitted job to {@code beforeStart} once it is stored and before anything has run. */
    public RunningJob submit(Admission admission, Observer door, Consumer<Job> beforeStart) {
        JobRequest asked = admission.asked();
        Admitted admitted;
        JobLocks.Acquired acquired;
        try {
            admitted = admission.soFar();
            acquired = locks.join(admitted);
        } catch (Refusal refusal) {
            return jobs.refuse(asked, asked.task().length(), refusal);
        }
        try {
            RunningJob job = jobs.create(admitted.request(), admitted.lastingTask(), door);
            job.assignTo(admitted.brief());
            beforeStart.accept(job);
            return jobs.start(
                    job,
                    asked,
                    () -> run(job, admission, acquired)
                            .plusNotes(admitted.request().notes()));
        } catch (RuntimeException | Error e) {
            acquired.close();
            throw e;
        }
    }

    /** False if all of the user's servers together run as many agents as they may. */
    public boolean machineHasRoom() throws IOException {
        return locks.hasMachineSlot();
    }

    /** The whole of a job, on a thread of its own. All of its attempts share its locks, its work area and its deadline. */
    private Outcome run(RunningJob job, Admission admission, JobLocks.Acquired acquired) {
        try (acquired) {
            Admitted admitted = admission.await();
            Fallbacks fallbacks = new Fallbacks(admitted, job.approver().isPresent(), chooser, quotas);
            Optional<Ending> limit = fallbacks.limitWithNobodyLeft(admitted.brief());
            if (limit.isPresent()) {
                return job.current().withEnding(limit.get()).plusNotes(fallbacks.notes());
            }
            if (!acquired.acquire(job)) {
                return job.current().endedAs(Status.CANCELLED, CANCELLED_EARLY);
            }
            admitted = upToDate(admitted, job, acquired);
            // The job may have another agent or session by now, and its fallbacks have to start from those.
            fallbacks = new Fallbacks(admitted, job.approver().isPresent(), chooser, quotas);
            Outcome outcome;
            try (WorkArea area = areas.open(admitted, job, acquired)) {
                AttemptRunner.Shared shared = new AttemptRunner.Shared(admitted, job, acquired, area);
                Deadline deadline = Deadline.after(admitted.request().timeout(), steadyClock);
                Attempts attempts = new Attempts(shared, deadline, fallbacks, continuations, agents);
                Optional<Brief> next = Optional.of(attempts.first());
                do {
                    outcome = attemptRunner.run(next.get(), shared, attempts::timeForCheck);
                    next = attempts.after(next.get(), outcome);
                } while (next.isPresent());
                outcome = attempts.summedUp(outcome)
                        .plusNotes(
                                acquired.move().map(SessionMove::note).stream().toList());
            } catch (Refusal refusal) {
                // Cancelling a job while its copy is being filled shows up as a refusal.
                if (!job.cancellation().isCancelled()) {
                    throw refusal;
                }
                outcome = job.current().endedAs(Status.CANCELLED, CANCELLED_EARLY);
            }
            return outcome.withChanges(job.storedChanges())
                    .plusNotes(
                            Stream.ofNullable(admitted.request().autoReason()).toList());
        }
    }

    /**
     * Settles what can be known only once a job has its locks: whom {@code auto} means after a wait, and whether the
     * session can be resumed in the folder that the job has got.
     */
    private Admitted upToDate(Admitted admitted, RunningJob job, JobLocks.Acquired acquired) {
        Admitted now = admitted;
        if (now.request().autoReason() != null && acquired.hasWaited()) {
            now = chooser.autoAgain(now);
            job.assignTo(now.brief());
        }
        Optional<SessionMove> move =
                agents.named(now.brief().agent()).descriptor().has(Descriptor.Trait.KEEPS_SESSIONS_BY_FOLDER)
                        ? acquired.planMove(jobs)
                        : Optional.empty();
        return move.isPresent() ? move.get().applyTo(now, continuations) : now;
    }
}
