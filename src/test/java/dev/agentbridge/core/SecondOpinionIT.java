package dev.agentbridge.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SecondOpinionIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void reviewersRunSideBySideReadOnlyAndSeeTheDiff() {
        Path cursorBegan = sandbox.root().resolve("cursor-began");
        Path claudeBegan = sandbox.root().resolve("claude-began");
        StandIn cursor = sandbox.cursor(": > " + StandIn.quote(cursorBegan) + "\n" + StandIn.waitFor(claudeBegan)
                + CursorStream.answers("ship it"));
        StandIn claude = sandbox.claude(": > " + StandIn.quote(claudeBegan) + "\n" + StandIn.waitFor(cursorBegan)
                + ClaudeStream.answers("wait"));
        sandbox.write("a.txt", "one\n");
        sandbox.commitAll();
        sandbox.write("a.txt", "edited\n");
        sandbox.write("new.txt", "untracked\n");

        McpClient.Result result =
                McpClient.startHere(sandbox).call("second_opinion", "question", "is it ready?", "diff", "uncommitted");

        assertThat(result.answer()).isEqualTo("## cursor\n\nship it\n\n## claude\n\nwait");
        assertThat(List.of(cursor.call(1), claude.call(1)))
                .allSatisfy(call -> assertThat(call.stdin()).contains("is it ready?", "+edited", "+untracked"));
        assertThat(sandbox.logRows())
                .hasSize(2)
                .allMatch(row -> row.get("mode").asText().equals("plan"));
    }

    @Test
    void oneFailureLosesNoOtherAnswerAndNobodyStandsIn() {
        sandbox.cursor(CursorStream.hitsLimit());
        StandIn claude = sandbox.claude(ClaudeStream.answers("fine"));
        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"claude\"]}");
        McpClient client = McpClient.startHere(sandbox);

        McpClient.Result result =
                client.call("second_opinion", "question", "q", "reviewers", List.of("cursor:big", "claude"));

        assertThat(result.status()).isEqualTo("ok");
        assertThat(result.answer()).contains("## cursor:big (usage_limit)", "## claude\n\nfine");
        assertThat(claude.calls()).hasSize(1);
        PolicyIT.assertRefused(
                client.call("second_opinion", "question", "q", "reviewers", List.of("gemini")), "reviewers");
        PolicyIT.assertRefused(client.call("second_opinion", "question", "q", "diff", "--output=x"), "diff");
        assertThat(sandbox.logRows().subList(2, 4))
                .allMatch(row -> row.get("agent").isNull());
    }

    @Test
    void aSlowReviewIsAJobThatCanBeJoinedAndCancelled() {
        StandIn claude = sandbox.claude(StandIn.waitFor(sandbox.root().resolve("never")));
        McpClient client = McpClient.startHere(sandbox.set("AGENT_BRIDGE_WAIT_SECONDS", 0));

        String job = client.call("second_opinion", "question", "q").jobId();
        assertThat(client.call("second_opinion", "question", "q").jobId()).isEqualTo(job);
        long reviewer = claude.call(1).pid();
        client.call("job_control", "job_id", job, "action", "cancel");

        Waits.until(
                "it is cancelled",
                () -> client.call("job_result", "job_id", job).status().equals("cancelled"));
        assertThat(Waits.isRunning(reviewer)).isFalse();
        assertThat(sandbox.logRows())
                .singleElement()
                .matches(row -> row.get("agent").asText().equals("claude"));
    }
}
