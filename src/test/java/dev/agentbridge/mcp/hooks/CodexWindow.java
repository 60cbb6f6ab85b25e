package dev.agentbridge.mcp.hooks;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.host.HostHooks;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.mcp.tool.UnlistedTool;
import dev.agentbridge.mcp.tool.UnlistedTool.Answer;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.testing.CodexFile;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Plays Codex's part: it writes the conversation's file, calls the hooks and shows their questions, as the real one does. */
final class CodexWindow {
    final CodexFile file;
    final List<Question> questions = new ArrayList<>();
    final StandIn cli;

    CodexFile.Mode mode = CodexFile.Mode.WORKSPACE;
    String client = "codex-mcp-client";
    Map<String, Object> meta = Map.of("threadId", CodexFile.ID);
    Function<Question, Answer> user = question -> new Answer.Dismissed();

    /** Cancelling this is the user's Esc. */
    volatile Cancellation call = new Cancellation();

    private final Sandbox sandbox;
    private final HostEventTool tool;
    private int turn;
    private int queuedAndRun;

    record Question(String text, List<String> choices) {}

    /** A prompt hook's answer. */
    record Reply(boolean stopped, String shown, String context) {
        static final Reply EMPTY = new Reply(false, "", "");
    }

    CodexWindow(Sandbox sandbox, Bridge bridge) {
        this.sandbox = sandbox;
        file = new CodexFile(sandbox);
        cli = sandbox.standIn("codex", "");
        tool = new HostEventTool(bridge);
    }

    /** From now on the user takes the first choice that holds these words. */
    void chooses(String words) {
        user = question ->
                new Answer.Chosen(IntStream.range(0, question.choices().size())
                        .filter(index -> question.choices().get(index).contains(words))
                        .findFirst()
                        .orElseThrow(() -> new AssertionError(words + " is not in " + question)));
    }

    Reply types(String prompt) {
        return submits(prompt, "user");
    }

    Reply submits(String prompt, String trigger) {
        file.begins("turn " + ++turn, trigger, mode);
        return typesDuringTheTurn(prompt);
    }

    Reply typesDuringTheTurn(String prompt) {
        String text = hook(
                "UserPromptSubmit",
                Map.of(
                        "transcript",
                        file.path().toString(),
                        "cwd",
                        sandbox.workspace().toString(),
                        "prompt",
                        prompt));
        JsonNode json = text.isEmpty() ? object() : Jsons.parse(text);
        Reply reply = new Reply(
                !json.path("continue").asBoolean(true),
                json.path("stopReason").asText(json.path("systemMessage").asText()),
                json.at("/hookSpecificOutput/additionalContext").asText());
        if (!call.isCancelled() && !reply.stopped()) {
            file.user(prompt);
        }
        if (!call.isCancelled() && !reply.context().isEmpty()) {
            file.context(reply.context());
        }
        return reply;
    }

    void answers() {
        assertThat(hook("PostModelRequest", Map.of())).isEmpty();
    }

    void fails(String error) {
        assertThat(hook("PostModelRequest", Map.of("error", error))).isEmpty();
    }

    void isRefusedUntil(Instant reset) {
        fails("You’ve hit your usage limit. Try again later.");
        file.caps("codex", 100, reset, false);
    }

    /** The number of turns that are queued and have not run yet. */
    long queued() {
        return cli.calls().stream()
                        .filter(call -> call.arguments().get(0).equals("queue"))
                        .count()
                - queuedAndRun;
    }

    Reply runsQueuedTurn() {
        assertThat(queued()).as("queued turns").isEqualTo(1);
        queuedAndRun++;
        return submits(HostHooks.CARRY_ON, "queue");
    }

    Question lastQuestion() {
        return questions.get(questions.size() - 1);
    }

    private String hook(String event, Map<String, Object> details) {
        Map<String, Object> arguments = new HashMap<>(details);
        arguments.putAll(Map.of("event", event, "session", CodexFile.ID, "turn", "turn " + turn));
        call = new Cancellation();
        UnlistedTool.User asked = (title, text, choices) -> {
            questions.add(new Question(text, choices));
            return user.apply(lastQuestion());
        };
        return tool.call(new UnlistedTool.Call(client, arguments, meta, asked, call));
    }
}
