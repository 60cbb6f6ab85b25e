package dev.agentbridge.core.run;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.ToolCall;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Where and when a job may have written, kept up to date while its agent runs. The exact {@link Footprint} is known
 * only once the agent has ended.
 */
final class StepsSoFar {
    /**
     * The footprint is written to disk each time that it changes, which would slow an agent with endless steps. So
     * after this many changes it just says that the job may be writing anywhere, and changes no more.
     */
    private static final int MOST_CHANGES = 1000;

    private final Set<String> paths = new HashSet<>();
    private final List<Footprint.Period> periods = new ArrayList<>();
    private final Map<String, Footprint.Period> running = new HashMap<>();
    private int changes;

    /** Returns true if others should be told of the footprint again, because a step that may write has begun or ended. */
    synchronized boolean hear(AgentEvent event) {
        if (changes == MOST_CHANGES || !isChangedBy(event)) {
            return false;
        }
        if (++changes == MOST_CHANGES) {
            periods.add(Footprint.Period.starting());
        }
        return true;
    }

    private boolean isChangedBy(AgentEvent event) {
        if (event instanceof AgentEvent.ToolStarted started) {
            return hear(started.call(), true);
        } else if (event instanceof AgentEvent.ToolFinished finished) {
            return hear(finished.call(), false);
        } else if (event instanceof AgentEvent.BackgroundTask task) {
            // A task may have the same id as a tool call, whose end must not end the task.
            return track("background " + task.id(), task.progress() == AgentEvent.Progress.IN_PROGRESS);
        }
        return false;
    }

    /** The footprint is unknown until there has been a step that may write. */
    synchronized Footprint footprint() {
        List<Footprint.Period> all =
                Stream.concat(periods.stream(), running.values().stream()).toList();
        return new Footprint(!paths.isEmpty() || !all.isEmpty(), Set.copyOf(paths), all);
    }

    private boolean hear(ToolCall call, boolean isRunning) {
        boolean isNewPath = call.writesItsPath() && paths.add(Objects.requireNonNull(call.path()));
        // An edit may name its path only when it ends, and counts as a command until then.
        boolean isTimed = call.mayWriteAnywhere() || running.containsKey(call.id());
        return (isTimed && track(call.id(), isRunning)) || isNewPath;
    }

    /** Returns true if the periods have changed. */
    private boolean track(String id, boolean isRunning) {
        if (isRunning) {
            return running.putIfAbsent(id, Footprint.Period.starting()) == null;
        }
        Footprint.Period begun = running.remove(id);
        periods.add((begun == null ? Footprint.Period.starting() : begun).endingNow());
        return true;
    }
}
