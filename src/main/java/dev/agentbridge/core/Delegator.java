package dev.agentbridge.core;

import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.vendor.Agents;
import dev.agentbridge.workspace.Recording;
import dev.agentbridge.workspace.Workspaces;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Takes one brief from the door to its outcome: admit, lock, wait for a slot, snapshot, run, snapshot, verify. */
final class Delegator {

    private final Agents agents;
    private final Policy policy;
    private final Jobs jobs;
    private final JobQueue queue;
    private final Turns turns;
    private final Workspaces workspaces;
    private final Relay relay;
    private final Verifier verifier;

    Delegator(
            Agents agents,
            Policy policy,
            Jobs jobs,
            JobQueue queue,
            Turns turns,
            Workspaces workspaces,
            Relay relay,
            Verifier verifier) {

        this.agents = agents;
        this.policy = policy;
        this.jobs = jobs;
        this.queue = queue;
        this.turns = turns;
        this.workspaces = workspaces;
        this.relay = relay;
        this.verifier = verifier;
    }

    /** {@code adjust} lets the caller narrow what the policy admitted. */
    RunningJob submit(Brief asked, Observer door, UnaryOperator<Admitted> adjust) {
        Admitted admitted;
        JobQueue.Place place;
        try {
            admitted = adjust.apply(policy.admit(asked));
            place = queue.join(admitted.brief());
        } catch (Refusal refusal) {
            return refuse(asked, asked.task().length(), refusal);
        }
        try {
            RunningJob job = jobs.create(admitted.brief(), asked.task().length(), admitted.lastingTask(), door);
            return jobs.start(job, asked, () -> run(job, admitted, place).plusNotes(admitted.notes()));
        } catch (RuntimeException | Error e) {
            place.close();
            throw e;
        }
    }

    RunningJob refuse(Brief asked, int taskChars, Refusal refusal) {
        // A model that was refused may be any text, and the log holds no such thing.
        Brief shown = asked.with()
                .model(asked.model() == null ? null : Redaction.hideKeys(Excerpts.oneLine(asked.model(), 100)))
                .files(List.of())
                .build();
        return jobs.end(jobs.create(shown, taskChars, null, Observer.NONE), Ending.refused(refusal));
    }

    private Outcome run(RunningJob job, Admitted admitted, JobQueue.Place place) {
        Brief brief = admitted.brief();
        try (place;
                Turns.Turn turn = new Turns.Turn()) {
            admitted.rules().checkRetention(agents.named(brief.agent()), brief.model());
            Optional<Outcome> hopeless = relay.hopeless(job, admitted);
            if (hopeless.isPresent()) {
                return hopeless.get();
            }
            turns.await(job, brief, place, turn);
            job.leaveQueue();
            if (job.cancellation().isCancelled()) {
                return job.current()
                        .withEnding(Ending.error(Status.CANCELLED, "The job was cancelled before its agent started."));
            }
            Outcome outcome =
                    brief.access().mayWrite() ? write(job, admitted, turn) : relay.run(job, admitted, turn, () -> null);
            String verify = brief.verify();
            if (verify == null || outcome.status() != Status.OK) {
                return outcome;
            }
            job.report("verifying: " + Excerpts.oneLine(verify, 120));
            return verifier.check(outcome, verify, brief, job.cancellation());
        }
    }

    /** The job's record knows of the changes at each stage, so that a crash or a fault of ours leaves it true. */
    private Outcome write(RunningJob job, Admitted admitted, Turns.Turn turn) {
        Recording recording = workspaces.begin(job.id(), admitted.brief().workingDirectory());
        Outcome outcome;
        try {
            job.keep(Changes.unknown(
                    "Files may have changed. There is no undo, but the job's diff shows what differs since it began."));
            outcome = relay.run(job, admitted, turn, recording::soFar);
        } finally {
            job.keep(recording.finish());
        }
        return outcome.withChanges(job.kept());
    }
}
