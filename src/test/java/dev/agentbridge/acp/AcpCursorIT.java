package dev.agentbridge.acp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.acp.Editor.Exchange;
import dev.agentbridge.rpc.RpcError;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AcpCursorIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void cursorOffersItsOwnModelsAndItsFailuresBecomeErrors() {
        StandIn cursor = sandbox.cursor("""
                case "$*" in *stream-json*) ;; *) printf 'Available models\\n\\nauto - Auto (default)\\nfast-1 - Fast\\n'; exit;; esac
                case $(cat "$CALL/stdin") in
                *logged-out*) echo "Error: Authentication required. Please run 'agent login' first." >&2; exit 1;;
                *limited*) %s;;
                *forgetful*) %s;;
                *) %s;;
                esac
                """.formatted(
                        CursorStream.hitsLimit(),
                        CursorStream.answers("Who?").replace(CursorStream.SESSION, "another-chat"),
                        CursorStream.answers("Hello.")));
        Editor editor =
                new Editor(sandbox.set("AGENT_LOCAL_MODEL", "for-another-agent"), "--agent", "cursor", "--force");
        String session = editor.newSession();

        Waits.until(
                "the models are listed",
                () -> editor.set(session, "model", "default")
                        .result()
                        .toString()
                        .contains("fast-1"));
        assertThat(editor.set(session, "mode", "code").result().findValuesAsText("id"))
                .containsExactly("mode", "model", "force");
        assertThat(editor.prompt(session, "Hi").text()).isEqualTo("Hello.");
        assertThat(cursor.call(2).arguments()).noneMatch(argument -> argument.startsWith("--model"));

        assertThat(editor.prompt(session, "forgetful").toolTitles()).contains("The agent started a new conversation");
        editor.prompt(session, "Remember?");
        assertThat(cursor.call(4).stdin()).contains("Assistant: Hello.");

        String other = editor.newSession();
        assertThat(editor.prompt(other, "logged-out").errorCode()).isEqualTo(RpcError.LOGIN_NEEDED);
        Exchange limited = editor.prompt(other, "limited");
        assertThat(limited.response().at("/error/data/status").asText()).isEqualTo("usage_limit");
        Exchange load = editor.load(other, sandbox.workspace());
        assertThat(load.of(Updates.USER))
                .extracting(chunk -> chunk.get("messageId"))
                .hasSize(2)
                .doesNotHaveDuplicates();
        assertThat(load.of("tool_call").toString()).contains("usage limit");
    }

    @Test
    void aTurnThatOutlastsItsTimeoutIsAnError() {
        ScriptedAgent.agentLocal(sandbox);
        Editor editor = new Editor(sandbox, "--force", "--timeout-seconds", "1");

        assertThat(editor.prompt(editor.newSession(), "@hang")
                        .response()
                        .at("/error/data/status")
                        .asText())
                .isEqualTo("timed_out");
    }

    @Test
    void nobodyIsAskedToAllowATurnThatRequireZdrRefuses() {
        sandbox.cursor("printf 'Available models\\n\\nkeeps - Keeps (NO ZDR)\\n\\nTip: none\\n'");
        sandbox.write(".agent-bridge.json", "{\"require_zdr\": true}");
        Editor editor = new Editor(sandbox, "--agent", "cursor", "--model", "keeps");

        Editor.Pending prompt = editor.begin(editor.newSession(), "Edit it.");
        JsonNode first = editor.peer.next(
                "a question or the response",
                frame -> frame.has("id")
                        && (frame.has("method") || frame.get("id").asInt() == prompt.id()));

        assertThat(first.at("/error/message").asText()).contains("require_zdr", "keeps is labelled (NO ZDR)");
        assertThat(sandbox.logRows())
                .extracting(row -> row.get("status").asText())
                .containsExactly("refused");
    }
}
