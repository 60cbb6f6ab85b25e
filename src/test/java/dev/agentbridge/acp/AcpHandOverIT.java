package dev.agentbridge.acp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.acp.Editor.Exchange;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Turns that meet a usage limit while a fallback is set. */
class AcpHandOverIT {
    private static final String SECOND_CHAT = "second-chat";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theSessionKeepsTheConversationThatHasItsHistory() throws IOException {
        StandIn cursor = sandbox.cursor("""
                case "$*" in
                *spent*) %s;;
                *tiring*) %s;;
                *) %s;;
                esac
                """.formatted(
                        CursorStream.hitsLimit(),
                        StandIn.print(CursorStream.init()) + CursorStream.hitsLimit(),
                        CursorStream.answers("From Cursor.").replace(CursorStream.SESSION, SECOND_CHAT)));
        sandbox.claude(ClaudeStream.answers("From Claude."));
        Editor editor = new Editor(sandbox, "--agent", "cursor", "--force", "--models", "fresh", "--model", "tiring");
        String session = editor.newSession();

        fallBackTo("cursor:fresh");
        assertThat(editor.prompt(session, "One").text()).isEqualTo("From Cursor.");

        fallBackTo("claude");
        editor.set(session, "model", "spent");
        Exchange handedOver = editor.prompt(session, "Two");
        assertThat(handedOver.text()).isEqualTo("From Claude.");
        assertThat(handedOver.toolTitles()).singleElement().asString().contains("over to claude");

        editor.set(session, "model", "fresh");
        assertThat(editor.prompt(session, "Three").toolTitles()).isEmpty();
        assertThat(cursor.call(4).arguments()).contains(SECOND_CHAT);
        assertThat(cursor.call(4).stdin()).containsSubsequence("User: Two", "Assistant: From Claude.", "Three");
    }

    @Test
    void editsThatClaudeWouldAskAboutNeverGoToAnAgentThatCannotAsk() throws IOException {
        StandIn cursor = sandbox.cursor(CursorStream.answers("From Cursor."));
        // Not a StandIn, which waits for the end of stdin: a Claude that forwards permissions keeps it open.
        Path claude = sandbox.write(
                sandbox.bin().resolve("claude"),
                "#!/bin/sh\n"
                        + StandIn.print(
                                ClaudeStream.init(),
                                ClaudeStream.result("You've hit your usage limit")
                                        .put("is_error", true))
                        + "exit 1\n");
        assertThat(claude.toFile().setExecutable(true)).isTrue();
        fallBackTo("cursor");
        Editor editor = new Editor(sandbox, "--agent", "claude", "--models", "sonnet");
        String session = editor.newSession();

        assertThat(editor.prompt(session, "Edit")
                        .response()
                        .at("/error/data/status")
                        .asText())
                .isEqualTo("usage_limit");
        assertThat(cursor.calls()).isEmpty();

        editor.set(session, "mode", "ask");
        assertThat(editor.prompt(session, "Read").text()).isEqualTo("From Cursor.");
    }

    @Test
    void commandsThatComeWithEditsAreNamedInTheQuestionAndNeverSlipInByAFallback() throws IOException {
        sandbox.cursor(CursorStream.hitsLimit());
        StandIn codex = sandbox.standIn("codex", "exit 1");
        fallBackTo("codex");

        assertThat(allowedTurn("cursor").updates().toString()).contains("passed over: it would also run commands");
        assertThat(codex.calls()).isEmpty();

        assertThat(allowedTurn("codex").toolTitles())
                .contains("Edit files and run sandboxed commands in " + sandbox.workspace());
        assertThat(codex.call(1).arguments()).contains("workspace-write");
    }

    private Exchange allowedTurn(String agent) {
        Editor editor = new Editor(sandbox, "--agent", agent, "--models", "any");
        Editor.Pending turn = editor.begin(editor.newSession(), "Edit");
        editor.choose(editor.nextQuestion(), "allow_once");
        return editor.await(turn);
    }

    private void fallBackTo(String target) throws IOException {
        Files.createDirectories(sandbox.state());
        Files.writeString(sandbox.state().resolve("config.json"), "{\"fallback\": [\"" + target + "\"]}");
    }
}
