package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.ShellLines;
import dev.agentbridge.agents.stream.ProgressWords;
import dev.agentbridge.agents.stream.Transcript;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.process.UnfinishedCommand;
import java.io.File;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Follows the commands that Cursor moves to the background, because it was asked to or because they ran long. It
 * reports such a call as completed while the command runs on, and later sends a notification of its end.
 */
final class BackgroundCommands {
    /** A command beyond this many is never seen to end, and so counts as running until the run is over. */
    private static final int MOST_FOLLOWED = 1000;

    private final Transcript transcript;
    private final AgentRun run;
    private final Map<String, Running> running = new LinkedHashMap<>();

    private record Running(String title, UnfinishedCommand command) {}

    BackgroundCommands(AgentRun run) {
        this.run = run;
        this.transcript = run.transcript();
    }

    void callCompleted(ToolCall call, JsonView args, JsonView result) {
        JsonView shell = result.get("success").get("shellId");
        if (shell.wholeNumber() != null
                || shell.isText()
                || result.get("isBackground").isTrue()) {
            String id = idIn(shell, "call " + call.id());
            String title = transcript.withoutSecrets(call.title());
            if (running.size() < MOST_FOLLOWED) {
                String folder = args.get("workingDirectory").textOr("", 8192);
                running.put(
                        id,
                        new Running(
                                title,
                                new UnfinishedCommand(
                                        ShellLines.textOf(args.get("command")),
                                        new File(folder).isAbsolute()
                                                ? folder
                                                : new File(run.directory().toFile(), folder).getPath())));
            }
            transcript.emit(new AgentEvent.BackgroundTask(id, title, AgentEvent.Progress.IN_PROGRESS));
        }
    }

    void notification(JsonView event) {
        String id = idIn(event.get("task_id"), "");
        Running ended = running.remove(id);
        if (ended != null) {
            transcript.emit(new AgentEvent.BackgroundTask(
                    id, ended.title(), ProgressWords.of(event.get("status"), AgentEvent.Progress.COMPLETED)));
        }
    }

    /** Cursor may end these as it exits, which would leave no process for us to find. */
    void reportThoseStillRunning() {
        running.values().forEach(left -> run.shellLines().leftOpen(left.command()));
    }

    /** The same id is a number in the call's result, and text in the notification. */
    private static String idIn(JsonView id, String otherwise) {
        Long number = id.wholeNumber();
        return number == null ? id.wordOr(otherwise) : number.toString();
    }
}
