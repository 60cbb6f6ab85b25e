package dev.agentbridge.core;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.model.Account;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import dev.agentbridge.text.LocalTimes;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HandOverIT {
    static final String EDITS_THEN_HITS_LIMIT = StandIn.print(
                    CursorStream.init(), CursorStream.toolStarted("1", "editToolCall", Jsons.object("path", "a.txt")))
            + "echo by-cursor > a.txt; echo by-cursor > b.txt\n" + CursorStream.hitsLimit();

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aLimitIsKnownToEveryWindowForThatModelOnly() {
        StandIn cursor =
                sandbox.cursor("[ $N = 1 ] && {\n" + CursorStream.hitsLimit() + "}\n" + CursorStream.answers("done"));
        StandIn claude = sandbox.claude(ClaudeStream.answers("done"));
        McpClient.Result hit = McpClient.startHere(sandbox).call("ask_cursor", "task", "a", "model", "big");
        McpClient other = McpClient.startHere(sandbox);

        assertThat(hit.status()).isEqualTo("usage_limit");
        assertThat(hit.answer()).contains("cursor (big)");
        assertThat(other.call("ask_cursor", "task", "a", "model", "big").status())
                .isEqualTo("usage_limit");
        assertThat(cursor.calls()).hasSize(1);
        assertThat(claude.calls()).as("fallback is off by default").isEmpty();
        assertThat(other.call("ask_cursor", "task", "a", "model", "small").status())
                .isEqualTo("ok");
        assertThat(new LimitStore(sandbox.state(), Account.usual("cursor"))
                        .allActive(Instant.now().plus(Duration.ofMinutes(15))))
                .isEmpty();
    }

    @Test
    void claudesLimitCoversAllItsModelsUntilTheResetAndItsCapsAreShown() {
        Instant reset = Instant.ofEpochSecond(Instant.now().getEpochSecond() + 600);
        JsonNode limit = Jsons.object(
                "status",
                "rejected",
                "resetsAt",
                reset.getEpochSecond(),
                "unifiedWindows",
                Jsons.object("seven_day", Jsons.object("utilization", 0.42)));
        StandIn claude = sandbox.claude(StandIn.print(
                        ClaudeStream.init(),
                        ClaudeStream.event("rate_limit_event", "rate_limit_info", limit),
                        ClaudeStream.result("You've hit your limit")
                                .put("is_error", true)
                                .put("api_error_status", 429))
                + "exit 1");
        McpClient client = McpClient.startHere(sandbox);

        assertThat(client.call("ask_claude", "task", "a").answer())
                .contains("can work again from " + LocalTimes.withDay(reset));
        assertThat(client.call("ask_claude", "task", "a", "model", "haiku").answer())
                .contains("was not started");
        assertThat(claude.calls()).hasSize(1);
        assertThat(new LimitStore(sandbox.state(), Account.usual("claude")).allActive(reset))
                .isEmpty();
        assertThat(client.call("bridge_status").text()).contains("42%");
    }

    @Test
    void fallbackGoesDownTheListWithOneDiffAndOneUndo() {
        StandIn cursor = sandbox.cursor(EDITS_THEN_HITS_LIMIT);
        StandIn claude = sandbox.claude("echo by-claude > c.txt\n" + ClaudeStream.answers("finished"));
        sandbox.write("a.txt", "original\n");
        sandbox.write(
                sandbox.state().resolve("config.json"),
                "{\"fallback\": [\"cursor\", \"cursor:small\", \"cursor:small\", \"claude:sonnet\"]}");
        McpClient client = McpClient.startHere(sandbox);

        McpClient.Result result = client.call("ask_cursor", "task", "the first brief", "mode", "write");

        assertThat(result.answer()).isEqualTo("finished");
        assertThat(result.receipt())
                .contains(
                        "cursor stopped with usage_limit",
                        "cursor (small) stopped",
                        "changed by then: a.txt; b.txt",
                        "agent: claude",
                        "3 files changed");
        assertThat(cursor.calls()).hasSize(2);
        assertThat(claude.call(1).stdin()).contains("the first brief", "+by-cursor", "a.txt");
        assertThat(sandbox.logRows())
                .extracting(row ->
                        row.get("agent").asText() + " " + row.get("status").asText())
                .containsExactly("cursor usage_limit", "cursor usage_limit", "claude ok");

        assertThat(client.call("job_control", "job_id", result.jobId(), "action", "undo")
                        .status())
                .isEqualTo("ok");
        assertThat(sandbox.workspace().toFile().list()).containsExactly("a.txt");
        assertThat(sandbox.workspace().resolve("a.txt")).hasContent("original");

        assertThat(client.call("ask_cursor", "task", "a plan").answer())
                .as("a known limit goes straight on")
                .isEqualTo("finished");
        assertThat(cursor.calls()).hasSize(2);
    }

    @Test
    void theRepositorysRulesBindTheFallbackEvenIfTheAgentRemovesThem() {
        sandbox.cursor("rm .agent-bridge.json\n" + EDITS_THEN_HITS_LIMIT);
        StandIn claude = sandbox.claude(ClaudeStream.answers("finished"));
        sandbox.write(".agent-bridge.json", "{\"allowed_agents\": [\"cursor\"]}");
        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"claude\"]}");

        McpClient.Result result = McpClient.startHere(sandbox).call("ask_cursor", "task", "a", "mode", "write");

        assertThat(result.status()).isEqualTo("usage_limit");
        assertThat(result.receipt()).contains("The fallback claude was passed over", "allowed_agents");
        assertThat(claude.calls()).isEmpty();
    }

    @Test
    void continueFromCarriesTheWorkButNotTheAccess() {
        sandbox.cursor(StandIn.print(CursorStream.toolStarted("1", "shellToolCall", Jsons.object("command", "make it")))
                + "echo by-cursor > a.txt\n" + CursorStream.answers("done"));
        StandIn claude = sandbox.claude(ClaudeStream.answers("reviewed"));
        sandbox.write("project/a.txt", "original\n");
        McpClient client = McpClient.startHere(sandbox);
        McpClient.Result failed = client.call(
                "ask_cursor",
                "task",
                "the first brief",
                "mode",
                "write",
                "cwd",
                "project",
                "verify",
                "echo it broke; exit 3");
        assertThat(failed.status()).isEqualTo("verify_failed");

        McpClient.Result next = client.call("ask_claude", "task", "say why", "continue_from", failed.jobId());
        client.call("ask_claude", "task", "and again", "continue_from", next.jobId());

        assertThat(claude.call(1).stdin())
                .containsSubsequence("the first brief", "make it", "+by-cursor", "it broke", "say why");
        assertThat(claude.call(1).workingDirectory())
                .isEqualTo(sandbox.workspace().resolve("project"));
        assertThat(String.join(" ", claude.call(1).arguments())).contains("dontAsk");
        assertThat(claude.call(2).stdin()).containsSubsequence("the first brief", "say why", "and again");
        PolicyIT.assertRefused(
                client.call("ask_claude", "task", "x", "continue_from", failed.jobId(), "cwd", "."), "belongs to");
        PolicyIT.assertRefused(client.call("ask_claude", "task", "x", "continue_from", "nothing"), "continue_from");
    }

    @Test
    void aCrashAfterAHandOverLeavesBothAgentsInTheDiffAndNoHalfUndo() {
        sandbox.cursor(EDITS_THEN_HITS_LIMIT);
        sandbox.claude(
                "echo by-claude > c.txt\n" + StandIn.waitFor(sandbox.root().resolve("never")));
        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"claude\"]}");
        McpClient killed = McpClient.start(sandbox.set("AGENT_BRIDGE_WAIT_SECONDS", 0));
        String job = killed.call("ask_cursor", "task", "a", "mode", "write").jobId();
        Waits.untilExists(sandbox.workspace().resolve("c.txt"));

        killed.peer().process().destroyForcibly().onExit().join();

        McpClient next = McpClient.start(sandbox.unset("AGENT_BRIDGE_WAIT_SECONDS"));
        assertThat(next.call("job_result", "job_id", job, "view", "diff").answer())
                .contains("b/a.txt", "b/c.txt");
        assertThat(next.call("job_result", "job_id", job).receipt())
                .contains("handed over: cursor", "changes: not recorded");
        PolicyIT.assertRefused(next.call("job_control", "job_id", job, "action", "undo"), "later edits");
        // The dead server's job is logged in the background.
        Waits.until("every row is there", () -> sandbox.logRows().size() >= 3);
        assertThat(sandbox.logRows())
                .extracting(row ->
                        row.get("agent").asText() + " " + row.get("status").asText())
                .containsExactlyInAnyOrder("cursor usage_limit", "claude interrupted", "claude refused");
    }
}
