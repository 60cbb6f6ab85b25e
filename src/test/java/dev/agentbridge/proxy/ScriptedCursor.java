package dev.agentbridge.proxy;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.StandIn.print;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A stand-in for Cursor that acts on a {@code do:} word in the prompt, so that one proxy can serve many cases. */
final class ScriptedCursor {
    static final String ANSWER = "All done.";
    static final String PLAN = "1. Read it.\n2. Mend it.";
    static final String KEY = "sk-ant-api03-" + "a1B2".repeat(10);

    private final StandIn standIn;
    private final Path gate;

    ScriptedCursor(Sandbox sandbox) {
        gate = sandbox.root().resolve("gate");
        JsonNode file = object("path", "edited.txt");
        JsonNode plan = object("plan", PLAN);
        JsonNode success = object("success", object());
        String edit = print(CursorStream.toolStarted("1", "editToolCall", file))
                + "grep 'do:' \"$CALL/stdin\" | tail -n 1 >> edited.txt\n"
                + print(CursorStream.toolCompleted("1", "editToolCall", file, success));
        String done = CursorStream.finishes(ANSWER);
        Map<String, String> acts = new LinkedHashMap<>();
        acts.put("limit", CursorStream.hitsLimit());
        acts.put("login", "echo \"Error: Authentication required. Please run 'agent login' first.\" >&2; exit 1\n");
        acts.put("nothing", "exit 0\n");
        acts.put("crash", edit + "echo 'Error: the backend fell over' >&2; exit 1\n");
        acts.put("edit", edit + done);
        acts.put("silent", StandIn.waitFor(gate) + done);
        acts.put(
                "stubborn",
                "if [ $N = 1 ]; then trap '' TERM; : > \"$CALL/trapped\"\n" + StandIn.waitFor(gate) + "fi\n" + done);
        acts.put("wait", edit + StandIn.waitFor(gate) + done);
        acts.put("flood", "yes " + StandIn.quote(CursorStream.delta("word ".repeat(2000))) + "\n");
        acts.put(
                "costly",
                print(
                        CursorStream.delta(ANSWER),
                        CursorStream.message(ANSWER),
                        CursorStream.result(ANSWER)
                                .set(
                                        "usage",
                                        object(
                                                "inputTokens",
                                                400_000,
                                                "outputTokens",
                                                300_000,
                                                "cacheReadTokens",
                                                1_500_000))));
        acts.put("upgrade", CursorStream.finishes("Upgrade your plan to continue"));
        acts.put(
                "plan",
                print(
                        CursorStream.delta("Planning."),
                        CursorStream.toolStarted("1", "createPlanToolCall", plan),
                        CursorStream.toolCompleted("1", "createPlanToolCall", plan, success),
                        CursorStream.result("Planning.")));
        acts.put(
                "key",
                print(
                        CursorStream.delta("Use " + KEY.substring(0, 9)),
                        CursorStream.delta(KEY.substring(9) + " there."),
                        CursorStream.message("Use " + KEY + " there."),
                        CursorStream.result("Use " + KEY + " there.")));
        StringBuilder script = new StringBuilder("case \" $* \" in *' models '*|*' --list-models '*)\n")
                .append(print(
                        "Available models",
                        "auto - Auto (current, default)",
                        "composer-2 - Composer 2",
                        "kept-1 - Kept (NO ZDR)",
                        "claude-opus-5-thinking-high - Claude Opus 5 Thinking",
                        "Tip: use --model <id> to switch."))
                .append("exit 0\nesac\n")
                .append(print(CursorStream.init()))
                .append("case $(grep -o 'do:[a-z]*' \"$CALL/stdin\" | tail -n 1) in\n");
        acts.forEach((word, act) -> script.append("do:" + word + ")\n" + act + ";;\n"));
        standIn = sandbox.cursor(script + "*)\n" + done + "esac\n");
    }

    /** The file whose creation lets {@code do:wait} and {@code do:silent} finish. */
    Path gate() {
        return gate;
    }

    void release() throws IOException {
        Files.createFile(gate);
    }

    List<StandIn.Call> calls() {
        return standIn.calls();
    }

    /** The runs whose prompt holds these words. */
    List<StandIn.Call> runs(String words) {
        return calls().stream().filter(call -> call.stdin().contains(words)).toList();
    }

    List<StandIn.Call> writers(String words) {
        return runs(words).stream()
                .filter(call -> !call.arguments().contains("ask"))
                .toList();
    }

    StandIn.Call run(String words) {
        Waits.until("a run for " + words, () -> !runs(words).isEmpty());
        assertThat(runs(words)).hasSize(1);
        return runs(words).get(0);
    }
}
