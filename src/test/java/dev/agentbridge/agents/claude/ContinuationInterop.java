package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.PlanUser.limit;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.PlanUser;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Claude Code continues by itself at its reset, and the plugin must not take that from the user. */
class ContinuationInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void claudeGoesOnAfterAnUnansweredQuestionOrAFailedHandOff() throws IOException {
        StandIn cursor = sandbox.cursor(
                "[ $N = 1 ] && { echo 'Cursor broke down.' >&2; exit 1; }\n" + CursorStream.answers("Cursor is done."));
        sandbox.commitAll();
        PlanUser user = new PlanUser(sandbox.withoutClassArchive());
        user.installFor(List.of("claude", "cursor"), "ask");
        ObjectNode soonOver = limit();
        soonOver.withObjectProperty("headers").put("anthropic-ratelimit-unified-5h-reset", secondsFromNow(6));
        user.script(resetIsOver(soonOver), resetIsOver(limitOfOneModel()), resetIsOver(limit()), limit());
        ClaudeWindow window = ClaudeWindow.open(sandbox);

        for (String prompt : List.of("Nobody is here.", "Still nobody.")) {
            window.type(prompt);
            window.awaitAfter(prompt, "Nobody answered in time", "Continuing shortly");
        }
        assertThat(cursor.calls()).isEmpty();

        window.type("Fix the bug.");
        window.choose("Carry on in Cursor, with edits");
        window.await("Cursor broke down.");

        // Claude Code's own turn hits the limit again, and the user has agreed already.
        window.await("Cursor is done.");
        window.await("status: ok");
        assertThat(user.requests().get(3)).contains("usage limit has reset", "Cursor broke down.");
    }

    private static ObjectNode limitOfOneModel() {
        return PlanUser.withHeaders(PlanUser.error(429), "rejected", "seven_day_sonnet", 0.5);
    }

    /** Claude Code continues half a minute after a reset that is over, and up to a minute later after any other. */
    private static ObjectNode resetIsOver(ObjectNode refusal) {
        refusal.put("repeat", false)
                .withObjectProperty("headers")
                .put("anthropic-ratelimit-unified-reset", secondsFromNow(-600));
        return refusal;
    }

    private static String secondsFromNow(int seconds) {
        return String.valueOf(Instant.now().getEpochSecond() + seconds);
    }
}
