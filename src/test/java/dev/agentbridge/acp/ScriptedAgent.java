package dev.agentbridge.acp;

import static dev.agentbridge.testing.CursorStream.*;
import static dev.agentbridge.testing.Jsons.object;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** One stand-in for Agent Local, which picks what to do by the last {@code @word} of its prompt. */
final class ScriptedAgent {
    static final String KEY = "provider-key-of-no-known-format";

    private ScriptedAgent() {}

    static StandIn agentLocal(Sandbox sandbox) {
        sandbox.set("CURSOR_LOCAL_AGENT_BASE_URL", "http://127.0.0.1:9/v1").set("CURSOR_LOCAL_AGENT_API_KEY", KEY);
        JsonNode edit = object("path", "a.txt");
        JsonNode todos =
                object("todos", List.of(object("id", "1", "content", "Rename", "status", "TODO_STATUS_IN_PROGRESS")));
        JsonNode plan = object("plan", "1. Measure\n2. Cut", "name", "Plan");
        Map<String, String> cases = Map.of(
                "@tour",
                StandIn.print(
                                event("connection", "subtype", "reconnecting", "attempt", 1),
                                event("thinking", "subtype", "delta", "text", "Hmm. "),
                                delta("<thi"),
                                delta("nk>Look first.</th"),
                                delta("ink>Editing "),
                                delta("now."),
                                delta("<think>Look first.</think>Editing now.").put("model_call_id", "m1"),
                                toolStarted("todo", "updateTodosToolCall", todos),
                                toolCompleted("todo", "updateTodosToolCall", todos, object("success", todos)),
                                toolStarted("edit", "editToolCall", edit))
                        + "echo new > a.txt\n"
                        + StandIn.print(
                                toolCompleted(
                                        "edit",
                                        "editToolCall",
                                        edit,
                                        object(
                                                "success",
                                                object(
                                                        "beforeFullFileContent",
                                                        "old\n",
                                                        "afterFullFileContent",
                                                        "new\n"))),
                                toolStarted("odd", "teleportToolCall", object()),
                                toolCompleted("odd", "teleportToolCall", object(), object("failure", object())))
                        + finishes("Done."),
                "@plan",
                StandIn.print(
                        toolStarted("p", "createPlanToolCall", plan),
                        toolCompleted("p", "createPlanToolCall", plan, object("success", object())),
                        result("")),
                "@hang",
                StandIn.print(toolStarted("read", "readToolCall", edit), delta("Half an "), delta("answer"))
                        + StandIn.waitFor(gate(sandbox))
                        + finishes("."),
                "@leak",
                StandIn.print(
                        delta("It is " + KEY.substring(0, 9)),
                        delta(KEY.substring(9) + "."),
                        message("It is " + KEY + "."),
                        result("It is " + KEY + ".")),
                "@crash",
                "echo \"Segmentation fault near $CURSOR_LOCAL_AGENT_API_KEY\" >&2; exit 139\n",
                "@recorded",
                "cat " + StandIn.quote(sandbox.root().resolve("recorded.jsonl")) + "\n",
                "@files",
                "cp -R \"$TMPDIR\" \"$CALL/temp\"\n" + finishes("Seen."),
                "@flood",
                "yes "
                        + StandIn.quote(
                                delta("word ".repeat(4000)) + "\n" + event("thinking", "subtype", "delta", "text", "y"))
                        + " | head -n 1700\n" + finishes("End."));
        StringBuilder script = new StringBuilder("case \"$1\" in --version) echo 2026.12.01; exit;; esac\n")
                .append(StandIn.print(init()))
                .append("case $(grep -o '@[a-z]*' \"$CALL/stdin\" | tail -n 1) in\n");
        cases.forEach(
                (word, body) -> script.append(word).append(")\n").append(body).append(";;\n"));
        return sandbox.standIn(
                "agent-local",
                script.append("*)\n").append(finishes("Fine.")).append("esac\n").toString());
    }

    /** The file whose creation lets {@code @hang} finish. */
    static Path gate(Sandbox sandbox) {
        return sandbox.root().resolve("gate");
    }

    /** The text in pieces of random sizes, none of which splits a character. */
    static List<String> cut(String text, int longest, Random random) {
        List<String> pieces = new ArrayList<>();
        int[] characters = text.codePoints().toArray();
        int start = 0;
        while (start < characters.length) {
            int size = Math.min(characters.length - start, 1 + random.nextInt(longest));
            pieces.add(new String(characters, start, size));
            start += size;
        }
        return pieces;
    }

    /** The content of every file in a tree. */
    static String everythingUnder(Path root) throws IOException {
        StringBuilder all = new StringBuilder();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                all.append('\n').append(file).append('\n').append(new String(Files.readAllBytes(file), UTF_8));
            }
        }
        return all.toString();
    }
}
