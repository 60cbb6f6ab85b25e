package dev.agentbridge.core.run;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.AgentRunner;
import dev.agentbridge.core.admit.Admission;
import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.admit.DataRules;
import dev.agentbridge.core.admit.Disclosed;
import dev.agentbridge.core.admit.Disclosure;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.admit.TextSources;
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
import dev.agentbridge.workspace.copy.Copy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** Takes a job from its admission to its outcome. */
public record JobRunner(
        Jobs jobs,
        Policy policy,
        JobLocks locks,
        Quotas quotas,
        SessionLedger sessions,
        Starter starter,
        Lander lander) {

    private static final String CANCELLED_EARLY = "The job was cancelled before its agent started.";

    /** Runs one agent once, as {@link AgentRunner} does. */
    public interface Starter {
        Ending run(Agent agent, Disclosed brief, Path directory, Observer observer, Cancellation cancellation);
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
                return job.current().endedAs(Status.CANCELLED, CANCELLED_EARLY);
            }

            job.showChanges(changes ->
                    policy.disclosures().toCaller(first, admitted.rules()).of(changes));
            Outcome outcome;
            try (WorkArea area = open(admitted, job, held)) {
                Attempts attempts = new Attempts(first, job, area, fallbacks, policy);
                Optional<Brief> next = Optional.of(attempts.first());
                do {
                    outcome = attempt(job, next.get(), admitted.rules(), area, held, attempts);
                    next = attempts.after(next.get(), outcome);
                } while (next.isPresent());
                outcome = attempts.summedUp(outcome);
            } catch (Refusal refusal) {
                // A cancel also stops the filling of a copy.
                if (!job.cancellation().isCancelled()) {
                    throw refusal;
                }
                outcome = job.current().endedAs(Status.CANCELLED, CANCELLED_EARLY);
            }
            return outcome.withChanges(job.kept());
        }
    }

    private WorkArea open(Admitted admitted, RunningJob job, JobLocks.Held held) {
        Brief brief = admitted.brief();
        Verifier verifier = lander.verifier().under(admitted.rules());
        Copy copy = held.copy();
        return copy == null
                ? InPlaceArea.open(brief, job, lander.workspaces(), verifier)
                : CopyArea.open(
                        brief, job, held, new Lander(lander.workspaces(), verifier, lander.queue()), policy, copy);
    }

    /** One run, its check and its landing, whose duration is the outcome's. An agent at a known limit isn't started. */
    private Outcome attempt(
            RunningJob job, Brief brief, DataRules rules, WorkArea area, JobLocks.Held held, Attempts attempts) {
        long began = System.nanoTime();
        Ending ending = quotas.beforeStart(brief).orElseGet(() -> start(job, brief, rules, area, held));
        Outcome outcome = job.current().withEnding(ending);
        Brief toCheck = brief.withTimeout(attempts.timeForCheck());
        if (outcome.status() == Status.OK && brief.verify() != null) {
            outcome = area.runCheck(toCheck, outcome, job.steering().run());
        }
        return (outcome.status() == Status.OK ? area.deliver(toCheck, outcome) : outcome)
                .withDuration(Duration.ofNanos(System.nanoTime() - began));
    }

    private Ending start(RunningJob job, Brief brief, DataRules rules, WorkArea area, JobLocks.Held held) {
        job.report("starting " + brief.agent());
        Observer observer = job.after(event -> {
            if (event instanceof AgentEvent.Started started) {
                sessions.begun(brief, started, held, job);
            }
        });
        Ending ending = area.runAgent(
                brief, observer, (placed, directory, heard) -> discloseAndRun(job, placed, rules, directory, heard));
        return quotas.learn(brief, sessions.ended(brief, ending, job), job.warnings());
    }

    /** Each attempt is judged afresh, since a fallback may be denied what the first agent was allowed. */
    private Ending discloseAndRun(RunningJob job, Brief brief, DataRules rules, Path directory, Observer observer) {
        Disclosure disclosure = policy.disclosures().toAgent(brief, rules);
        Disclosed disclosed;
        try {
            disclosed = disclosure.of(brief);
        } catch (Refusal refusal) {
            return Ending.refused(refusal);
        }
        Ending ending = starter.run(
                policy.agents().named(brief.agent()),
                disclosed,
                directory,
                observer,
                job.steering().run());
        job.addSources(new TextSources(policy.rulesFiles()).of(ending.visits(), brief, rules));
        return ending.withNotes(Stream.concat(disclosure.notes().stream(), ending.notes().stream())
                .toList());
    }
}
