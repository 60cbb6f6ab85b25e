package dev.agentbridge.core.run;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.ToolCall;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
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
    /** The footprint is written out at each step, so it must stay small. Past this size it only gets less exact. */
    private static final int MOST_KEPT = 200;

    private final Set<String> paths = new HashSet<>();
    private final Deque<Footprint.Period> ended = new ArrayDeque<>();
    private final Map<String, Footprint.Period> running = new HashMap<>();

    /** Returns true if others should be told of the footprint again, because a step that may write has begun or ended. */
    synchronized boolean hear(AgentEvent event) {
        if (event instanceof AgentEvent.ToolStarted started) {
            return hear(started.call(), true);
        } else if (event instanceof AgentEvent.ToolFinished finished) {
            return hear(finished.call(), false);
        } else if (event instanceof AgentEvent.BackgroundTask task) {
            return track(task.id(), task.progress() == AgentEvent.Progress.IN_PROGRESS);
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
        boolean isNamed = call.writesItsPath() && paths.size() < MOST_KEPT;
        boolean isNewPath = isNamed && paths.add(Objects.requireNonNull(call.path()));
        // An edit may name its path only when it ends, and counts as a command until then.
        boolean isTimed =
                call.mayWriteAnywhere() || (call.writesItsPath() && !isNamed) || running.containsKey(call.id());
        return (isTimed && track(call.id(), isRunning)) || isNewPath;
    }

    /** Returns true if the set of running steps has changed. */
    private boolean track(String id, boolean isRunning) {
        if (isRunning) {
            return running.size() < MOST_KEPT && running.putIfAbsent(id, Footprint.Period.starting()) == null;
        }
        Footprint.Period begun = running.remove(id);
        ended.addLast((begun == null ? Footprint.Period.starting() : begun).endingNow());
        if (ended.size() > MOST_KEPT) {
            Footprint.Period first = ended.removeFirst();
            Footprint.Period second = ended.removeFirst();
            ended.addFirst(new Footprint.Period(Collections.min(List.of(first.from(), second.from())), second.to()));
        }
        return begun != null;
    }
}
