package dev.agentbridge.core.job;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.EndingBuilder;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a running job has said and done so far, in bounded memory. Its owner synchronizes access. */
final class JobProgress {
    private static final int MAX_STEPS = 1000;
    private static final int MAX_PARTIAL_CHARS = 64 * 1024;
    private static final int LINE_CHARS = 200;

    private record StepLine(String callId, String line) {}

    private final Deque<StepLine> steps = new ArrayDeque<>();
    private final StringBuilder lastMessage = new StringBuilder();
    private long droppedSteps;
    private String activity = "starting";
    private @Nullable String sessionId;
    private @Nullable String model;

    void add(AgentEvent event) {
        if (event instanceof AgentEvent.Started started) {
            sessionId = started.sessionId();
            model = started.model();
            activity = "thinking";
        } else if (event instanceof AgentEvent.Text text) {
            addText(text);
            activity = "writing";
        } else if (event instanceof AgentEvent.Thought) {
            activity = "thinking";
        } else if (event instanceof AgentEvent.ToolStarted started) {
            activity = Excerpts.oneLine(started.call().title(), LINE_CHARS);
            addStep(new StepLine(started.call().id(), activity));
        } else if (event instanceof AgentEvent.ToolFinished finished) {
            finishStep(finished);
        } else if (event instanceof AgentEvent.Notice notice) {
            activity = notice.text();
        }
    }

    /** Marks where another agent took over. */
    void handOver(Target next) {
        addStep(new StepLine("", "(handed over to " + next + ")"));
        sessionId = null;
        model = null;
    }

    String activity() {
        return activity;
    }

    boolean hasText() {
        return !lastMessage.isEmpty();
    }

    List<String> steps() {
        Stream<String> gap =
                droppedSteps == 0 ? Stream.empty() : Stream.of("(" + droppedSteps + " earlier steps are not kept)");
        return Stream.concat(gap, steps.stream().map(StepLine::line)).toList();
    }

    EndingBuilder soFar() {
        return Ending.builder(Status.RUNNING)
                .answer(lastMessage.toString())
                .sessionId(sessionId)
                .model(model);
    }

    private void addText(AgentEvent.Text text) {
        if (text.startsMessage()) {
            lastMessage.setLength(0);
        }
        lastMessage.append(text.text(), 0, Math.min(text.text().length(), MAX_PARTIAL_CHARS - lastMessage.length()));
    }

    private void addStep(StepLine step) {
        if (steps.size() == MAX_STEPS) {
            steps.removeFirst();
            droppedSteps++;
        }
        steps.addLast(step);
    }

    private void finishStep(AgentEvent.ToolFinished finished) {
        if (finished.result() == ToolCall.Result.OK) {
            return;
        }
        String id = finished.call().id();
        steps.removeIf(step -> step.callId().equals(id));
        addStep(new StepLine(
                id,
                Excerpts.oneLine(finished.call().title(), LINE_CHARS) + " ("
                        + finished.result().name().toLowerCase(Locale.ROOT) + ")"));
    }
}
