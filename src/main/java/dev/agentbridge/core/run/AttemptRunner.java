package dev.agentbridge.core.run;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.CheckSandbox;
import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.admit.DataRules;
import dev.agentbridge.core.admit.Disclosed;
import dev.agentbridge.core.admit.Disclosure;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.core.admit.ProjectGuidance;
import dev.agentbridge.core.admit.Recipient;
import dev.agentbridge.core.admit.TextSources;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.core.plans.Quotas;
import dev.agentbridge.core.plans.RunGauge;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.EndedProcess;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Sequel;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.Confinement;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes one attempt: it starts the agent on what may be disclosed, runs the check, and has the changes delivered. */
public final class AttemptRunner {
    private final Agents agents;
    private final Jobs jobs;
    private final Quotas quotas;
    private final SessionLedger sessions;
    private final Disclosures disclosures;
    private final TextSources sources;
    private final Starter starter;

    /** Runs one agent's CLI once. Outside tests, it is {@link AgentRunner}. */
    public interface Starter {
        Ending run(Agent agent, Disclosed brief, Path directory, Observer observer, Cancellation cancellation);
    }

    /** What all the attempts of one job share. */
    record Shared(Admitted admitted, RunningJob job, JobLocks.Acquired locks, WorkArea area) {}

    public AttemptRunner(
            Agents agents,
            Jobs jobs,
            Quotas quotas,
            SessionLedger sessions,
            Disclosures disclosures,
            TextSources sources,
            Starter starter) {
        this.agents = agents;
        this.jobs = jobs;
        this.quotas = quotas;
        this.sessions = sessions;
        this.disclosures = disclosures;
        this.sources = sources;
        this.starter = starter;
    }

    /**
     * Makes the attempt, and returns an outcome whose duration is that of this attempt alone. The agent is not started
     * if it is known to be at its limit, or if its check needs a sandbox that can't be had.
     */
    Outcome run(Brief brief, Shared shared, Supplier<Duration> timeForCheck) {
        long began = System.nanoTime();
        RunningJob job = shared.job();
        String command = shared.admitted().request().verify();
        Confinement confinement;
        try {
            confinement = command == null
                    ? null
                    : new CheckSandbox(agents, agents.of(brief))
                            .required(brief.origin(), brief.confined())
                            .orElse(null);
        } catch (Refusal refusal) {
            return job.current()
                    .withEnding(Ending.refused(refusal))
                    .withDuration(Duration.ofNanos(System.nanoTime() - began));
        }
        Ending ending = onlyChecks(brief, shared)
                ? fillCopy(brief, shared)
                : quotas.beforeStart(brief).orElseGet(() -> runAgent(brief, shared));
        Outcome outcome = job.current().withEnding(ending);
        Check check = command == null
                ? null
                : new Check(
                        command,
                        timeForCheck.get(),
                        Recipient.of(brief),
                        shared.admitted().rules(),
                        confinement,
                        brief.confined());
        if (outcome.status() == Status.OK && check != null) {
            job.storeAnswer(ending, check.command());
            outcome = shared.area()
                    .runCheck(
                            check,
                            outcome.withReachedCheck(true),
                            job.steering().attemptCancellation());
        }
        if (outcome.status() == Status.OK) {
            outcome = shared.area().deliver(outcome, check);
        }
        return outcome.withDuration(Duration.ofNanos(System.nanoTime() - began));
    }

    /**
     * True if the job only has to check an earlier job's work, so that no agent starts. That holds for its first
     * attempt alone, and only if no steering message has changed the task.
     */
    private static boolean onlyChecks(Brief brief, Shared shared) {
        Admitted admitted = shared.admitted();
        return admitted.request().sequel() == Sequel.CHECKS
                && shared.job().current().earlier().isEmpty()
                && brief.task().equals(admitted.brief().task());
    }

    /** Brings the earlier job's work into the copy, and ends with that job's answer. */
    private Ending fillCopy(Brief brief, Shared shared) {
        Outcome earlier =
                jobs.find(Objects.requireNonNull(shared.admitted().follows())).current();
        Ending answered = Ending.builder(Status.OK)
                .answer(earlier.ending().answer())
                .sessionId(
                        earlier.target().plan().equals(brief.target().plan())
                                ? earlier.ending().sessionId()
                                : null)
                .notes(List.of(
                        "The agent had finished in job " + earlier.jobId() + ", so this job began with the check."))
                .build();
        return shared.area()
                .runAgent(
                        brief,
                        Observer.NONE,
                        (placed, directory, heard) -> answered.plusNotes(
                                earlier.confined()
                                        ? sandboxNote(agents.named(earlier.agent()), brief, answered)
                                        : List.of()));
    }

    private Ending runAgent(Brief brief, Shared shared) {
        RunningJob job = shared.job();
        Agent agent = agents.of(brief);
        job.report("starting " + agent.name());
        Observer observer = job.after(event -> {
            if (event instanceof AgentEvent.Started started) {
                sessions.begun(brief, agent.account(), started, shared.locks(), job);
            }
        });
        Ending ending = shared.area()
                .runAgent(
                        brief,
                        observer,
                        (placed, directory, heard) -> discloseAndRun(agent, placed, directory, heard, shared));
        return quotas.learn(brief, sessions.ended(brief, agent.account(), ending, job), job.warnings());
    }

    /** Each attempt is judged afresh, since a fallback may be denied what the first agent was allowed. */
    private Ending discloseAndRun(Agent agent, Brief brief, Path directory, Observer observer, Shared shared) {
        DataRules rules = shared.admitted().rules();
        Disclosure disclosure = disclosures.toAgent(Recipient.of(brief), rules);
        ProjectGuidance guidance;
        Disclosed disclosed;
        try {
            guidance = ProjectGuidance.addedTo(brief, agents, disclosure);
            disclosed = disclosure.of(guidance.brief());
        } catch (Refusal refusal) {
            return Ending.refused(refusal);
        }
        RunGauge gauge = quotas.startGauge(brief);
        Ending ending = starter.run(
                agent, disclosed, directory, observer, shared.job().steering().attemptCancellation());
        shared.job().logWithAttempt(gauge.measure(ending));
        shared.job().addSources(sources.of(ending.visits(), brief, rules));
        // The agent may have written new secret files, which the first disclosure has not seen.
        List<EndedProcess> ended = ending.endedProcesses().isEmpty()
                ? List.of()
                : disclosures.toAgent(Recipient.of(brief), rules).ofEnded(ending.endedProcesses());
        return ending.withEndedProcesses(ended)
                .withNotes(Stream.of(
                                sandboxNote(agent, brief, ending), disclosure.notes(), guidance.notes(), ending.notes())
                        .flatMap(List::stream)
                        .toList());
    }

    private static List<String> sandboxNote(Agent agent, Brief brief, Ending ending) {
        return brief.confined() && ending.refusal() == null
                ? agent.writeSandbox().stream()
                        .map(sandbox -> "This write was confined by " + sandbox.name() + ".")
                        .toList()
                : List.of();
    }
}
