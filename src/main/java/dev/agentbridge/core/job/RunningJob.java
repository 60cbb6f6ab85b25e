package dev.agentbridge.core.job;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentEvent.Notice.Kind;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.RunMeasures;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.SteeringAnswer;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A job that this server runs. It hears the agent's events and passes them on to the door. */
public final class RunningJob implements Job, Observer {
    private final Observer door;
    private final JobJournal journal;
    private final JobRedaction redaction;
    private final Cancellation cancellation = new Cancellation();
    private final Steering steering = new Steering(cancellation);
    private final CountDownLatch done = new CountDownLatch(1);
    private final CountDownLatch underWay = new CountDownLatch(1);
    private final JobProgress progress;
    private final EarlierAttempts earlier = new EarlierAttempts();
    private final long beganNanos = System.nanoTime();

    /** This lock is held while the door handles an event, so that a slow client holds up only the next event. */
    private final Object delivery = new Object();

    private volatile Outcome outcome;
    private @Nullable Changes changes;
    /** Set from the start of an attempt's check until another attempt follows. */
    private @Nullable BeingChecked beingChecked;

    private @Nullable Status stoppedAs;
    private Duration queued = Duration.ZERO;
    private Duration lastHeard = Duration.ZERO;
    private boolean unsaved;
    private int waiters;
    private boolean leftRunning;

    private record BeingChecked(Ending answer, String command) {}

    RunningJob(Outcome initial, JobJournal journal, JobRedaction redaction, Observer door) {
        this.redaction = redaction;
        this.progress = new JobProgress(redaction);
        this.outcome = initial;
        this.journal = journal;
        this.door = door;
    }

    @Override
    public String id() {
        return outcome.jobId();
    }

    @Override
    public synchronized Outcome current() {
        if (outcome.status() != Status.RUNNING) {
            return outcome;
        }
        return outcome.withEnding(redaction.of(progress.soFar().build()))
                .withDuration(age())
                .withActivity(new Outcome.Activity(progress.isQueued(), progress.activity(), lastHeard));
    }

    @Override
    public synchronized String activity() {
        return progress.activity();
    }

    @Override
    public Outcome await(Duration limit) throws InterruptedException {
        synchronized (this) {
            waiters++;
        }
        try {
            boolean unused = done.await(limit.toMillis(), TimeUnit.MILLISECONDS);
            return current();
        } finally {
            synchronized (this) {
                waiters--;
                leftRunning = true;
            }
        }
    }

    /** Waits until the job's agent is being started, the job has to wait for its turn, or it has ended. */
    public void awaitUnderWay() throws InterruptedException {
        underWay.await();
    }

    @Override
    public void cancel() {
        stop(Status.CANCELLED);
    }

    @Override
    public void on(AgentEvent raw) {
        if (raw instanceof AgentEvent.Notice notice && notice.kind() == Kind.LAUNCH) {
            underWay.countDown();
            return;
        }
        AgentEvent event = redaction.of(raw);
        boolean worthKeepingAtOnce;
        synchronized (this) {
            worthKeepingAtOnce =
                    event instanceof AgentEvent.Started || (event instanceof AgentEvent.Text && !progress.hasText());
            progress.add(event);
            lastHeard = age();
            unsaved = true;
        }
        if (worthKeepingAtOnce) {
            checkpoint();
        }
        if (event instanceof AgentEvent.Notice notice && notice.kind() == Kind.WAIT) {
            underWay.countDown();
        }
        synchronized (delivery) {
            try {
                if (done.getCount() > 0) {
                    door.on(event);
                }
            } catch (RuntimeException e) {
                LoggerFactory.getLogger(RunningJob.class)
                        .warn("Could not pass on an event of job {}: {}", id(), e.toString());
            }
        }
    }

    @Override
    public Optional<Approver> approver() {
        return door.approver();
    }

    /** Says what the job is doing, once however often it is repeated. */
    public void report(String activity) {
        report(activity, Kind.PROGRESS);
    }

    public void report(String activity, Kind kind) {
        if (!activity.equals(activity())) {
            on(new AgentEvent.Notice(activity, kind));
        }
    }

    /** Stops the job. If it is stopped more than once, the first reason is the one reported. */
    public void stop(Status reason) {
        synchronized (this) {
            stoppedAs = stoppedAs == null ? reason : stoppedAs;
        }
        cancellation.cancel();
    }

    /** Arranges that a job which does a part of this one's work stops when this one does, and for the same reason. */
    public void alsoStop(RunningJob part) {
        cancellation.onCancel(() -> part.stop(stopReason()));
    }

    public Cancellation cancellation() {
        return cancellation;
    }

    public Steering steering() {
        return steering;
    }

    SteeringAnswer steer(String message) {
        SteeringAnswer answer = steering.offer(message);
        if (answer == SteeringAnswer.TAKEN) {
            journal.addToTask(redaction.of(Steering.addition(message)));
        }
        return answer;
    }

    public Warnings warnings() {
        return journal.warnings();
    }

    /** Leaves this job out of the log, because its parts are logged as jobs of their own. */
    public void logNoRow() {
        journal.logNoRow();
    }

