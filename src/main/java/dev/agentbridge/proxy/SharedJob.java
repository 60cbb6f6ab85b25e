package dev.agentbridge.proxy;

import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One job, and what became of the requests that waited for it. {@link SharedJobs} guards its state. */
final class SharedJob {
    /** Longer than the pause that Claude Code and the SDKs leave before a retry. */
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

    /** An attempt whose client was cut off when an earlier proxy stopped. */
    static SharedJob inherited(String jobId, Instant restartedAt) {
        SharedJob attempt = new SharedJob(jobId, new AtomicBoolean(true));
        attempt.leftAt = restartedAt;
        return attempt;
    }

    String jobId() {
        return jobId;
    }

    void join() {
        clients++;
    }

    /** Says whether that was the last client. */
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

    /** Whether an identical request must get this job's result, because a run of its own could repeat a write. */
    boolean answers(Caller caller, Outcome outcome, Instant now) {
        if (outcome.status() == Status.RUNNING) {
            return true;
        }
        if (STOPPED_EARLY.contains(outcome.status()) && showsNoWork(outcome)) {
            return false;
        }
        if (caller.resumes()) {
            // After an answer that arrived whole, a reminder is news for the agent and not a retry.
            return !delivered || outcome.status().isError();
        }
        if (caller.declaresRetry()) {
            return true;
        }
        if (leftBefore(now.minus(RETRY_WINDOW))) {
            return false;
        }
        if (caller.conversation() != null) {
            // Claude Code marks no retry, but each new prompt of one conversation has a longer history.
            return true;
        }
        // Other clients retry, unmarked, whatever failed. That is worth guessing only when there is a write to repeat.
        return (!delivered || outcome.status().isError())
                && !(showsNoWork(outcome) && outcome.changedFiles().isPresent());
    }

    private boolean showsNoWork(Outcome outcome) {
        return !usedTools.get() && outcome.changedPaths().isEmpty();
    }
}
