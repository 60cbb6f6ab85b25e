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
    private final Set<String> paths = new HashSet<>();
    private final List<Footprint.Period> ended = new ArrayList<>();
    private final Map<String, Footprint.Period> running = new HashMap<>();

    /** Returns true if the event is about a step that may write. */
    synchronized boolean hear(AgentEvent event) {
        if (event instanceof AgentEvent.ToolStarted started) {
            return hear(started.call(), true);
        } else if (event instanceof AgentEvent.ToolFinished finished) {
            return hear(finished.call(), false);
        } else if (event instanceof AgentEvent.BackgroundTask task) {
            track(task.id(), task.progress() == AgentEvent.Progress.IN_PROGRESS);
            return true;
        }
        return false;
    }

    /** The footprint is unknown until there has been a step that may write. */
    synchronized Footprint footprint() {
        List<Footprint.Period> periods =
                Stream.concat(ended.stream(), running.values().stream()).toList();
        return new Footprint(!paths.isEmpty() || !periods.isEmpty(), Set.copyOf(paths), periods);
    }

    private boolean hear(ToolCall call, boolean isRunning) {
        if (call.writesItsPath()) {
            paths.add(Objects.requireNonNull(call.path()));
        }
        // An edit may name its path only when it ends, and counts as a command until then.
        if (call.mayWriteAnywhere() || running.containsKey(call.id())) {
            track(call.id(), isRunning);
        }
        return call.writesItsPath() || call.mayWriteAnywhere();
    }

    private void track(String id, boolean isRunning) {
        Footprint.Period period = Objects.requireNonNullElseGet(running.remove(id), Footprint.Period::starting);
        if (isRunning) {
            running.put(id, period);
        } else {
            ended.add(period.endingNow());
        }
    }
}
