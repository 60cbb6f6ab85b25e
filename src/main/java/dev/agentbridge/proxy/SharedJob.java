package dev.agentbridge.proxy;

import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A job, and what became of the requests that waited for it. Its state is guarded by {@link SharedJobs}' lock. */
final class SharedJob {
    /** How long an unmarked retry is recognised. This is longer than Claude Code and the SDKs pause before a retry. */
    static final Duration RETRY_WINDOW = Duration.ofMinutes(1);

    private static final Set<Status> STOPPED_EARLY =
            Set.of(Status.REFUSED, Status.NOT_INSTALLED, Status.AUTH_REQUIRED, Status.USAGE_LIMIT, Status.CANCELLED);

    private final String jobId;
    private final AtomicBoolean usedTools;
    private int clients;
    private boolean delivered;
    private @Nullable Instant leftAt;

    SharedJob(String jobId, AtomicBoolean usedTools) {
        this.jobId = jobId;
        this.usedTools = usedTools;
    }

    /** Returns the entry for a job whose client was cut off when an earlier proxy process stopped. */
    static SharedJob inherited(String jobId, Instant restartedAt) {
        SharedJob shared = new SharedJob(jobId, new AtomicBoolean(true));
        shared.leftAt = restartedAt;
        return shared;
    }

    String jobId() {
        return jobId;
    }

    void join() {
        clients++;
    }

    /** Notes that a client has left, and returns true if it was the last one. */
    boolean leave(boolean sawEnding, Instant now) {
        delivered |= sawEnding;
        clients--;
        if (clients == 0 && leftAt == null) {
            leftAt = now;
        }
        return clients == 0;
    }

    boolean abandoned() {
        return clients == 0;
    }

    boolean leftBefore(Instant time) {
        return clients == 0 && leftAt != null && leftAt.isBefore(time);
    }

    /** Returns true if an identical request must get this job's outcome, because a new job could repeat a write. */
    boolean answers(Caller caller, Outcome outcome, Instant now) {
        if (outcome.status() == Status.RUNNING) {
            return true;
        }
        if (STOPPED_EARLY.contains(outcome.status()) && showsNoWork(outcome)) {
            return false;
        }
        if (caller.resumes()) {
            // If the client got a complete answer, a message with only a reminder is new input and not a retry.
            return !delivered || outcome.status().isError();
        }
        if (caller.declaresRetry()) {
            return true;
        }
        if (leftBefore(now.minus(RETRY_WINDOW))) {
            return false;
        }
        if (caller.conversation() != null) {
            // Claude Code does not mark its retries. But each new prompt makes a conversation longer, so an identical
            // request must be a retry.
            return true;
        }
        // Other clients retry any failure without marking the retry. We assume that this is one only if the first job
        // may have written something.
        return (!delivered || outcome.status().isError())
                && !(showsNoWork(outcome) && outcome.changedFiles().isPresent());
    }

    private boolean showsNoWork(Outcome outcome) {
        return !usedTools.get() && outcome.changedPaths().isEmpty();
    }
}
