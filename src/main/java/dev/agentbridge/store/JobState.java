package dev.agentbridge.store;

import dev.agentbridge.model.Outcome;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that is stored about a job, except its task.
 *
 * @param files the paths that were attached to the task
 * @param steps the agent's tool calls, a line each
 * @param logMark where the job's row will go, or null for a job that has none of its own
 */
@RecordBuilder
public record JobState(
        String tool,
        int taskChars,
        List<String> files,
        Outcome outcome,
        String activity,
        List<String> steps,
        CallLog.@Nullable Mark logMark)
        implements JobStateBuilder.With {}
