package dev.agentbridge.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import java.util.UUID;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One round trip through each real, logged-in CLI. It spends a little of both plans, so it needs {@code LIVE=1}. */
@EnabledIfEnvironmentVariable(named = "LIVE", matches = "1")
class LiveIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @ValueSource(strings = {"cursor", "claude"})
    void readsAFileAndAnswers(String agent) {
        String word = UUID.randomUUID().toString();
        sandbox.write("word.txt", word);
        // The logins are in the user's own home and environment, so only the workspace and the log are temporary.
        ProcessBuilder server = new ProcessBuilder(Sandbox.JAVA.toString(), "-jar", Sandbox.JAR.toString())
                .directory(sandbox.workspace().toFile());
        server.environment()
                .put("AGENT_BRIDGE_LOG", sandbox.root().resolve("log.jsonl").toString());
        server.environment().put("AGENT_BRIDGE_WAIT_SECONDS", "30");
        McpClient client = McpClient.start(sandbox, server, "live-test");

        McpClient.Result result = client.call(
                "ask_" + agent,
                "task",
                "Read word.txt and reply with its content.",
                "cwd",
                sandbox.workspace(),
                "timeout_seconds",
                180);
        while (result.status().equals("running")) {
            result = client.call("job_result", "job_id", result.jobId());
        }

        assertThat(result.status()).as(result.text()).isEqualTo("ok");
        assertThat(result.answer()).contains(word);
    }
}
