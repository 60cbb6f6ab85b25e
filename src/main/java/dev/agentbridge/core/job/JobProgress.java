package dev.agentbridge.core.job;

import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.EndingBuilder;
import dev.agentbridge.model.Status;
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
    private static final int MAX_MESSAGE_CHARS = 256 * 1024;
    private static final int MAX_EARLIER_CHARS = 1 << 20;
    private static final int LINE_CHARS = 200;

    /** One tool call or, with no {@code callId}, one message of the agent's. */
    private record StepLine(@Nullable String callId, String line) {
        int messageChars() {
            return callId == null ? line.length() : 0;
        }
    }

    private final Deque<StepLine> steps = new ArrayDeque<>();
    private final StringBuilder lastMessage = new StringBuilder();
    private final JobRedaction redaction;
    private boolean lastMessageIsStep = true;
    private int messageChars;
    private long droppedSteps;
    private String activity = "starting";
    private boolean queued;
    private @Nullable String sessionId;
    private @Nullable String model;

    JobProgress(JobRedaction redaction) {
        this.redaction = redaction;
    }

    void add(AgentEvent event) {
        queued = event instanceof AgentEvent.Notice notice && notice.kind() == AgentEvent.Notice.Kind.WAIT;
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
            keepLastMessage();
            addStep(new StepLine(started.call().id(), activity));
        } else if (event instanceof AgentEvent.ToolFinished finished) {
            finishStep(finished);
        } else if (event instanceof AgentEvent.Notice notice) {
            activity = notice.text();
        }
    }

    /** Marks where another attempt begins. */
    void divide(String why) {
        keepLastMessage();
        addStep(new StepLine("", "(" + why + ")"));
        sessionId = null;
        model = null;
    }

    String activity() {
        return activity;
    }

    boolean isQueued() {
        return queued;
    }

    boolean hasText() {
        return !lastMessage.isEmpty();
    }

    List<String> steps() {
        Stream<String> gap =
                droppedSteps == 0 ? Stream.empty() : Stream.of("(" + droppedSteps + " earlier steps are not kept)");
        return Stream.concat(gap, steps.stream().map(this::shown)).toList();
    }

    EndingBuilder soFar() {
        return Ending.builder(Status.RUNNING)
                .answer(lastMessage.substring(0, Math.min(lastMessage.length(), MAX_PARTIAL_CHARS)))
                .sessionId(sessionId)
                .model(model);
    }

    private void addText(AgentEvent.Text text) {
        if (text.startsMessage()) {
            keepLastMessage();
            lastMessage.setLength(0);
            lastMessageIsStep = false;
        }
        lastMessage.append(text.text(), 0, Math.min(text.text().length(), MAX_MESSAGE_CHARS - lastMessage.length()));
    }

    /**
     * Moves the agent's last message into the steps. Once anything follows a message, it may be left out of the answer,
     * and would otherwise be lost.
     */
    private void keepLastMessage() {
        if (!lastMessageIsStep) {
            lastMessageIsStep = true;
            addStep(new StepLine(null, lastMessage + (lastMessage.length() < MAX_MESSAGE_CHARS ? "" : " (cut here)")));
        }
    }

    private void addStep(StepLine step) {
        steps.addLast(step);
        messageChars += step.messageChars();
        while (steps.size() > MAX_STEPS || messageChars > MAX_EARLIER_CHARS) {
            messageChars -= steps.removeFirst().messageChars();
            droppedSteps++;
        }
    }

    /**
     * Streamed text arrives with its keys, so they are hidden here. The indent keeps a message's lines from looking
     * like steps.
     */
    private String shown(StepLine step) {
        return step.callId() != null
                ? step.line()
                : "said: "
                        + redaction.of(TerminalText.plain(step.line())).strip().replaceAll("\\R", "\n  ");
    }

    private void finishStep(AgentEvent.ToolFinished finished) {
        if (finished.result() == ToolCall.Result.OK) {
            return;
        }
        String id = finished.call().id();
        steps.removeIf(step -> id.equals(step.callId()));
        addStep(new StepLine(
                id,
                Excerpts.oneLine(finished.call().title(), LINE_CHARS) + " ("
                        + finished.result().name().toLowerCase(Locale.ROOT) + ")"));
    }
}
