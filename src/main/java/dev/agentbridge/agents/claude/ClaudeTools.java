package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.stream.ProgressWords;
import dev.agentbridge.agents.stream.ToolCalls;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Source;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.model.ToolCall.Kind;
import dev.agentbridge.model.ToolCall.Result;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Reads Claude's tool calls, their results and its permission prompts. */
record ClaudeTools(AgentRun run, ToolCalls calls, @Nullable ReadOnlyGate gate) {
    /**
     * A longer command is denied without a prompt. A person can't judge it, and must not approve it from its start
     * alone.
     */
    private static final int PROMPT_BYTES = 256 * 1024;

    void use(JsonView block) {
        JsonView input = block.get("input");
        calls.started(describe(block.get("id"), block.get("name"), input));
        if (block.get("name").is("TodoWrite")) {
            Map<String, AgentEvent.Todo> todos = ProgressWords.todos(input.get("todos"), Map.of());
            run.transcript().emit(new AgentEvent.Todos(List.copyOf(todos.values())));
        }
    }

    void results(JsonView event) {
        JsonView blocks = event.get("message").get("content");
        blocks.forEachElement(block -> running(block).ifPresent(call -> finish(call, block, event)));
    }

    void denied(JsonView event) {
        String reason = event.get("message").word();
        running(event).ifPresent(call -> calls.finished(call, Result.DENIED, reason));
    }

    void listedAsDenied(JsonView denial) {
        calls.deny(describe(denial.get("tool_use_id"), denial.get("tool_name"), denial.get("tool_input")));
    }

    void prompt(JsonView event) {
        String id = event.get("request_id").word();
        JsonView request = event.get("request");
        JsonView input = request.get("input");
        if (!request.get("subtype").is("can_use_tool") || !input.isObject()) {
            run.send(ClaudeInput.unsupported(id));
        } else if (gate != null) {
            gate.prompt(id, request);
        } else if (input.get("command").size() > PROMPT_BYTES) {
            run.send(ClaudeInput.deny(id));
        } else {
            ToolCall call = describe(request.get("tool_use_id"), request.get("tool_name"), input);
            String command = input.get("command").text(PROMPT_BYTES);
            String title =
                    command == null ? call.title() : request.get("tool_name").name() + " " + command;
            String unchanged = input.json();
            run.askPermission(
                    call.withTitle(title),
                    allowed -> allowed ? ClaudeInput.allow(id, unchanged) : ClaudeInput.deny(id));
        }
    }

    void response(JsonView event) {
        if (gate != null) {
            gate.status(event.get("response"));
        }
    }

    private void finish(ToolCall call, JsonView block, JsonView event) {
        JsonView details = event.get("tool_use_result");
        Result result = block.get("is_error").isTrue() ? failure(event) : Result.OK;
        calls.finished(withWholeFile(call, details), result, output(block.get("content")));
        if (result == Result.OK && call.kind() == Kind.FETCH) {
            source(details);
            details.get("results")
                    .forEachElement(search -> search.get("content").forEachElement(this::source));
        }
    }

    private Optional<ToolCall> running(JsonView reference) {
        return Optional.ofNullable(reference.get("tool_use_id").name()).flatMap(calls::running);
    }

    private void source(JsonView page) {
        String url = page.get("url").text(JsonView.EXCERPT_BYTES);
        if (url != null) {
            run.transcript().source(new Source(page.get("title").wordOr(url), url));
        }
    }

    private static ToolCall describe(JsonView id, JsonView name, JsonView input) {
        String tool = name.wordOr("Tool");
        String subject = input.firstText(
                        "command", "pattern", "query", "url", "file_path", "notebook_path", "description")
                .text(JsonView.EXCERPT_BYTES);
        Kind kind = kind(tool);
        return new ToolCall(
                id.word(),
                kind,
                ToolCalls.title(tool, subject),
                input.firstText("file_path", "notebook_path", "path").text(JsonView.EXCERPT_BYTES),
                kind == Kind.EDIT
                        ? ToolCalls.edit(
                                input.get("old_string"), input.firstText("new_string", "content", "new_source"))
                        : null);
    }

    private static Kind kind(String tool) {
        return switch (tool) {
            case "Read" -> Kind.READ;
            case "Edit", "Write", "NotebookEdit" -> Kind.EDIT;
            case "Glob", "Grep" -> Kind.SEARCH;
            case "Bash", "PowerShell" -> Kind.EXECUTE;
            case "WebSearch", "WebFetch" -> Kind.FETCH;
            case "TodoWrite" -> Kind.THINK;
            case "EnterPlanMode", "ExitPlanMode" -> Kind.SWITCH_MODE;
            default -> Kind.OTHER;
        };
    }

    /**
     * Adds the file's old and new content to a Write call. Only the result tells whether it created or replaced the
     * file.
     */
    private static ToolCall withWholeFile(ToolCall call, JsonView details) {
        if (call.kind() != Kind.EDIT || !details.get("content").isText()) {
            return call;
        }
        return call.withEdit(ToolCalls.edit(details.get("originalFile"), details.get("content")));
    }

    private static Result failure(JsonView event) {
        AtomicBoolean refused = new AtomicBoolean();
        event.get("tool_result_meta")
                .forEachElement(meta -> refused.compareAndSet(
                        false, meta.get("permission_decision").get("decision").is("reject")));
        return refused.get() ? Result.DENIED : Result.FAILED;
    }

    /** The content is a string, or a list of blocks. */
    private static String output(JsonView content) {
        StringBuilder output = new StringBuilder(content.excerpt());
        content.forEachElement(block -> {
            if (output.isEmpty()) {
                output.append(block.get("text").excerpt());
            }
        });
        return output.toString();
    }
}
