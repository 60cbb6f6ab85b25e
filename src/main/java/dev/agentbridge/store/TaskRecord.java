package dev.agentbridge.store;

import dev.agentbridge.model.TaskState;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One task of the queue, and how far it has got. Its request is a file of its own, since that can be large. A task may
 * take several jobs, because each limit, kill or reply ends one and starts the next.
 *
 * @param checkedOut the git branch that was checked out when it was added, if it is in a repository
 * @param host the vendor in whose program it was added, if any
 * @param shell the name of the {@link ShellRecord} with the variables that it runs with
 * @param route is the same for tasks that differ only in their words, so that one look at the plans serves them all
 * @param after the task whose result it starts from
 * @param afterJob the job with that result. It is set only once that task has been removed from the queue
 * @param branch the branch that its result is to be committed to
 * @param reason why it is in this state. For a task that asks a question, this is the end of the agent's answer
 * @param jobId its latest job
 * @param plan the agent and account of that job
 * @param workSoFar the job that its next job goes on from, which is the latest whose agent did anything
 * @param reply set while a person's reply has yet to reach an agent
 * @param falseStartOn the plan on which its latest job failed before the agent had done anything, until that plan is blamed
 * @param excuses how often in a row its plan was blamed for such a failure, because other tasks failed that way too
 * @param stuckOnBranch true if its work is done, and its branch could not be made
 * @param setbacks how many of its jobs have failed since a person last acted on it
 * @param retryAt when it may be tried again, if its latest job was such a failure
 * @param spentUsd what its jobs have used of its budget since a person last acted on it
 */
@RecordBuilder
public record TaskRecord(
        String id,
        String title,
        Path directory,
        @Nullable String checkedOut,
        boolean writes,
        @Nullable String host,
        String shell,
        String route,
        @Nullable String after,
        @Nullable String afterJob,
        @Nullable String branch,
        TaskState state,
        Instant changedAt,
        @Nullable String reason,
        @Nullable Instant resumesAt,
        @Nullable String jobId,
        @Nullable String plan,
        @Nullable String workSoFar,
        @Nullable SummaryRecord summary,
        @Nullable ReplyRecord reply,
        @Nullable String falseStartOn,
        int excuses,
        boolean stuckOnBranch,
        int setbacks,
        @Nullable Instant retryAt,
        @Nullable Double budgetUsd,
        double spentUsd)
        implements TaskRecordBuilder.With {

    /**
     * What the report says of {@code workSoFar}. It is kept here so that a report needs to open no job.
     *
     * @param files the number of files that it changed, with those of the task that it comes after
     * @param checkPassed null if no check ran to its end
     * @param sources the other folders with rules of their own from which its text came
     */
    public record SummaryRecord(
            int files, int added, int removed, @Nullable Boolean checkPassed, List<Path> sources) {}

    /** {@code sessionId} is the conversation that the reply belongs to, or null if its CLI doesn't have that. */
    public record ReplyRecord(@Nullable String sessionId) {}

    public TaskRecord as(TaskState next, @Nullable String why) {
        return with().state(next).reason(why).resumesAt(null).build();
    }

    /** True if its agent has finished, and only the commit is left to do. */
    public boolean awaitsItsBranch() {
        return state == TaskState.RUNNING && jobId != null && jobId.equals(workSoFar);
    }

    /** The job to look at. For a task that is back in line, that is the one with its work. */
    public @Nullable String jobToShow() {
        return state.isInLine() && workSoFar != null ? workSoFar : jobId;
    }

    /** The jobs that must not be pruned while the task is in the queue. */
    public Stream<String> jobs() {
        return Stream.of(jobId, workSoFar, afterJob).flatMap(Stream::ofNullable);
    }
}
