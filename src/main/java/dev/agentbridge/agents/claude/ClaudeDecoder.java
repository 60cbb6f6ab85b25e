package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.stream.AnswerBuffer;
import dev.agentbridge.agents.stream.CliReport;
import dev.agentbridge.agents.stream.ProgressWords;
import dev.agentbridge.agents.stream.StreamDecoder;
import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.agents.stream.ToolCalls;
import dev.agentbridge.agents.stream.Transcript;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentEvent.Progress;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads Claude Code's stream-json. */
final class ClaudeDecoder implements StreamDecoder {
    private static final Pattern STOPPED_BY_HOOK =
            Pattern.compile("(UserPromptSubmit o|O)peration (blocked|stopped) by hook");

    private final AgentRun run;
    private final Transcript transcript;
    private final AnswerBuffer answer;
    private final ClaudeTools tools;
    private final ClaudePlaces places;
    private final ClaudeResult result;
    private final ExtraUsage extraUsage;
    private final Predicate<String> worthRetrying;
    private boolean textStreamed;
    private boolean thoughtStreamed;
    private boolean lastWasText;
    private boolean continued;
    private boolean modelHasRun;
    private boolean backgroundWork;
    private @Nullable String messageId;

    /**
     * If the CLI never begins its turn, {@code worthRetrying} gets what it printed, and decides whether to start it
     * again.
     */
    ClaudeDecoder(AgentRun run, ClaudeResult result, @Nullable ReadOnlyGate gate, Predicate<String> worthRetrying) {
        this.run = run;
        this.transcript = run.transcript();
        this.answer = transcript.answer();
        this.tools = new ClaudeTools(run, transcript.tools(), gate);
        this.places = new ClaudePlaces(run.places());
        this.worthRetrying = worthRetrying;
        this.result = result;
        this.extraUsage = new ExtraUsage(run);
    }

    @Override
    public void event(JsonView event) {
        switch (event.get("type").word()) {
            case "system" -> system(event);
            case "assistant" -> assistant(event);
            case "stream_event" -> partial(event);
            case "user" -> user(event);
            case "control_request" -> tools.prompt(event);
            case "control_response" -> tools.response(event);
            case "rate_limit_event" -> result.limits(event.get("rate_limit_info"));
            case "result" -> result(event);
            default -> {}
        }
        extraUsage.event(event);
    }

    @Override
    public void skipped(String head) {
        if (head.startsWith("{\"type\":\"control_request\"")) {
            run.abort(
                    "Claude was stopped because its permission request was too long to read, so it could never have been answered.");
        }
    }

    @Override
    public CliReport report(String diagnostics) {
        return !transcript.hasStarted() && worthRetrying.test(diagnostics)
                ? new CliReport.FalseStart(diagnostics)
                : result.report(diagnostics);
    }

    private void system(JsonView event) {
        switch (event.get("subtype").word()) {
            case "init" -> started(event);
            case "api_retry" -> transcript.retry(retry(event));
            case "permission_denied" -> tools.denied(event);
            case "background_tasks_changed" -> {
                backgroundWork = false;
                event.get("tasks").forEachElement(task -> backgroundWork = true);
            }
            case "task_started", "task_notification" -> {
                String title = ToolCalls.title(
                        "Task", event.firstText("description", "summary").name());
                transcript.emit(new AgentEvent.BackgroundTask(
                        event.get("task_id").word(),
                        title,
                        ProgressWords.of(event.get("status"), Progress.IN_PROGRESS)));
            }
            default -> {}
        }
    }

    private void started(JsonView init) {
        transcript.start(init.get("session_id").name(), init.get("model").name());
        JsonView sandboxed = init.get("sandbox_enabled");
        if (run.brief().confined() && sandboxed.exists() && !sandboxed.isTrue()) {
            run.abort("Claude was stopped as it started, because this write must be confined and its sandbox is off."
                    + " Start `claude` in " + run.brief().origin() + ", and run /sandbox to see why.");
        }
    }

