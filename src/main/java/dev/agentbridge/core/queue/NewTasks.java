package dev.agentbridge.core.queue;

import dev.agentbridge.model.JobRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a person asks to add to the queue, before any of it has been checked.
 *
 * @param options a request with all that the tasks share. Its own task is ignored
 * @param after the id of a task whose result each of them starts from
 * @param branch the branch for the result of a single task
 * @param branchForEach true to name a branch after each task
 * @param unconfined true if a write may run without a sandbox
 */
public record NewTasks(
        JobRequest options,
        List<String> tasks,
        @Nullable String after,
        @Nullable String branch,
        boolean branchForEach,
        boolean unconfined) {}
