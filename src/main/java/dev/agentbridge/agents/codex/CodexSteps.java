package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.stream.ToolCalls;
import dev.agentbridge.agents.stream.Transcript;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Source;
import dev.agentbridge.model.ToolCall;
import java.io.File;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the items of a run into tool calls, and notes whether the sandbox let any of them start. */
final class CodexSteps {
    private static final Pattern IN_SHELL = Pattern.compile("(?s)\\S*sh -lc (?:'([^']*)'|(.*))");
    private static final String SUBAGENTS = "subagents";

    private final AgentRun run;
    private final Transcript transcript;
    private final RunningCommands running;
    private boolean hasSubagents;
    private boolean sandboxWorked;
    private boolean editFailed;
    private @Nullable String complaint;

    CodexSteps(AgentRun run, RunningCommands running) {
        this.running = running;
        this.run = run;
        this.transcript = run.transcript();
    }

    void item(JsonView item, boolean done) {
        String id = item.get("id").word();
        switch (item.get("type").word()) {
            case "command_execution" -> command(id, item, done);
            case "file_change" -> edit(id, item, done);
            case "web_search" -> {
                step(
                        call(
                                id,
                                ToolCall.Kind.FETCH,
                                "Search the web",
                                item.get("query").excerpt()),
                        item,
                        done,
                        "");
                item.get("results").forEachElement(this::source);
            }
            case "mcp_tool_call" ->
                step(
                        call(
                                id,
                                ToolCall.Kind.OTHER,
                                item.get("server").word(),
                                item.get("tool").word()),
                        item,
                        done,
                        item.get("error").get("message").excerpt());
            case "collab_tool_call" -> {
                // Codex doesn't print a subagent's steps, so from here on any change to a file may be this job's.
                if (!hasSubagents) {
                    subagents(AgentEvent.Progress.IN_PROGRESS);
                }
                hasSubagents = true;
            }
            default -> {}
        }
    }

    void endTurn() {
        if (hasSubagents) {
            subagents(AgentEvent.Progress.COMPLETED);
        }
    }

    /**
     * Returns an explanation if the sandbox kept every command and edit from starting. Codex doesn't say why an edit
     * failed, so after a failed edit the sandbox is tested directly.
     */
    Optional<String> sandboxFault(CodexSandbox sandbox) {
        if (sandboxWorked) {
            return Optional.empty();
        }
        return Optional.ofNullable(complaint)
                .map(CodexSandbox::explain)
                .or(() -> editFailed ? sandbox.fault() : Optional.empty());
    }

    private void command(String id, JsonView item, boolean done) {
        run.places().toolCall(item.get("command"), false);
        running.item(id, item.get("command"), done);
        run.places().printed(item.get("aggregated_output"));
        String command = item.get("command").excerpt();
        Matcher inner = IN_SHELL.matcher(command);
        String shown = inner.matches() ? Objects.requireNonNullElse(inner.group(1), inner.group(2)) : command;
        String output = item.get("aggregated_output").excerpt();
        if (failed(item) && output.startsWith(CodexSandbox.COMPLAINT)) {
            complaint = output;
        } else {
            sandboxWorked |= done;
        }
        step(call(id, ToolCall.Kind.EXECUTE, "Shell", shown), item, done, output);
    }

    private void edit(String id, JsonView item, boolean done) {
        editFailed |= failed(item);
        sandboxWorked |= done && !failed(item);
        item.get("changes").forEachElement(change -> {
            String path = change.get("path").textOr("", 8192);
            run.places().path(path);
            boolean deletes = change.get("kind").is("delete");
            String shown = path.replace(run.directory() + File.separator, "");
            step(
                    call(
                                    id + path,
                                    deletes ? ToolCall.Kind.DELETE : ToolCall.Kind.EDIT,
                                    deletes ? "Delete" : "Edit",
                                    shown)
                            .withPath(path),
                    item,
                    done,
                    "");
            // A patch that moves a file reports only the old path.
            if (done && !failed(item) && change.get("kind").is("update") && !new File(path).exists()) {
                step(call(id + path + "/move", ToolCall.Kind.MOVE, "Move", shown), item, true, "");
            }
        });
    }

    private void step(ToolCall call, JsonView item, boolean done, String output) {
        if (done) {
            transcript.tools().finished(call, failed(item) ? ToolCall.Result.FAILED : ToolCall.Result.OK, output);
        } else {
            transcript.tools().started(call);
        }
    }

    private void source(JsonView result) {
        String url = result.get("url").excerpt();
        if (!url.isEmpty()) {
            transcript.source(new Source(result.get("title").wordOr(url), url));
        }
    }

    private void subagents(AgentEvent.Progress progress) {
        transcript.emit(new AgentEvent.BackgroundTask(SUBAGENTS, "Subagents", progress));
    }

    private static boolean failed(JsonView item) {
        return item.get("status").is("failed");
    }

    private static ToolCall call(String id, ToolCall.Kind kind, String action, String subject) {
        return new ToolCall(id, kind, ToolCalls.title(action, subject), null, null);
    }
}
