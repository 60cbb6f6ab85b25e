package dev.agentbridge.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RoundsInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theRealClaudeCodeMendsAFailedCheckInItsSecondRound() throws IOException {
        MockApi api = MockApi.start(
                sandbox,
                MockApi.uses("Bash", "command", "echo wrong > a"),
                MockApi.says("First try."),
                MockApi.uses("Bash", "command", "echo right > a"),
                MockApi.says("Mended."));

        McpClient.Result job = McpClient.startHere(sandbox)
                .call(
                        "ask_claude",
                        "task",
                        "Write the word",
                        "mode",
                        "write",
                        "verify",
                        "sed 's/^/found /' a; grep -q right a",
                        "retries",
                        2);

        assertThat(job.text()).containsSubsequence("Mended.", "status: ok", "round 2: ok", "+right");
        assertThat(api.requests().get(2).get("messages").toString())
                .containsSubsequence("Write the word", "First try.", "found wrong");
    }

    @Test
    void aSteeredClaudesNextRequestHoldsItsTurnAndTheMessage() throws IOException {
        MockApi api = MockApi.start(
                sandbox,
                MockApi.uses(
                        "Bash",
                        "command",
                        "touch begun; " + StandIn.waitFor(sandbox.root().resolve("never"))),
                MockApi.says("Blue it is."));
        McpClient client = McpClient.startHere(sandbox);
        int call = client.send("ask_claude", "task", "Paint it red", "mode", "write");
        Waits.untilExists(sandbox.workspace().resolve("begun"));

        client.call("job_control", "job_id", "last", "action", "steer", "message", "No, blue");

        assertThat(client.result(call).text()).contains("Blue it is.", "status: ok", "added begun");
        assertThat(api.requests().get(1).get("messages").toString())
                .containsSubsequence("Paint it red", "touch begun", "No, blue")
                .doesNotContain("taking over");
    }
}