    /** Has these figures logged in the row of the attempt that is under way. */
    public void logWithAttempt(RunMeasures measures) {
        journal.logWithAttempt(measures);
    }

    boolean isStored() {
        return journal.isStored();
    }

    public synchronized List<String> steps() {
        return progress.steps();
    }

    public synchronized void leaveQueue() {
        queued = age();
    }

    /** Notes more folders that the job's agent has read in, whose rules bind whoever reads its answer later. */
    public synchronized void addSources(List<Path> folders) {
        outcome = outcome.withSubject(outcome.subject().plusSources(folders));
    }

    /** Stores what is known of the changes, in case the server dies. Their patch must have passed {@code Disclosure}. */
    public void storeChanges(Changes disclosed) {
        synchronized (this) {
            changes = disclosed;
            unsaved = true;
        }
        checkpoint();
    }

    /** Stores that the agent has finished and only its check is left, in case the server dies during that. */
    public void storeAnswer(Ending ending, String check) {
        synchronized (this) {
            beingChecked = new BeingChecked(ending, check);
            unsaved = true;
        }
        checkpoint();
    }

    public synchronized @Nullable Changes storedChanges() {
        return changes;
    }

    /**
     * Records the agent and the login that have the job, before its first attempt. Its request doesn't name the login,
     * and {@code auto} may have chosen again since.
     */
    public void assignTo(Brief brief) {
        synchronized (this) {
            Outcome assigned = outcome.assignedTo(brief);
            unsaved |= assigned.account() != null
                    || assigned.confined()
                    || !assigned.agent().equals(outcome.agent());
            outcome = assigned;
        }
        checkpoint();
    }

    /** Records and logs an attempt that another will follow. {@code why} is shown among the job's steps. */
    public void moveOn(Outcome attempt, Brief next, Outcome.NextAttemptReason reason, String why) {
        String step = Excerpts.oneLine(redaction.of(why), 200);

        Target last = attempt.target();
        Outcome.Verification check = attempt.verification();
        synchronized (this) {
            beingChecked = null;
            progress.divide(step);
            earlier.add(attempt);
            outcome = outcome.movedOn(
                    next,
                    new Outcome.Attempt(
                            last,
                            attempt.status(),
                            attempt.duration(),
                            attempt.changedPaths(),
                            reason,
                            attempt.ending().usage(),
                            check == null ? null : check.exitCode(),
                            attempt.ending().limitResetsAt()));
            unsaved = true;
        }
        // This is stored before the next agent starts, or a crash would put that agent's work under the wrong name.
        checkpoint();
        journal.logAttempt(attempt, next.target(), reason);
        if (reason == Outcome.NextAttemptReason.HAND_OVER) {
            report(
                    last.plan() + " can't go on (" + attempt.status().wireName() + "); handing over to "
                            + next.target(),
                    Kind.HAND_OVER);
        } else {
            report(step);
        }
    }

    /** Lets one caller take over a job that its first caller has stopped waiting for. */
    synchronized boolean adopt() {
        boolean unattended = leftRunning && waiters == 0 && stoppedAs == null && outcome.status() == Status.RUNNING;
        if (unattended) {
            leftRunning = false;
        }
        return unattended;
    }

    /** Stores the progress so far, for other servers to read, and so that a crash doesn't lose it. */
    public void checkpoint() {
        synchronized (journal) {
            Outcome now;
            synchronized (this) {
                if (!unsaved) {
                    return;
                }
                unsaved = false;
                now = earlier.fillIn(withCheckUnderWay(current()));
            }
            journal.checkpoint(redaction.of(now.withChanges(storedChanges())), activity(), steps());
        }
    }

    /** Stores and logs the outcome, and only then wakes those who wait for it. */
    void finish(Outcome result) {
        Outcome last = result;
        try {
            last = redaction
                    .of(withEarlierAttempts(explained(result)))
                    .withDuration(age())
                    .withActivity(null);
            last = journal.close(last, steps(), queueTime());
        } finally {
            synchronized (this) {
                outcome = last;
            }
            done.countDown();
            underWay.countDown();
        }
    }

    private synchronized Outcome withCheckUnderWay(Outcome now) {
        return beingChecked == null || now.status() != Status.RUNNING
                ? now
                : now.withEnding(beingChecked.answer().withStatus(Status.RUNNING))
                        .withVerification(new Outcome.Verification(beingChecked.command(), null, ""))
                        .withReachedCheck(true);
    }

    private Duration age() {
        return Duration.ofNanos(System.nanoTime() - beganNanos);
    }

    private synchronized Status stopReason() {
        return Objects.requireNonNullElse(stoppedAs, Status.CANCELLED);
    }

    private synchronized Duration queueTime() {
        return queued;
    }

    private synchronized Outcome withEarlierAttempts(Outcome result) {
        return earlier.fillIn(result);
    }

    private synchronized Outcome explained(Outcome result) {
        if (result.status() != Status.CANCELLED || stoppedAs != Status.INTERRUPTED) {
            return result;
        }
        return result.endedAs(Status.INTERRUPTED, Recovery.RUNNER_STOPPED);
    }
}
