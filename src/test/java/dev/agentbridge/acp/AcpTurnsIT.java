package dev.agentbridge.acp;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.acp.Editor.Exchange;
import dev.agentbridge.acp.Editor.Pending;
import dev.agentbridge.rpc.RpcError;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AcpTurnsIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private StandIn agent;

    @BeforeEach
    void installAgent() {
        agent = ScriptedAgent.agentLocal(sandbox);
    }

    @Test
    void aRefusalSpeaksToThePersonInTheChat() {
        sandbox.write(".cursor/hooks.json", "{\"hooks\": {\"stop\": [{\"command\": \"true\"}]}}");
        sandbox.write(".agent-bridge.json", "{\"read_only\": true}");
        Editor editor = new Editor(sandbox);

        assertThat(editor.prompt(editor.newSession(), "Look").toString())
                .contains("Ask another agent instead, or add")
                .doesNotContain("the user");
    }

    @Test
    void aCodeTurnStreamsEverythingOnceAndEndsWithHowToUndoIt() throws IOException {
        Path file = sandbox.write("a.txt", "old\n");
        sandbox.commitAll();
        Editor editor = new Editor(sandbox, "--force");
        String session = editor.newSession();

        Exchange turn = editor.prompt(session, "Change it @tour");

        assertThat(turn.stopReason()).isEqualTo("end_turn");
        assertThat(turn.text()).isEqualTo("Editing now.Done.");
        assertThat(Editor.text(turn.updates(), Updates.THOUGHT)).isEqualTo("Hmm. Look first.");
        assertThat(turn.updates().toString()).doesNotContainIgnoringCase("reconnect");
        assertThat(turn.of("plan").get(0).get("entries"))
                .containsExactly(object("content", "Rename", "priority", "medium", "status", "in_progress"));
        assertThat(turn.of("tool_call_update"))
                .anySatisfy(edit -> {
                    assertThat(edit.get("kind").asText() + " "
                                    + edit.get("status").asText())
                            .isEqualTo("edit completed");
                    assertThat(edit.at("/locations/0/path").asText()).isEqualTo(file.toString());
                    assertThat(edit.at("/content/0"))
                            .isEqualTo(object("type", "diff", "path", file, "oldText", "old\n", "newText", "new\n"));
                })
                .anySatisfy(odd -> assertThat(odd.get("kind").asText() + " "
                                + odd.get("status").asText())
                        .isEqualTo("other failed"));
        assertThat(turn.result().at("/usage/totalTokens").asInt()).isEqualTo(125);
        assertThat(editor.questionCount()).isZero();

        String job = turn.result().at("/_meta/jobId").asText();
        assertThat(turn.updates().get(turn.updates().size() - 1).toString())
                .contains("Changed a.txt", "agent-bridge undo " + job);
        assertThat(sandbox.logRows().get(0).get("tool").asText()).isEqualTo("acp");
        assertThat(sandbox.runJar("undo", job).exitCode()).isZero();
        assertThat(file).hasContent("old\n");

        editor.call("session/set_mode", session, "modeId", "plan").result();
        assertThat(editor.prompt(session, "@plan").text()).containsOnlyOnce("1. Measure\n2. Cut");
        assertThat(agent.call(2).arguments()).doesNotContain("--force").containsSequence("--mode", "ask");

        Exchange crash = editor.prompt(session, "@crash");
        assertThat(crash.errorCode()).isEqualTo(RpcError.INTERNAL);
        assertThat(crash.errorMessage()).contains("Segmentation fault").doesNotContain(ScriptedAgent.KEY);
        assertThat(crash.errorMessage()).endsWith("To carry on, send another message.");
        assertThat(editor.prompt(session, "Again").text()).isEqualTo("Fine.");
    }

    @Test
    void aResponseSplitAtArbitraryPointsGivesTheSameTextAndThoughts() throws IOException {
        String response = "<think>Is 1 < 2? é😀</think>Yes, yes, <thin ice> aside.<think>Sure </thing></think> 日本語 <";
        Editor editor = new Editor(sandbox);
        String session = editor.newSession();
        editor.set(session, "mode", "ask");
        Random random = new Random(11);

        for (int round = 0; round < 20; round++) {
            List<String> pieces = ScriptedAgent.cut(response, 1 + round, random);
            Stream<JsonNode> lines = Stream.concat(
                    pieces.stream().map(CursorStream::delta),
                    Stream.of(CursorStream.message(response), CursorStream.result(response)));
            Files.write(
                    sandbox.root().resolve("recorded.jsonl"),
                    lines.map(JsonNode::toString).toList());
            Exchange turn = editor.prompt(session, "@recorded");

            assertThat(turn.text()).as("%s", pieces).isEqualTo("Yes, yes, <thin ice> aside. 日本語 <");
            assertThat(Editor.text(turn.updates(), Updates.THOUGHT))
                    .as("%s", pieces)
                    .isEqualTo("Is 1 < 2? é😀Sure </thing>");
        }
    }

    @Test
    void aRuleThatIsAddedWhileTheQuestionIsOpenHolds() {
        Editor editor = new Editor(sandbox);
        Pending turn = editor.begin(editor.newSession(), "Go");
        JsonNode question = editor.nextQuestion();

        sandbox.write(".agent-bridge.json", "{\"read_only\": true}");
        editor.choose(question, "allow_once");

        assertThat(editor.await(turn).response().at("/error/message").asText()).contains("Writing is off");
        assertThat(agent.calls()).isEmpty();
    }

    @Test
    void onlyAnAllowLetsCursorWrite() {
        Editor editor = new Editor(sandbox);
        String session = editor.newSession();
        List<Consumer<JsonNode>> answers = List.of(
                question -> editor.choose(question, "reject_once"),
                question -> editor.choose(question, "no-such-option"),
                question -> editor.reply(question, "error", object("code", -32601, "message", "No dialogs here")),
                question -> editor.choose(question, "allow_once"),
                question -> editor.choose(question, "allow_always"));
        for (Consumer<JsonNode> answer : answers) {
            Pending turn = editor.begin(session, "Go");
            answer.accept(editor.nextQuestion());
            assertThat(editor.await(turn).text()).isEqualTo("Fine.");
        }
        editor.prompt(session, "Once more");

        assertThat(editor.questionCount()).isEqualTo(5);
        assertThat(agent.calls())
                .extracting(call -> call.arguments().contains("--mode"))
                .containsExactly(true, true, true, false, false, false);
        assertThat(agent.calls()).noneMatch(call -> call.arguments().contains("--force"));

        String other = editor.newSession();
        Pending turn = editor.begin(other, "Go");
        JsonNode question = editor.nextQuestion();
        editor.cancel(other);
        assertThat(editor.await(turn).stopReason()).isEqualTo("cancelled");
        editor.choose(question, "allow_always");
        turn = editor.begin(other, "Go");
        editor.reply(editor.nextQuestion(), "result", object("outcome", object("outcome", "cancelled")));
        assertThat(editor.await(turn).stopReason()).isEqualTo("cancelled");
        assertThat(agent.calls()).hasSize(6);
    }

    @Test
    void cancellingWorksAtEveryStageAndTheEndOfInputEndsEverything() throws Exception {
        sandbox.set("AGENT_BRIDGE_MAX_CONCURRENT", 2);
        Editor editor = new Editor(sandbox);
        List<String> sessions = Stream.generate(editor::newSession).limit(3).toList();
        sessions.forEach(session -> editor.set(session, "mode", "ask"));
        String first = sessions.get(0);
        String queued = sessions.get(2);

        Pending running = editor.begin(first, "@hang");
        editor.awaitUpdate(first, "answer");
        editor.begin(sessions.get(1), "@hang");
        editor.awaitUpdate(sessions.get(1), "answer");
        assertThat(editor.prompt(first, "Me too").errorMessage()).contains("still answering");

        Pending waiting = editor.begin(queued, "Wait");
        editor.awaitUpdate(queued, "in_progress");
        editor.cancel(queued);
        assertThat(editor.await(waiting).stopReason()).isEqualTo("cancelled");
        assertThat(agent.calls()).hasSize(2);

        editor.cancel(first);
        Pending straightAfter = editor.begin(first, "Next");
        Exchange cancelled = editor.await(running);
        assertThat(cancelled.stopReason()).isEqualTo("cancelled");
        assertThat(cancelled.of("tool_call_update"))
                .anyMatch(call -> call.get("status").asText().equals("failed"));
        assertThat(Waits.isRunning(agent.call(1).pid())).isFalse();
        assertThat(editor.await(straightAfter).text()).endsWith("Fine.");

        for (int i = 0; i < 5; i++) {
            Pending turn = editor.begin(first, "@hang");
            if (i == 0) {
                editor.peer.notification("$/cancel_request", object("requestId", turn.id()));
            } else {
                editor.cancel(first);
            }
            assertThat(editor.await(turn).stopReason()).isEqualTo("cancelled");
        }
        editor.cancel(first);
        assertThat(editor.prompt(first, "Still there?").stopReason()).isEqualTo("end_turn");

        editor.peer.closeStdin();
        assertThat(editor.peer.process().waitFor(1, TimeUnit.MINUTES)).isTrue();
        assertThat(editor.peer.process().exitValue()).isZero();
        assertThat(agent.calls()).noneMatch(call -> Waits.isRunning(call.pid()));
    }

    @Test
    void rulesApplyWithoutAPointlessQuestion() {
        Editor editor = new Editor(sandbox);
        String session = editor.newSession();

        sandbox.write(".agent-bridge.json", "{\"read_only\": true}");
        assertThat(editor.prompt(session, "Edit").toolTitles()).containsExactly("This turn is read-only");
        assertThat(agent.call(1).arguments()).contains("--mode");

        sandbox.write(".agent-bridge.json", "{\"allowed_agents\": [\"claude\"]}");
        assertThat(editor.prompt(session, "Edit").errorMessage()).contains("allowed_agents");
        assertThat(editor.questionCount()).isZero();

        Editor nested = new Editor(sandbox.set("AGENT_BRIDGE_DEPTH", 1));
        assertThat(nested.prompt(nested.newSession(), "Edit").errorMessage()).containsIgnoringCase("depth");
        assertThat(nested.questionCount()).isZero();
        assertThat(agent.calls()).hasSize(1);
    }

    @Test
    void imagesAndMcpServersReachTheAgentAndLeaveNothingBehind() throws IOException {
        Editor editor = new Editor(sandbox, "--force");
        String session = editor.newSession(
                object(
                        "name",
                        "db",
                        "command",
                        "/bin/db",
                        "args",
                        List.of("--ro"),
                        "env",
                        List.of(object("name", "DB_TOKEN", "value", "stdio-secret"))),
                object(
                        "type",
                        "sse",
                        "name",
                        "docs",
                        "url",
                        "http://127.0.0.1:9/sse",
                        "headers",
                        List.of(object("name", "Authorization", "value", "Bearer sse-secret"))));

        editor.call(
                        "session/prompt",
                        session,
                        "prompt",
                        List.of(
                                Editor.words("@files"),
                                object("type", "image", "mimeType", "image/gif", "data", "R0lGODlhcGl4ZWxz")))
                .result();

        assertThat(ScriptedAgent.everythingUnder(agent.call(1).directory().resolve("temp")))
                .contains("GIF89apixels", "stdio-secret", "Bearer sse-secret", "--ro");
        assertThat(ScriptedAgent.everythingUnder(sandbox.temp()) + ScriptedAgent.everythingUnder(sandbox.state()))
                .doesNotContain("GIF89apixels", "stdio-secret", "sse-secret");
    }

    @Test
    void aFloodLargerThanTheHeapIsStreamedAndReplayed() {
        Editor editor = new Editor(sandbox, List.of("-Xmx16m"), "--force");
        String session = editor.newSession();

        assertThat(editor.prompt(session, "@flood").text().replace("\n", "").length())
                .isEqualTo(17_000_004);
        assertThat(editor.load(session, sandbox.workspace())
                        .text()
                        .replace("\n", "")
                        .length())
                .isEqualTo(17_000_004);
    }
}
