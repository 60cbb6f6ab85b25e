package dev.agentbridge.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentEvent.Notice;
import dev.agentbridge.model.AgentEvent.Progress;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.secret.StreamRedactor;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Converts a turn's events into ACP updates. Each update is written to the history before the client gets it. */
final class TurnStream {
    private static final Logger LOG = LoggerFactory.getLogger(TurnStream.class);

    private final Consumer<JsonNode> client;
    private final TurnWriter history;
    private final Redaction redaction;
    private final StreamRedactor filter;
    private final Path directory;
    private final Map<String, ToolCall> unfinished = new LinkedHashMap<>();
    private final Set<String> backgroundTasks = new HashSet<>();
    private @Nullable ToolCall waiting;
    private String textKind = Updates.MESSAGE;
    private boolean spoke;
    private boolean midMessage;

    TurnStream(Consumer<JsonNode> client, TurnWriter history, Redaction redaction, Path directory) {
        this.client = client;
        this.history = history;
        this.redaction = redaction;
        this.filter = redaction.forStream();
        this.directory = directory;
    }

    synchronized void on(AgentEvent event) {
        if (event instanceof Notice notice && notice.kind() == Notice.Kind.WAIT) {
            showWait(sentence(notice));
            return;
        }
        if (waiting != null) {
            show(waiting, Progress.COMPLETED, "");
            waiting = null;
        }
        if (event instanceof AgentEvent.Text text) {
            say(text.startsMessage() && midMessage ? "\n\n" + text.text() : text.text());
        } else if (event instanceof AgentEvent.Thought thought) {
            sendText(Updates.THOUGHT, thought.text());
        } else if (event instanceof AgentEvent.ToolStarted tool) {
            show(tool.call(), Progress.IN_PROGRESS, "");
        } else if (event instanceof AgentEvent.ToolFinished tool) {
            show(
                    tool.call(),
                    tool.result() == ToolCall.Result.OK ? Progress.COMPLETED : Progress.FAILED,
                    Updates.verbatim(tool.output()));
        } else if (event instanceof AgentEvent.Todos todos) {
            send(Updates.plan(todos.items()));
        } else if (event instanceof AgentEvent.BackgroundTask task) {
            background(task);
        } else if (event instanceof Notice notice && notice.kind() == Notice.Kind.HAND_OVER) {
            remark(sentence(notice), "");
        } else if (event instanceof Notice other) {
            LOG.debug("{}", redaction.hide(other.text()));
        }
    }

    /** Announces a tool call, or updates it if the client already shows it as unfinished. */
    synchronized void show(ToolCall call, Progress progress, String markdown) {
        show(call, progress, markdown, unfinished.containsKey(call.id()));
    }

    /** Shows the user a message that comes from agent-bridge and not from the agent. */
    void remark(String title, String markdown) {
        show(Updates.ownCall(ToolCall.Kind.OTHER, title), Progress.COMPLETED, markdown);
    }

    /**
     * Ends the turn. It sends the answer if the agent streamed no text, and marks unfinished tool calls as failed so
     * that the editor stops showing them as running.
     */
    synchronized void finish(String answer) {
        if (!spoke) {
            say(answer);
        }
        emit(filter.flush());
        List.copyOf(unfinished.values())
                .forEach(call -> show(call, Progress.FAILED, "The turn ended before this step finished."));
    }

    synchronized void send(JsonNode update) {
        emit(filter.flush());
        client.accept(keep(update));
    }

    /**
     * Replays the history. The lock holds this turn's updates back meanwhile, so that the client gets each of them
     * either in the replay or after it.
     */
    synchronized void replay(ChatHistory chat) {
        chat.replay(client, unfinished.keySet());
    }

    /** Writes an update to the history without sending it. Returns the update as written, with keys hidden. */
    synchronized JsonNode keep(JsonNode update) {
        JsonNode hidden = Updates.hidden(update, redaction);
        history.add(hidden);
        return hidden;
    }

    /** Shows that the job is waiting. All of its waits for locks and queue slots share one tool call. */
    private void showWait(String reason) {
        waiting = waiting == null ? Updates.ownCall(ToolCall.Kind.OTHER, reason) : waiting.withTitle(reason);
        show(waiting, Progress.IN_PROGRESS, "");
    }

    private static String sentence(Notice notice) {
        return Character.toUpperCase(notice.text().charAt(0)) + notice.text().substring(1);
    }

    private void background(AgentEvent.BackgroundTask task) {
        // The id gets a prefix because a background task can have the same id as the tool call that started it, and
        // goes on after that call has ended.
        ToolCall call = new ToolCall("background-" + task.id(), ToolCall.Kind.OTHER, task.title(), null, null);
        show(call, task.progress(), "", !backgroundTasks.add(task.id()));
    }

    private void show(ToolCall call, Progress progress, String markdown, boolean known) {
        if (progress == Progress.PENDING || progress == Progress.IN_PROGRESS) {
            unfinished.put(call.id(), call.withEdit(null));
        } else {
            unfinished.remove(call.id());
        }
        // A new tool call ends the editor's paragraph. An update doesn't, since it changes an earlier entry.
        midMessage &= known;
        send(Updates.of(known ? "tool_call_update" : "tool_call")
                .setAll(Updates.toolCall(call, progress, markdown, directory)));
    }

    private void say(String text) {
        spoke |= !text.isBlank();
        midMessage |= !text.isEmpty();
        sendText(Updates.MESSAGE, text);
    }

    private void sendText(String kind, String text) {
        if (text.isEmpty()) {
            return;
        }
        if (!kind.equals(textKind)) {
            emit(filter.flush());
            textKind = kind;
        }
        emit(filter.accept(text));
    }

    private void emit(String text) {
        if (!text.isEmpty()) {
            JsonNode update = Updates.text(textKind, text);
            history.add(update);
            client.accept(update);
        }
    }
}