    /**
     * Reads a user message. When a reply reaches the maximum length, the CLI sends one itself that asks the model to go
     * on, and its result then holds only the rest of the reply.
     */
    private void user(JsonView event) {
        tools.results(event);
        places.read(event);
        if (event.get("isSynthetic").isTrue()
                && !event.get("parent_tool_use_id").exists()
                && lastWasText) {
            event.get("message").get("content").forEachElement(block -> {
                if (block.get("text").excerpt().contains("token limit")) {
                    continued = true;
                    answer.resumeMessage(true);
                }
            });
        }
    }

    private void assistant(JsonView event) {
        places.read(event);
        JsonView message = event.get("message");
        message.get("content")
                .forEachElement(block -> run.shellLines().add(block.get("input").get("command")));
        boolean fromSubagent = event.get("parent_tool_use_id").exists();
        // The CLI reports an API error as if it were a message from the model. It is not part of the answer.
        if (event.get("error").exists()) {
            if (!fromSubagent) {
                result.apiError(event);
            }
            return;
        }
        if (!modelHasRun && event.get("local_command_source").opening().startsWith("<local-command-stderr>")) {
            // The CLI gives this error as the model's answer, and calls the run a success.
            message.get("content")
                    .forEachElement(block -> run.abort("Claude Code could not expand the task's command, so nothing was"
                            + " asked of the model. Mend what the command runs, or give the task in words. It said:\n"
                            + TerminalText.ends(block.get("text").excerpt())));
            return;
        }
        modelHasRun = true;
        if (!fromSubagent) {
            result.message(message);
            enter(message.get("id").name());
        }
        message.get("content").forEachElement(block -> {
            if (block.get("type").is("tool_use")) {
                answer.endMessage();
                answer.resumeMessage(false);
                continued = false;
                lastWasText = false;
                tools.use(block);
            } else if (!fromSubagent) {
                lastWasText |= block.get("text").isText();
                answer.say(textStreamed ? JsonView.MISSING : block.get("text"));
                answer.think(thoughtStreamed ? JsonView.MISSING : block.get("thinking"));
            }
        });
        if (!fromSubagent) {
            textStreamed = false;
            thoughtStreamed = false;
        }
    }

    /** Reads a piece of a streamed block. The whole block follows in an {@code assistant} event. */
    private void partial(JsonView event) {
        if (event.get("parent_tool_use_id").exists()) {
            return;
        }
        JsonView api = event.get("event");
        JsonView delta = api.get("delta");
        result.streamed(api);
        if (api.get("type").is("message_start")) {
            enter(api.get("message").get("id").name());
            textStreamed = false;
        } else if (delta.get("type").is("text_delta")) {
            textStreamed = true;
            answer.say(delta.get("text"));
        } else if (delta.get("type").is("thinking_delta")) {
            thoughtStreamed = true;
            answer.think(delta.get("thinking"));
        }
    }

    /**
     * Ends the current message if the id has changed. The blocks of one message arrive as separate events under one id.
     */
    private void enter(@Nullable String id) {
        if (id == null || !id.equals(messageId)) {
            answer.endMessage();
        }
        messageId = id;
    }

    /**
     * Reads a result, which usually ends the turn. It doesn't if it is the empty result with which a resumed session
     * can open, or if background work will bring another turn.
     */
    private void result(JsonView event) {
        String said = event.get("result").excerpt();
        if (!modelHasRun && STOPPED_BY_HOOK.matcher(said).lookingAt()) {
            // The CLI calls this a success, and repeats the task after the hook's reason.
            run.abort("One of Claude's hooks refused the task. Claude said:\n"
                    + said.split("\nOriginal prompt:", 2)[0].strip());
            return;
        }
        result.read(event, continued);
        continued = false;
        event.get("permission_denials").forEachElement(tools::listedAsDenied);
        Long turns = event.get("num_turns").wholeNumber();
        boolean premature = result.isEmpty() && (turns == null ? !modelHasRun : turns == 0);
        if (!premature && !backgroundWork) {
            run.turnOver();
        }
    }

    private static String retry(JsonView event) {
        Long status = event.get("error_status").wholeNumber();
        Long attempt = event.get("attempt").wholeNumber();
        Long most = event.get("max_retries").wholeNumber();
        return event.get("error").wordOr("API error")
                + (status == null ? "" : " (HTTP " + status + ")")
                + (attempt == null ? "" : ", attempt " + attempt + (most == null ? "" : " of " + most));
    }
}
