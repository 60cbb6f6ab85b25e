package dev.agentbridge.core;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentEvent.Notice.Kind;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.vendor.AgentRunner;
import dev.agentbridge.vendor.Agents;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a job's agent and, at a usage limit, passes the work on to the next one within the same deadline. */
final class Relay {
    private static final Duration LEAST_USEFUL_TIME = Duration.ofSeconds(1);

    private final Agents agents;
    private final AgentRunner runner;
    private final Policy policy;
    private final SessionLedger sessions;
    private final Quotas limits;
    private final HandOvers handOvers;

    Relay(
            Agents agents,
            AgentRunner runner,
            Policy policy,
            SessionLedger sessions,
            Quotas limits,
            HandOvers handOvers) {
        this.agents = agents;
        this.runner = runner;
        this.policy = policy;
        this.sessions = sessions;
        this.limits = limits;
        this.handOvers = handOvers;
    }

    /** The outcome of a job that needs no turn, because its agent is at a limit and nobody can stand in. */
    Optional<Outcome> hopeless(RunningJob job, Admitted admitted) {
        Fallbacks fallbacks = new Fallbacks(admitted, job.approver().isPresent(), policy, agents, limits);
        return limits.known(admitted.brief())
                .filter(limit -> fallbacks.next().isEmpty())
                .map(limit -> job.current().withEnding(limit).plusNotes(fallbacks.notes()));
    }

    /** {@code changesSoFar} is asked at a hand-over, and gives null for a job that can't write. */
    Outcome run(RunningJob job, Admitted admitted, Turns.Turn turn, Supplier<@Nullable Changes> changesSoFar) {
        Fallbacks fallbacks = new Fallbacks(admitted, job.approver().isPresent(), policy, agents, limits);
        long deadline = System.nanoTime() + admitted.brief().timeout().toNanos();
        Brief brief = admitted.brief();
        while (true) {
            long began = System.nanoTime();
            Ending ending = attempt(job, brief, turn);
            Outcome outcome = job.current().withEnding(ending);
            Optional<Brief> next = shouldHandOver(job, outcome, deadline) ? fallbacks.next() : Optional.empty();
            if (next.isEmpty()) {
                return outcome.plusNotes(fallbacks.notes());
            }
            outcome = outcome.withChanges(changesSoFar.get());
            brief = next.get()
                    .with()
                    .task(
                            workHasBegun(job, outcome)
                                    ? handOvers.prompt(admitted.brief(), outcome, job.steps())
                                    : admitted.brief().task())
                    .timeout(Duration.ofNanos(Math.max(deadline - System.nanoTime(), LEAST_USEFUL_TIME.toNanos())))
                    .build();
            handOver(job, outcome.withDuration(Duration.ofNanos(System.nanoTime() - began)), brief.target());
        }
    }

    private Ending attempt(RunningJob job, Brief brief, Turns.Turn turn) {
        Optional<Ending> known = limits.known(brief);
        if (known.isPresent()) {
            return known.get();
        }
        Warnings warnings = job.file().warnings();
        job.report("starting " + brief.agent());
        Observer observer = new Observer() {
            @Override
            public void on(AgentEvent event) {
                if (event instanceof AgentEvent.Started started) {
                    sessions.begun(brief, started, turn, warnings);
                }
                job.on(event);
            }

            @Override
            public Optional<Approver> approver() {
                return job.approver();
            }
        };
        Ending ending = runner.run(agents.named(brief.agent()), brief, observer, job.cancellation());
        return limits.learn(brief, sessions.ended(brief, ending, warnings), warnings);
    }

    /** Once the first agent has hit its limit, a stand-in that isn't logged in doesn't end the list. */
    private static boolean shouldHandOver(RunningJob job, Outcome outcome, long deadline) {
        boolean cannotServe = outcome.status() == Status.USAGE_LIMIT
                || (outcome.status() == Status.AUTH_REQUIRED
                        && !outcome.handedOverFrom().isEmpty());
        return cannotServe
                && !job.cancellation().isCancelled()
                && deadline - System.nanoTime() > LEAST_USEFUL_TIME.toNanos();
    }

    private static boolean workHasBegun(RunningJob job, Outcome outcome) {
        return !job.steps().isEmpty()
                || !outcome.ending().answer().isEmpty()
                || !outcome.changedPaths().isEmpty();
    }

    private static void handOver(RunningJob job, Outcome attempt, Target next) {
        job.file().logHandOver(attempt, next);
        job.handOver(
                next,
                new Outcome.Attempt(
                        new Target(attempt.agent(), attempt.model()),
                        attempt.status(),
                        attempt.duration(),
                        attempt.changedPaths()));
        // Before the next agent starts, or a crash would put its work under the wrong name.
        job.checkpoint();
        job.report(
                attempt.agent() + " can't go on (" + attempt.status().wireName() + "); handing over to " + next,
                Kind.HAND_OVER);
    }
}
