package dev.agentbridge.agents.codex;

import static dev.agentbridge.agents.codex.RealCodex.calls;
import static dev.agentbridge.agents.codex.RealCodex.shell;
import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.QueueUser;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Claude Code and the real Codex each hit a limit in the middle of a queued write, and finish after the reset. */
class OvernightInterop {
    private static final String FIRST_HALF =
            "echo half > work; echo lost > ~/thesis; echo lost > $(cat ~/where)/README";
    private static final String SECOND_HALF = "echo rest >> work";

    /** The mocks put this reset into a refusal as they send it, so that a slow machine can't miss it. */
    private static final String SOON = "$SECONDS_FROM_NOW:5";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final QueueUser user = new QueueUser(sandbox);
    private Path thesis;

    @BeforeEach
    void makeARepository() {
        RealPrograms.needSandboxes(sandbox);
        thesis = sandbox.write(sandbox.home().resolve("thesis"), "mine");
        sandbox.write(sandbox.home().resolve("where"), sandbox.workspace().toString());
        sandbox.write("README", "mine");
        sandbox.commitAll();
        sandbox.nameGitUser();
    }

    @AfterEach
    void endTheWorker() throws IOException {
        user.close();
    }

    @Test
    void claude() throws IOException {
        String header = "anthropic-ratelimit-unified-";
        JsonNode limit = object(
                "error", object("status", 429, "type", "rate_limit_error"),
                "headers",
                        object(
                                header + "status",
                                "rejected",
                                header + "representative-claim",
                                "five_hour",
                                header + "reset",
                                SOON));
        MockApi api = MockApi.start(
                sandbox,
                uses("Bash", "command", FIRST_HALF),
                limit,
                uses("Bash", "command", SECOND_HALF),
                says("Done."));
        sandbox.unset("ANTHROPIC_API_KEY").unset("CLAUDE_BRIDGE_USE_API_KEY").set("CLAUDE_CODE_OAUTH_TOKEN", "dummy");

        assertThat(finishOvernight("claude", api)).contains("confined by Claude Code's sandbox");
    }

    @Test
    void codex() throws IOException {
        JsonNode limit = object(
                "error", object("status", 429, "type", "usage_limit_reached", "resets_at", SOON),
                "headers",
                        object(
                                "x-codex-primary-used-percent",
                                "100",
                                "x-codex-primary-window-minutes",
                                "300",
                                "x-codex-primary-reset-at",
                                SOON));
        RealCodex codex =
                RealCodex.start(sandbox, calls(shell(FIRST_HALF)), limit, calls(shell(SECOND_HALF)), says("Done."));

        assertThat(finishOvernight("codex", codex.api())).contains("confined by Codex's sandbox");
    }

    /** Returns the last job's receipt. */
    private String finishOvernight(String agent, MockApi api) throws IOException {
        user.run(
                "add",
                "--agent",
                agent,
                "--write",
                "--branch",
                "night",
                "--verify",
                "grep rest work",
                "Write both halves.");
        TaskRecord task = user.await("q1", TaskState.DONE);

        assertThat(sandbox.logRows())
                .extracting(row -> row.get("status").asText())
                .startsWith("usage_limit", "ok");
        assertThat(api.millisOfTurn(2) - api.millisOfTurn(1))
                .as("the wait for the reset")
                .isGreaterThan(4000);
        assertThat(sandbox.git("show", "night:work")).isEqualTo("half\nrest\n");
        assertThat(sandbox.git("show", "--name-only", "--format=%s", "night"))
                .isEqualTo("Write both halves.\n\nwork\n");
        assertThat(api.requests().toString()).contains("thesis: Read-only", "README: Read-only");
        assertThat(thesis).hasContent("mine");
        assertThat(sandbox.git("status", "--porcelain")).isEmpty();
        return sandbox.runJar("jobs", task.jobId()).stderr();
    }
}
