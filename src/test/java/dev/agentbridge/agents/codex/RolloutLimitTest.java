package dev.agentbridge.agents.codex;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.StandIn.print;
import static dev.agentbridge.testing.StandIn.quote;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.Trial;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.Sandbox;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The code in a session's file tells a limit that Codex has put in new words. */
class RolloutLimitTest {
    private static final String SESSION = "01a2adb6-4560-7da0-9f23-d42b395c9127";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theCodeCountsOnlyForTheRunThatWroteIt() {
        Path file =
                sandbox.write(sandbox.home().resolve(".codex/sessions/2030/01/01/rollout-0-" + SESSION + ".jsonl"), "");
        JsonNode end = object("type", "task_complete", "error", object("codex_error_info", "usage_limit_exceeded"));
        String fails = print(
                object("type", "thread.started", "thread_id", SESSION),
                object("type", "turn.failed", "error", object("message", "That is all for today.")));
        Trial trial = new Trial(sandbox, Codex.VENDOR);

        sandbox.standIn(
                "codex",
                "echo " + quote(object("type", "event_msg", "payload", end)) + " >> " + quote(file) + "\n" + fails);
        assertThat(trial.run().status()).isEqualTo(Status.USAGE_LIMIT);

        sandbox.standIn("codex", fails);
        assertThat(trial.run(brief -> brief.sessionId(SESSION)).status()).isEqualTo(Status.FAILED);
    }
}
