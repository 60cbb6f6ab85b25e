package dev.agentbridge.core.run;

import dev.agentbridge.core.admit.Admission;
import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.vendor.Agent;
import dev.agentbridge.vendor.AgentRunner;
import dev.agentbridge.workspace.Workspaces;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** Takes a job from its admission to its outcome. */
public record JobRunner(
        Jobs jobs,
        Policy policy,
        JobLocks locks,
        Workspaces workspaces,
        Quotas quotas,
        SessionLedger sessions,
        Starter starter,
        Verifier verifier) {

    /** Runs one agent once, as {@link AgentRunner} does. */
    public interface Starter {
        Ending run(Agent agent, Brief brief, Path directory, Observer observer, Cancellation cancellation);
    }

    /** Returns at once. The place in line is taken here, so that the order is that of arrival. */
    public RunningJob submit(Admission admission, Observer door) {
        Brief asked = admission.asked();
        Admitted admitted;
        JobLocks.Held held;
        try {
            admitted = admission.soFar();
            held = locks.join(admitted.brief());
        } catch (Refusal refusal) {
            return jobs.refuse(asked, asked.task().length(), refusal);
        }
        try {
            RunningJob job = jobs.create(admitted.brief(), asked.task().length(), admitted.lastingTask(), door);
            return jobs.start(job, asked, () -> run(job, admission, held).plusNotes(admitted.notes()));
        } catch (RuntimeException | Error e) {
            held.close();
            throw e;
        }
    }

    /** The story of a job, on a thread of its own. All attempts share its locks, its work area and its deadline. */
    private Outcome run(RunningJob job, Admission admission, JobLocks.Held held) {
        try (held) {
            Admitted admitted = admission.await();
            Brief first = admitted.brief();
            Fallbacks fallbacks = new Fallbacks(admitted, job.approver().isPresent(), policy, quotas);

            Optional<Ending> limit = quotas.known(first);
            if (limit.isPresent() && !fallbacks.hasUsable()) {
                return job.current().withEnding(limit.get()).plusNotes(fallbacks.notes());
            }
            if (!held.acquire(job)) {
                return job.current().endedAs(Status.CANCELLED, "The job was cancelled before its agent started.");
            }

            try (WorkArea area = WorkArea.open(first, job, workspaces)) {
                Attempts attempts = new Attempts(first, job, area, fallbacks, policy);
                Brief brief = attempts.first();
                while (true) {
                    Outcome outcome = attempt(job, brief, area, held, attempts);
                    Optional<Brief> next = attempts.after(brief, outcome);
                    if (next.isEmpty()) {
                        return attempts.summedUp(outcome).withChanges(area.record());
                    }
                    brief = next.get();
                }
            }
        }
    }

    /** One run and its check, whose duration is the outcome's. An agent that is known to be at its limit isn't started. */
    private Outcome attempt(RunningJob job, Brief brief, WorkArea area, JobLocks.Held held, Attempts attempts) {
        long began = System.nanoTime();
        Ending ending = quotas.known(brief).orElseGet(() -> start(job, brief, area, held));
        return verifier.check(job, job.current().withEnding(ending), brief.withTimeout(attempts.timeForCheck()), area)
                .withDuration(Duration.ofNanos(System.nanoTime() - began));
    }

    private Ending start(RunningJob job, Brief brief, WorkArea area, JobLocks.Held held) {
        job.report("starting " + brief.agent());
        Observer observer = job.after(event -> {
            area.hear(event);
            if (event instanceof AgentEvent.Started started) {
                sessions.begun(brief, started, held, job.warnings());
            }
        });
        Ending ending = area.during(() -> starter.run(
                policy.agents().named(brief.agent()),
                brief,
                area.directory(),
                observer,
                job.steering().run()));
        return quotas.learn(brief, sessions.ended(brief, ending, job.warnings()), job.warnings());
    }
}
