package dev.agentbridge.acp;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.rpc.RpcError;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The official TypeScript client, acpx and the real Claude Code. */
class AcpInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theOfficialClientDrivesEveryMethodAndEveryFrameFitsTheSchema() throws IOException {
        ScriptedAgent.agentLocal(sandbox);
        sandbox.write("a.txt", "old\n");
        sandbox.commitAll();
        ObjectNode place = object("cwd", sandbox.workspace(), "mcpServers", List.of());

        JsonNode steps = drive(
                "agent-local",
                prompt("@tour", "allow_once"),
                prompt("Never mind", "cancel"),
                step("session/set_mode", object("modeId", "plan")),
                step("session/set_config_option", object("configId", "model", "value", "other")),
                prompt("@hang", "").put("cancelOn", "answer"),
                step("session/list", object("cwd", sandbox.workspace())),
                step("session/close", object()),
                step("session/resume", place),
                step(
                        "session/prompt",
                        object(
                                "prompt",
                                List.of(
                                        object("type", "image", "mimeType", "image/gif", "data", "R0lGODlh"),
                                        object(
                                                "type",
                                                "resource_link",
                                                "name",
                                                "a",
                                                "uri",
                                                sandbox.workspace()
                                                        .resolve("a.txt")
                                                        .toUri()
                                                        .toString()),
                                        object(
                                                "type",
                                                "resource",
                                                "resource",
                                                object("uri", "untitled:1", "text", "notes"))))),
                step("session/load", place),
                step("session/delete", object()),
                step("session/load", place));

