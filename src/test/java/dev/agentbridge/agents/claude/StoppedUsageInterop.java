package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StoppedUsageInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aSteeredAttemptCountsOnceAndSpendsItsShareOfTheBudget() throws IOException {
        String hangs = "touch begun; " + StandIn.waitFor(sandbox.root().resolve("never"));
        MockApi.start(
                sandbox,
                MockApi.uses("Bash", "command", hangs)
                        .put("text", "Red.")
                        .set("usage", object("input_tokens", 20_000, "output_tokens", 700)),
                MockApi.uses("Bash", "command", "touch again; " + hangs),
                MockApi.says("Green it is."));
        StandIn claude =
                sandbox.standIn("recorded", "exec " + StandIn.quote(RealPrograms.CLAUDE) + " \"$@\" < \"$CALL/stdin\"");
        McpClient client = McpClient.start(sandbox.set("CLAUDE_CLI_PATH", claude.executable()));
        int call = client.send("ask_claude", "task", "Paint it red", "mode", "write", "max_budget_usd", 1);
        Waits.untilExists(sandbox.workspace().resolve("begun"));
        client.call("job_control", "job_id", "last", "action", "steer", "message", "No, blue");
        Waits.untilExists(sandbox.workspace().resolve("again"));
        client.call("job_control", "job_id", "last", "action", "steer", "message", "No, green");

        JsonNode facts = client.result(call).meta();

        assertThat(facts.get("inputTokens").asInt()).isEqualTo(20_200);
        assertThat(facts.get("outputTokens").asInt()).isEqualTo(740);
        // At any price, the first response costs far more than the two small ones together.
        double total = facts.get("totalCostUsd").asDouble();
        double first = 1 - budget(claude.call(2));
        double second = budget(claude.call(2)) - budget(claude.call(3));
        assertThat(first).isGreaterThan(0.9 * total);
        assertThat(first + 2 * second).isCloseTo(total, within(1e-6));
        assertThat(new SessionStore(sandbox.state())
                        .find(facts.get("sessionId").asText())
                        .orElseThrow()
                        .costUsd())
                .isCloseTo(total, within(1e-6));
    }

    private static double budget(StandIn.Call call) {
        return Double.parseDouble(call.arguments().get(call.arguments().indexOf("--max-budget-usd") + 1));
    }
}
