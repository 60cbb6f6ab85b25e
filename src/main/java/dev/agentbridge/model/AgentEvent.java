package dev.agentbridge.model;

import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Something that happens during a run of an agent, in the same form for every vendor. */
public sealed interface AgentEvent {
    /**
     * Returns the event with its titles, outputs and edits rewritten. Streamed text stays as it is, since a word can
     * span two pieces.
     */
    default AgentEvent withText(UnaryOperator<String> rewrite) {
        if (this instanceof ToolStarted started) {
            return new ToolStarted(started.call().withText(rewrite));
        }
        if (this instanceof ToolFinished finished) {
            return new ToolFinished(
                    finished.call().withText(rewrite), finished.result(), rewrite.apply(finished.output()));
        }
        if (this instanceof BackgroundTask task) {
            return new BackgroundTask(task.id(), rewrite.apply(task.title()), task.progress());
        }
        if (this instanceof Todos todos) {
            return new Todos(todos.items().stream()
                    .map(todo -> new Todo(rewrite.apply(todo.text()), todo.progress()))
                    .toList());
        }
        return this instanceof Notice notice ? new Notice(rewrite.apply(notice.text()), notice.kind()) : this;
    }

    /** The CLI has started. */
    record Started(@Nullable String sessionId, @Nullable String model) implements AgentEvent {}

    /**
     * A piece of text for the user. No text is sent twice. {@code startsMessage} marks the first piece of a new
     * message.
     */
    record Text(String text, boolean startsMessage) implements AgentEvent {}

    /** The model's reasoning. */
    record Thought(String text) implements AgentEvent {}

    record ToolStarted(ToolCall call) implements AgentEvent {}

    /**
     * A tool call has ended. {@code output} is a short excerpt. {@code call} may have details that were missing at the
     * start, such as the edit.
     */
    record ToolFinished(ToolCall call, ToolCall.Result result, String output) implements AgentEvent {}

    /** The agent's whole to-do list. */
    record Todos(List<Todo> items) implements AgentEvent {}

    /** Work that goes on beside the conversation. */
    record BackgroundTask(String id, String title, Progress progress) implements AgentEvent {}

    /** One line for a progress display, such as a retry or a wait. Never part of the answer. */
    record Notice(String text, Kind kind) implements AgentEvent {
        public Notice(String text) {
            this(text, Kind.PROGRESS);
        }

        public enum Kind {
            PROGRESS,
            /** The job waits for a slot or a lock, and its agent has not started. */
            WAIT,
            /** The CLI has rejected an optional setting, and is started again without it. */
            SETTING_REJECTED,
            /** Another agent takes over. */
            HAND_OVER,
            /** Nothing has refused the attempt, and its CLI is about to start. No door gets this notice. */
            LAUNCH
        }
    }

    record Todo(String text, Progress progress) {}

    enum Progress {
        PENDING,
        IN_PROGRESS,
        COMPLETED,
        FAILED
    }
}
