package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.stream.ProgressWords;
import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.agents.stream.ToolCalls;
import dev.agentbridge.agents.stream.Transcript;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.model.ToolCall.Kind;
import dev.agentbridge.model.ToolCall.Result;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads Cursor's tool calls, and stops a read-only run at the first call that would change something. */
final class CursorTools {
    /** The arguments that say what a call is about, the most informative first. */
    private static final String[] SUBJECTS = {
        "command",
        "pattern",
        "globPattern",
        "query",
        "searchTerm",
        "url",
        "path",
        "downloadPath",
        "targetModeId",
        "name",
        "description"
    };

    private static final int MOST_QUESTIONS = 20;
    private static final int QUESTION_CHARS = 3000;
    private static final String SUFFIX = "ToolCall";
    private static final Pattern TOOL_KEY = Pattern.compile("\"(\\w+)" + SUFFIX + "\":");
    private static final Set<Kind> CHANGES = Set.of(Kind.EDIT, Kind.DELETE, Kind.MOVE, Kind.SWITCH_MODE);
    private static final List<String> DENIALS = List.of("rejected", "permissionDenied", "writePermissionDenied");

    private final AgentRun run;
    private final Transcript transcript;
    private final BackgroundCommands background;
    private final Set<String> questions = new HashSet<>();
    private Map<String, AgentEvent.Todo> todos = Map.of();
    private @Nullable String planToolCall;

    CursorTools(AgentRun run, BackgroundCommands background) {
        this.background = background;
        this.run = run;
        this.transcript = run.transcript();
    }

    void call(JsonView event) {
        JsonView wrapper = event.get("tool_call");
        // The key that names the tool may come anywhere among other keys.
        String key = "function";
        for (String name : wrapper.names()) {
            key = name.endsWith(SUFFIX) ? name : key;
        }
        JsonView body = wrapper.get(key);
        String tool = key.endsWith(SUFFIX)
                ? key.substring(0, key.length() - SUFFIX.length())
                : body.get("name").wordOr("tool");
        String id = event.get("call_id").word();
        JsonView args = body.get("args");
        JsonView outcome = body.get("result");
        ToolCall call = describe(id, tool, args, outcome.get("success"));
        run.places().toolCall(args, args.exists() && call.kind() == Kind.SEARCH);
        run.shellLines().add(args.get("command"));
        run.places().printed(outcome.get("success").get("stdout"));
        if (!event.get("subtype").is("completed")) {
            transcript.tools().started(call);
        } else {
            ToolCall known =
                    args.exists() ? call : transcript.tools().running(id).orElse(call);
            transcript.tools().finished(known, result(outcome), output(outcome));
            background.callCompleted(known, args, outcome);
        }
        guard(call.kind(), call.title());
        if (tool.equals("createPlan")) {
            plan(id, args);
        }
        if (tool.equals("askQuestion")) {
            args.get("questions").forEachElement(this::question);
        }
        updateTodos(args);
    }

    /**
     * Reads a query that the CLI answers by itself. It agrees to leave a read-only mode before the tool call is
     * printed, so the query must already stop the run.
     */
    void query(JsonView event) {
        if (event.get("query_type").is("switchModeRequestQuery")) {
            guard(Kind.SWITCH_MODE, "Switch mode");
        }
        JsonView plan = event.get("query").get("createPlanRequestQuery").get("args");
        if (planToolCall == null) {
            plan(plan.get("toolCallId").word(), plan);
        }
    }

    /**
     * Checks the start of a line that was too long to read. An edit's event holds the whole file, so such a line may
     * well be an edit.
     */
    void skipped(String head) {
        Matcher key = TOOL_KEY.matcher(head);
        if (head.startsWith("{\"type\":\"tool_call\"") && key.find()) {
            guard(kind(key.group(1), head.contains("\"downloadPath\":")), key.group(1));
        }
    }

    boolean usedPlanTool() {
        return planToolCall != null;
    }

    private void guard(Kind kind, String title) {
        if (run.brief().access() == Access.READ && CHANGES.contains(kind)) {
            String tried = kind == Kind.SWITCH_MODE ? "switch mode" : "change a file (" + title + ")";
            run.abort("Cursor tried to " + tried + " in plan mode, which is read-only, and was stopped."
                    + " The stop may have come too late for that step, so check the workspace."
                    + " " + Advice.WRITE_FOR_EDITS);
        }
    }