        assertThat(steps.findValuesAsText("stopReason"))
                .containsExactly("end_turn", "cancelled", "cancelled", "end_turn");
        assertThat(steps.findValues("error"))
                .singleElement()
                .isEqualTo(steps.at("/13/error"))
                .matches(error -> error.get("code").asInt() == RpcError.NOT_FOUND);
        assertThat(steps.at("/7/result").findValuesAsText("title")).containsExactly("@tour");
        assertThat(steps.at("/9/updates")).isEmpty();
        assertThat(Editor.text(updates(steps.get(11)), Updates.MESSAGE))
                .isEqualTo("Editing now.Done.Half an answerFine.");
        assertThat(steps.findValuesAsText("sessionUpdate"))
                .contains(
                        Updates.USER,
                        Updates.THOUGHT,
                        "tool_call",
                        "tool_call_update",
                        "plan",
                        "session_info_update",
                        "current_mode_update",
                        "config_option_update");
    }

    @Test
    void theRealClaudeCodeEditsAFileOnlyWhenAllowed() throws IOException {
        Path file = sandbox.write("a.txt", "old\n");
        sandbox.commitAll();
        JsonNode edit = MockApi.uses("Edit", "file_path", file, "old_string", "old", "new_string", "new");
        JsonNode read = MockApi.uses("Read", "file_path", file);
        String command = "touch made.txt && echo " + "long ".repeat(60) + "\necho the-end";
        MockApi api = MockApi.start(
                sandbox,
                read,
                edit,
                MockApi.says("Refused."),
                read,
                edit,
                MockApi.says("Edited."),
                MockApi.uses("Bash", "command", command),
                MockApi.says("Later."));

        JsonNode steps = drive(
                "claude",
                prompt("First try", "reject_once"),
                object("read", file),
                prompt("Second try", "allow_once"),
                object("read", file),
                prompt("Run it", "cancel"),
                prompt("Still there?", ""));

        assertThat(steps.findValues("error")).isEmpty();
        assertThat(steps.at("/3/result").asText()).isEqualTo("old\n");
        assertThat(steps.at("/5/result").asText()).isEqualTo("new\n");
        assertThat(steps.at("/2/permissions"))
                .singleElement()
                .satisfies(question -> assertThat(
                                question.at("/toolCall/content/0/newText").asText())
                        .contains("new"));
        assertThat(Editor.text(updates(steps.get(4)), Updates.MESSAGE)).isEqualTo("Edited.");
        assertThat(steps.at("/4/updates").toString()).contains("usage_update", "agent-bridge undo");
        assertThat(steps.at("/6/permissions/0").toString()).contains("the-end");
        assertThat(steps.findValuesAsText("stopReason"))
                .containsExactly("end_turn", "end_turn", "cancelled", "end_turn");
        assertThat(sandbox.workspace().resolve("made.txt")).doesNotExist();
        assertThat(api.requests().get(api.requests().size() - 1).toString())
                .contains("First try")
                .doesNotContain("earlier_conversation");
    }

    @Test
    void aConversationThatClaudeCodeLostIsRestartedFromTheTranscript() throws IOException {
        MockApi api = MockApi.start(sandbox, MockApi.says("Noted."), MockApi.says("Swordfish."));
        Editor editor = new Editor(sandbox, "--agent", "claude");
        String session = editor.newSession();
        editor.prompt(session, "The password is swordfish").result();
        PrivateFiles.deleteTree(sandbox.home().resolve(".claude/projects"));

        Editor.Exchange turn = editor.prompt(session, "What was it?");

        assertThat(turn.stopReason() + " " + turn.text()).isEqualTo("end_turn Swordfish.");
        assertThat(turn.toolTitles()).anyMatch(title -> title.contains("can't be resumed"));
        assertThat(api.requests().get(1).toString()).contains("User: The password is swordfish");
    }

    @Test
    void acpxCompletesAPrompt() {
        ScriptedAgent.agentLocal(sandbox);
        Path file = sandbox.write("a.txt", "old\n");
        String agent = sandbox.jarCommand(List.of(), "acp").stream()
                .map(StandIn::quote)
                .collect(Collectors.joining(" "));
        String acpx = RealPrograms.NPM.resolve("node_modules/.bin/acpx").toString();

        Finished run = sandbox.run(
                sandbox.command(List.of(
                        RealPrograms.node().toString(), acpx, "--agent", agent, "--approve-all", "exec", "@tour")),
                "");

        assertThat(run.exitCode()).as(run.stdout() + run.stderr()).isZero();
        assertThat(run.stdout()).contains("Editing now.", "Done.", "end_turn");
        assertThat(file).hasContent("new\n");
    }

    /** Runs the steps after {@code initialize} and {@code session/new}, which are the first two in the report. */
    private JsonNode drive(String agent, JsonNode... steps) throws IOException {
        List<JsonNode> all = new ArrayList<>(List.of(
                step("initialize", object("protocolVersion", 1)),
                step("session/new", object("cwd", sandbox.workspace(), "mcpServers", List.of()))));
        all.addAll(List.of(steps));
        List<String> command = new ArrayList<>(RealPrograms.script(
                sandbox,
                "acp/client.mjs",
                sandbox.write(sandbox.root().resolve("steps.json"), all.toString())
                        .toString()));
        command.addAll(sandbox.jarCommand(List.of(), "acp", "--agent", agent));

        Finished run = sandbox.run(sandbox.command(command), "");

        assertThat(run.exitCode()).as(run.stderr()).isZero();
        JsonNode report = Jsons.parse(run.stdout());
        assertThat(report.get("violations")).isEmpty();
        assertThat(report.get("frames").asInt()).isGreaterThan(steps.length);
        assertThat(report.get("exitCode").asInt(-1)).isZero();
        return report.get("steps");
    }

    private static List<JsonNode> updates(JsonNode step) {
        return step.get("updates").valueStream().toList();
    }

    private static ObjectNode prompt(String text, String permission) {
        return step("session/prompt", object("prompt", List.of(Editor.words(text))))
                .put("permission", permission);
    }

    private static ObjectNode step(String method, JsonNode params) {
        return object("method", method, "params", params);
    }
}
