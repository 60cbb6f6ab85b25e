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
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AcpSessionsIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private StandIn agent;

    @BeforeEach
    void installAgent() {
        agent = ScriptedAgent.agentLocal(sandbox);
    }

    @Test
    void afterAKillLoadReplaysEverythingAndNoKeyIsLeft() throws IOException {
        String pasted = "ghp_" + "a1".repeat(18);
        Editor editor = new Editor(sandbox, "--force", "--log-level", "debug");
        String leaky = editor.newSession();
        assertThat(editor.prompt(leaky, "Is " + pasted + " or " + ScriptedAgent.KEY + " my key? @leak")
                        .text())
                .isEqualTo("It is [REDACTED].");
        String session = editor.newSession(
                object("name", "db", "command", "db", "env", List.of(object("name", "TOKEN", "value", "mcp-secret"))));
        editor.set(session, "model", "my/own-model");
        editor.begin(session, "First question @hang");
        editor.awaitUpdate(session, "answer");
        assertThat(ScriptedAgent.everythingUnder(sandbox.temp())).contains("mcp-secret");
        editor.kill();
        Waits.untilGone(agent.call(2).pid());

        Editor restarted = new Editor(sandbox, "--force");
        assertThat(restarted.call("session/list", "").result().findValuesAsText("title"))
                .containsExactly("First question @hang", "Is [REDACTED] or [REDACTED] my key? @leak");
        assertThat(restarted.load(leaky, sandbox.workspace()).text()).isEqualTo("It is [REDACTED].");
        Exchange load = restarted.load(session, sandbox.workspace());
        assertThat(Editor.text(load.updates(), Updates.USER)).isEqualTo("First question @hang");
        assertThat(load.of(Updates.MESSAGE)).containsExactly(Updates.text(Updates.MESSAGE, "Half an answer"));
        assertThat(load.of("tool_call_update"))
                .as("the call that the kill cut off")
                .singleElement()
                .matches(call -> call.get("status").asText().equals("failed"));

        restarted.prompt(session, "Go on").result();
        assertThat(String.join(" ", agent.call(3).arguments())).contains(CursorStream.SESSION, "my/own-model");
        assertThat(agent.call(3).stdin()).doesNotContain("First question");
        Waits.until(
                "the killed turn's files are swept",
                () -> !ScriptedAgent.everythingUnder(sandbox.temp()).contains("mcp-secret"));
        assertThat(ScriptedAgent.everythingUnder(sandbox.state())
                        + ScriptedAgent.everythingUnder(sandbox.temp())
                        + editor.peer.stderr())
                .doesNotContain(ScriptedAgent.KEY, pasted, "mcp-secret");
        try (Stream<Path> files = Files.walk(sandbox.state().resolve("acp"))) {
            assertThat(files)
                    .allSatisfy(file -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                            .endsWith("------"));
        }
    }

    @Test
    void aSessionMovedToAnotherDirectoryKeepsItsHistory() throws IOException {
        Editor editor = new Editor(sandbox, "--force");
        String session = editor.newSession();
        editor.prompt(session, "The password is swordfish");
        Path elsewhere = Files.createDirectory(sandbox.root().resolve("elsewhere"));

        assertThat(editor.call("session/resume", session, "cwd", elsewhere).updates())
                .isEmpty();
        Exchange turn = editor.prompt(session, "What was it?");

        assertThat(turn.toolTitles()).anyMatch(title -> title.contains("can't be resumed"));
        assertThat(agent.call(2).workingDirectory()).isEqualTo(elsewhere);
        assertThat(agent.call(2).arguments()).noneMatch(argument -> argument.startsWith("--resume"));
        assertThat(agent.call(2).stdin())
                .containsSubsequence("User: The password is swordfish", "Assistant: Fine.", "What was it?")
                .containsOnlyOnce("What was it?");
        editor.prompt(session, "Thanks");
        assertThat(agent.call(3).arguments()).anyMatch(argument -> argument.startsWith("--resume"));
        assertThat(agent.call(3).stdin()).doesNotContain("swordfish");
    }

    @Test
    void aHomeThatCannotBeWrittenCostsAQuestionOnlyAWarning() throws IOException {
        Files.writeString(sandbox.state(), "a file in the way, which stops even root");
        Editor editor = new Editor(sandbox, "--force");
        String session = editor.newSession();
        editor.call("session/set_mode", session, "modeId", "ask").result();

        Exchange turn = editor.prompt(session, "Hello");

        assertThat(turn.text()).isEqualTo("Fine.");
        assertThat(turn.toolTitles()).contains("This turn was not saved");
        Exchange next = editor.prompt(session, "Again");
        assertThat(next.text()).isEqualTo("Fine.");
        boolean resumed = agent.call(2).arguments().stream().anyMatch(argument -> argument.startsWith("--resume"));
        assertThat(next.toolTitles().toString().contains("can't be resumed"))
                .as("says so if it forgot")
                .isNotEqualTo(resumed);
        assertThat(editor.call("session/list", "").result().findValuesAsText("title"))
                .containsExactly("Hello");
        assertThat(editor.peer.stderr()).contains("can't be saved");
    }

    @Test
    void closeKeepsTheHistoryAndDeleteRemovesItEvenInMidTurn() throws IOException {
        Editor editor = new Editor(sandbox, "--force");
        String session = editor.newSession();
        Pending turn = editor.begin(session, "@hang");
        editor.awaitUpdate(session, "answer");

        Pending close = editor.send("session/close", session);
        Exchange load = editor.load(session, sandbox.workspace());
        editor.await(close).result();
        assertThat(editor.await(turn).stopReason()).isEqualTo("cancelled");
        assertThat(load.text()).isEqualTo("Half an answer");

        turn = editor.begin(session, "@hang");
        agent.call(2);
        editor.call("session/delete", session).result();
        assertThat(editor.await(turn).stopReason()).isEqualTo("cancelled");
        assertThat(sandbox.state().resolve("acp/agent-local")).isEmptyDirectory();
        assertThat(editor.load(session, sandbox.workspace()).errorCode()).isEqualTo(RpcError.NOT_FOUND);

        Path precious = sandbox.write("precious/file", "keep");
        for (String id : List.of(precious.getParent().toString(), "../../../../workspace/precious", "..", "", "a\0b")) {
            editor.call("session/delete", id).result();
            assertThat(editor.load(id, sandbox.workspace()).errorCode()).isEqualTo(RpcError.NOT_FOUND);
        }
        assertThat(precious).exists();
    }

    @Test
    void badRequestsAreAnsweredAndTheServerCarriesOn() {
        Editor editor = new Editor(sandbox, "--force");
        String session = editor.newSession();

        assertThat(editor.call("session/fork", session).errorCode()).isEqualTo(RpcError.UNKNOWN_METHOD);
        assertThat(editor.prompt("unknown", "Hi").errorCode()).isEqualTo(RpcError.NOT_FOUND);
        assertThat(List.of(
                        editor.call("session/new", "", "cwd", "relative"),
                        editor.call("session/new", "", "cwd", sandbox.root().resolve("missing")),
                        editor.call(
                                "session/new",
                                "",
                                "cwd",
                                sandbox.workspace(),
                                "mcpServers",
                                List.of(object("name", "x", "type", "pigeon"))),
                        editor.call("session/list", "", "cursor", "nonsense"),
                        editor.call("session/set_mode", session, "modeId", "yolo"),
                        editor.set(session, "model", "--force"),
                        editor.set(session, "force", "maybe"),
                        editor.set(session, "colour", "red"),
                        editor.call("session/prompt", session, "prompt", "not a list"),
                        editor.prompt(session, " ")))
                .extracting(Exchange::errorCode)
                .containsOnly(RpcError.INVALID_PARAMS);
        assertThat(editor.prompt(session, "Hi").text()).isEqualTo("Fine.");
    }

    @Test
    void aClientMayPickTheModelTheOlderWay() {
        Editor editor = new Editor(sandbox, "--force");
        String session = editor.newSession();

        Exchange set = editor.call("session/set_model", session, "modelId", "older/way");
        editor.prompt(session, "Go").result();

        assertThat(set.result()).isEmpty();
        assertThat(set.of("config_option_update").toString()).contains("older/way");
        assertThat(String.join(" ", agent.call(1).arguments())).contains("older/way");
        JsonNode models = editor.load(session, sandbox.workspace()).result().path("models");
        assertThat(models.path("currentModelId").asText()).isEqualTo("older/way");
        assertThat(models.findValuesAsText("modelId")).contains("older/way");
    }

    @Test
    void aLoadInMidTurnIsAnsweredAndTheTurnCanStillBeCancelled() {
        Editor editor = new Editor(sandbox, "--force");
        String session = editor.newSession();
        Editor.Pending turn = editor.begin(session, "A long one @hang");
        editor.awaitUpdate(session, "answer");

        Exchange load = editor.load(session, sandbox.workspace());

        assertThat(Editor.text(load.updates(), Updates.USER)).isEqualTo("A long one @hang");
        assertThat(load.text()).isEqualTo("Half an answer");
        assertThat(load.of("tool_call_update"))
                .as("no end for the call that still runs")
                .isEmpty();
        editor.call("session/resume", session, "cwd", sandbox.workspace()).result();
        editor.cancel(session);
        assertThat(editor.await(turn).stopReason()).isEqualTo("cancelled");
        assertThat(editor.prompt(session, "Again").text()).isEqualTo("Fine.");
    }
}
