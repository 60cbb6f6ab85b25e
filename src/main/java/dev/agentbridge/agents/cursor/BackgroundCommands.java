package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.stream.ProgressWords;
import dev.agentbridge.agents.stream.Transcript;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.ToolCall;
import java.util.HashMap;
import java.util.Map;

/**
 * Follows the commands that Cursor moves to the background, because it was asked to or because they ran long. It
 * reports such a call as completed while the command runs on, and later sends a notification of its end.
 */
final class BackgroundCommands {
    /** A command beyond this many is never seen to end, and so counts as running until the run is over. */
    private static final int MOST_FOLLOWED = 1000;

    private final Transcript transcript;
    private final Map<String, String> titles = new HashMap<>();

    BackgroundCommands(Transcript transcript) {
        this.transcript = transcript;
    }

    void callCompleted(ToolCall call, JsonView result) {
        JsonView shell = result.get("success").get("shellId");
        if (shell.wholeNumber() != null
                || shell.isText()
                || result.get("isBackground").isTrue()) {
            String id = idIn(shell, "call " + call.id());
            String title = transcript.withoutSecrets(call.title());
            if (titles.size() < MOST_FOLLOWED) {
                titles.put(id, title);
            }
            transcript.emit(new AgentEvent.BackgroundTask(id, title, AgentEvent.Progress.IN_PROGRESS));
        }
    }

    void notification(JsonView event) {
        String id = idIn(event.get("task_id"), "");
        String title = titles.remove(id);
        if (title != null) {
            transcript.emit(new AgentEvent.BackgroundTask(
                    id, title, ProgressWords.of(event.get("status"), AgentEvent.Progress.COMPLETED)));
        }
    }

    /** The same id is a number in the call's result, and text in the notification. */
    private static String idIn(JsonView id, String otherwise) {
        Long number = id.wholeNumber();
        return number == null ? id.wordOr(otherwise) : number.toString();
    }
}
