package dev.agentbridge.agents;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.process.Exit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Works out a run's {@link Footprint} from its events. When in doubt, it assumes that the agent may have written. */
final class StepTracker implements Consumer<AgentEvent> {
    /** Allows for the time that a line takes to reach us, and for the coarse clock that file times use. */
    private static final long SLACK_MILLIS = 250;

    private static final int MOST_KEPT = 10_000;

    /** Titles of commands that leave something running after their step has ended. */
    private static final Pattern DETACHES = Pattern.compile("(?<![&>|<])&(?=[\\s);'\"]|$)|\\b(?:nohup|setsid)\\b");

    private final long began = System.currentTimeMillis();
    private final Set<String> paths = new HashSet<>();
    private final List<Footprint.Period> periods = new ArrayList<>();
    private final Map<String, Long> running = new HashMap<>();

    private boolean sawStep;
    private boolean lineBeganStep;
    private long firstCommand = Long.MAX_VALUE;
    private long uncertainFrom = Long.MAX_VALUE;

    /** How long the present line may have waited while we were busy with earlier ones. */
    private long backlog;

    private long mark = began;

    /** Must be called before each line is handled. The time spent waiting for the line reduces the backlog. */
    synchronized void busy() {
        long now = System.currentTimeMillis();
        backlog = Math.max(0, backlog - (now - mark));
        mark = now;
        lineBeganStep = false;
    }

    /** Must be called after each line is handled, and once after the CLI has started. */
    synchronized void idle() {
        long now = System.currentTimeMillis();
        backlog += now - mark;
        mark = now;
    }

    /** Records a line that can't be read. It may have begun any step, so the agent may have written from then on. */
    synchronized void missedLine() {
        uncertainFrom = Math.min(uncertainFrom, earliestPrintTime());
    }

    @Override
    public synchronized void accept(AgentEvent event) {
        if (event instanceof AgentEvent.ToolStarted started) {
            sawStep = true;
            lineBeganStep = true;
            if (started.call().mayWriteAnywhere()) {
                begin(started.call().id());
            }
            name(started.call());
        } else if (event instanceof AgentEvent.ToolFinished finished) {
            finish(finished.call(), finished.result());
        } else if (event instanceof AgentEvent.BackgroundTask task) {
            // A task may have the same id as a tool call, whose end must not end the task.
            String id = "background " + task.id();
            if (task.progress() == AgentEvent.Progress.IN_PROGRESS) {
                begin(id);
            } else {
                end(id);
            }
        }
    }

    synchronized Footprint footprint(Exit exit) {
        long from = running.values().stream().reduce(uncertainFrom, Math::min);
        if (!exit.ended().isEmpty()) {
            from = Math.min(from, firstCommand);
        }
        if (exit.cause() != Exit.Cause.LINGERED && !Objects.equals(exit.code(), 0)) {
            // The CLI may have been cut off after it began a step and before it printed the line that reports the step.
            from = Math.min(from, earliestPrintTime());
        }
        Footprint seen = new Footprint(sawStep, Set.copyOf(paths), List.copyOf(periods));
        return from == Long.MAX_VALUE ? seen : seen.plus(until(from));
    }

    private void finish(ToolCall call, ToolCall.Result result) {
        if (result == ToolCall.Result.DENIED) {
            running.remove(call.id());
            return;
        }
        name(call);
        if (lineBeganStep) {
            // The CLI never reported the step's start, so the step may have been running since the run began.
            running.replace(call.id(), began);
        }
        if (call.kind() == ToolCall.Kind.EXECUTE
                && DETACHES.matcher(call.title()).find()) {
            uncertainFrom = Math.min(uncertainFrom, running.getOrDefault(call.id(), began));
        }
        end(call.id());
    }

    private void name(ToolCall call) {
        if (call.writesItsPath() && hasRoom()) {
            paths.add(Objects.requireNonNull(call.path()));
        }
    }

    private void begin(String id) {
        firstCommand = Math.min(firstCommand, earliestPrintTime());
        if (hasRoom()) {
            running.putIfAbsent(id, earliestPrintTime());
        }
    }

    private void end(String id) {
        Long from = running.remove(id);
        if (from != null) {
            periods.add(until(from));
        }
    }

    private boolean hasRoom() {
        boolean room = paths.size() + periods.size() + running.size() < MOST_KEPT;
        uncertainFrom = room ? uncertainFrom : began;
        return room;
    }

    /** The earliest that the present line can have been printed. */
    private long earliestPrintTime() {
        return mark - backlog;
    }

    private static Footprint.Period until(long from) {
        return new Footprint.Period(Instant.ofEpochMilli(from - SLACK_MILLIS), Instant.now());
    }
}
