package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.Replay;
import dev.agentbridge.agents.Trial;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Usage;
import dev.agentbridge.process.Exit;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.Sandbox;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SpendingTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aRunThatTimesOutReportsEachMessageOnce() {
        Usage usage = timedOut(message("a", 1000, 1), message("a", 1000, 1), message("b", 2000, 30));

        assertThat(usage.inputTokens()).isEqualTo(3000);
        assertThat(usage.outputTokens()).isEqualTo(31);
        assertThat(usage.costUsd()).isNull();
    }

    @Test
    void theSessionsFileGivesTheOutputButNotTheCostOfAnEarlierRun() {
        sandbox.write(
                sandbox.home().resolve(".claude/projects/elsewhere/" + ClaudeStream.SESSION + ".jsonl"),
                message("old", 5, 5) + "\n" + object("type", "cost-state", "totalCostUSD", 2) + "\n"
                        + message("a", 1000, 500) + "\n");

        Usage usage = timedOut(message("a", 1000, 1));

        assertThat(usage.outputTokens()).isEqualTo(500);
        assertThat(usage.costUsd()).isNull();
    }

    @Test
    void aResultThatLeavesOutTheLastResponseDoesNotHideIt() {
        JsonNode overBudget = ClaudeStream.result("")
                .put("subtype", "error_max_budget_usd")
                .set("usage", object("input_tokens", 0, "output_tokens", 0));

        Usage usage = timedOut(message("a", 1000, 7), overBudget);

        assertThat(usage.inputTokens()).isEqualTo(1000);
        assertThat(usage.costUsd()).isEqualTo(0.25);
    }

    private Usage timedOut(JsonNode... lines) {
        sandbox.claude("");
        return Replay.of(
                        new Trial(sandbox, Claude.VENDOR).agent(),
                        Brief.builder("claude", "Do it.", sandbox.workspace()).build(),
                        Stream.concat(Stream.of(ClaudeStream.init()), Stream.of(lines))
                                .toList(),
                        new Exit(Exit.Cause.TIMED_OUT, null, ""))
                .ending()
                .usage();
    }

    private static JsonNode message(String id, int input, int output) {
        return ClaudeStream.event(
                "assistant",
                "message",
                object("id", id, "usage", object("input_tokens", input, "output_tokens", output)));
    }
}
