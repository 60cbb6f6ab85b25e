package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static dev.agentbridge.testing.PlanUser.at;
import static dev.agentbridge.testing.PlanUser.paid;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.PlanUser;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Claude Code on a plan that goes on to extra usage when a cap is used up. */
class PaidUsageInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aCompleteAnswerIsReturnedAndNoLaterCallStartsUntilTheUserAllowsIt() throws IOException {
        PlanUser user = new PlanUser(sandbox);
        user.script(paid(says("First.")), paid(uses("Bash", "command", "ls")), paid(says("Second.")));
        McpClient client = McpClient.startHere(sandbox);

        McpClient.Result first = client.call("ask_claude", "task", "One.");
        assertThat(first.answer()).isEqualTo("First.");
        assertThat(first.receipt()).contains("status: ok", "billed as paid usage", "paid_usage");
        assertThat(sandbox.runHere("ask", "claude", "From another window.").stderr())
                .contains("status: usage_limit", "was not started", "paid_usage");
        assertThat(client.call("bridge_status").answer()).contains("unless paid_usage is set");
        assertThat(user.requests()).hasSize(1);

        user.configure("{\"paid_usage\": true}");
        McpClient.Result second = client.call("ask_claude", "task", "Two.");
        assertThat(second.answer()).isEqualTo("Second.");
        assertThat(second.receipt()).contains("billed as paid usage");
    }

    @Test
    void aRunThatHasMoreToDoIsStoppedAndTheFallbackTakesOver() throws IOException {
        sandbox.cursor(CursorStream.answers("Cursor finished."));
        PlanUser user = new PlanUser(sandbox);
        user.configure("{\"fallback\": [\"cursor\"]}");
        // The mock is quick enough to finish the run before any signal arrives, so its last answer never comes.
        user.script(
                at(0.99, uses("Bash", "command", "ls")),
                paid(uses("Bash", "command", "ls")),
                paid(says("Paid for."))
                        .put("after_file", sandbox.root().resolve("never").toString()));

        Sandbox.Finished ask = sandbox.runHere("ask", "claude", "--timeout", "60", "Look around.");

        assertThat(ask.stdout()).isEqualTo("Cursor finished.\n");
        assertThat(ask.stderr()).contains("stopped with usage_limit", "claude went beyond its plan", "paid_usage");
    }

    @Test
    void anApiKeyInTheStateFileIsHeldBackLikeAnyOther() throws IOException {
        PlanUser user = new PlanUser(sandbox);
        user.script(says("On the plan."));
        // A key for a gateway is never held back in silence, so this wrapper hides that the mock is one.
        Path claude = sandbox.write(
                sandbox.bin().resolve("claude"),
                "#!/bin/sh\nANTHROPIC_BASE_URL=" + user.api().url() + " exec " + StandIn.quote(RealPrograms.CLAUDE)
                        + " \"$@\"\n");
        assertThat(claude.toFile().setExecutable(true)).isTrue();
        sandbox.set("CLAUDE_CLI_PATH", claude).unset("ANTHROPIC_BASE_URL").unset("CLAUDE_BRIDGE_USE_API_KEY");
        sandbox.write(sandbox.home().resolve(".claude.json"), "{\"env\": {\"ANTHROPIC_API_KEY\": \"a-key\"}}");
        McpClient client = McpClient.startHere(sandbox);

        assertThat(client.call("ask_claude", "task", "Go.").answer()).isEqualTo("On the plan.");

        assertThat(user.api().authorizations()).containsOnly("Bearer dummy");
        assertThat(client.call("bridge_status").answer()).contains("logged in with a subscription");
    }

    @Test
    void anAnswerWithASchemaIsCompleteThoughItIsAToolCall() throws IOException {
        ObjectNode answer = paid(uses("StructuredOutput", "n", 1));
        answer.remove("match");
        new PlanUser(sandbox).script(answer);

        McpClient.Result result = McpClient.startHere(sandbox)
                .call("ask_claude", "task", "Count.", "schema", Jsons.object("type", "object"));

        assertThat(result.answer()).isEqualTo("{\"n\":1}");
        assertThat(result.receipt()).contains("status: ok", "billed as paid usage");
    }
}