    private void plan(String id, JsonView args) {
        boolean known = planToolCall != null && (planToolCall.isEmpty() || planToolCall.equals(id));
        if (!known && !args.get("plan").word().isBlank()) {
            planToolCall = id;
            transcript.answer().pin(args.get("plan"));
        }
    }

    /**
     * Adds a note about a question from the model. The CLI tells the model that the user skipped the question, and the
     * model may take that as consent.
     */
    private void question(JsonView question) {
        List<String> choices = new ArrayList<>();
        question.get("options")
                .forEachElement(option -> choices.add(option.get("label").word()));
        String asked = question.firstText("prompt", "question").excerpt()
                + (choices.isEmpty() ? "" : " (" + String.join(" / ", choices) + ")");
        if (questions.size() < MOST_QUESTIONS && questions.add(asked)) {
            transcript.note("Cursor asked a question and went on without an answer, so check what it assumed: "
                    + Excerpts.oneLine(TerminalText.plain(asked), QUESTION_CHARS));
        }
    }

    private void updateTodos(JsonView args) {
        if (args.get("todos").exists()) {
            Map<String, AgentEvent.Todo> updated =
                    ProgressWords.todos(args.get("todos"), args.get("merge").isTrue() ? todos : Map.of());
            if (!updated.equals(todos)) {
                todos = updated;
                transcript.emit(new AgentEvent.Todos(List.copyOf(updated.values())));
            }
        }
    }

    private static ToolCall describe(String id, String tool, JsonView args, JsonView success) {
        Kind kind = kind(tool, !args.get("downloadPath").word().isEmpty());
        String subject = args.firstText(SUBJECTS).text(JsonView.EXCERPT_BYTES);
        return new ToolCall(
                id,
                kind,
                ToolCalls.title(action(tool), subject),
                args.firstText("path", "downloadPath").text(JsonView.EXCERPT_BYTES),
                kind == Kind.EDIT ? edit(args, success) : null);
    }

    private static Kind kind(String tool, boolean downloads) {
        return switch (tool) {
            case "read", "ls", "readLints" -> Kind.READ;
            case "readMcpResource" -> downloads ? Kind.EDIT : Kind.READ;
            case "generateImage", "writeCanvas" -> Kind.EDIT;
            case "edit", "write", "applyPatch", "applyAgentDiff", "editNotebook", "strReplace" -> Kind.EDIT;
            case "delete" -> Kind.DELETE;
            case "move", "rename" -> Kind.MOVE;
            case "grep", "glob", "semSearch" -> Kind.SEARCH;
            case "shell" -> Kind.EXECUTE;
            case "createPlan", "updateTodos", "readTodos" -> Kind.THINK;
            case "webFetch", "webSearch" -> Kind.FETCH;
            case "switchMode" -> Kind.SWITCH_MODE;
            default -> Kind.OTHER;
        };
    }

    private static String action(String tool) {
        return switch (tool) {
            case "ls" -> "List";
            case "semSearch" -> "Search";
            case "mcp" -> "MCP";
            case "" -> "Tool";
            default -> Character.toUpperCase(tool.charAt(0)) + tool.substring(1);
        };
    }

    /** While an edit runs, {@code streamContent} is only a fragment, so the diff waits for the result. */
    private static ToolCall.@Nullable Edit edit(JsonView args, JsonView success) {
        if (success.get("afterFullFileContent").isText()) {
            return ToolCalls.edit(success.get("beforeFullFileContent"), success.get("afterFullFileContent"));
        }
        JsonView replacement = args.get("strReplace");
        return replacement.exists()
                ? ToolCalls.edit(replacement.get("oldText"), replacement.get("newText"))
                : ToolCalls.edit(JsonView.MISSING, args.get("fileText"));
    }

    private static Result result(JsonView outcome) {
        for (String denial : DENIALS) {
            if (outcome.get(denial).exists()) {
                return Result.DENIED;
            }
        }
        JsonView success = outcome.get("success");
        boolean worked = success.exists()
                ? !success.get("isError").isTrue()
                : outcome.names().isEmpty();
        return worked ? Result.OK : Result.FAILED;
    }

    private static String output(JsonView outcome) {
        for (String name : outcome.names()) {
            for (String field : List.of("error", "errorMessage", "reason", "stdout", "stderr", "message")) {
                String text = outcome.get(name).get(field).excerpt();
                if (!text.isEmpty()) {
                    return text;
                }
            }
        }
        return "";
    }
}
