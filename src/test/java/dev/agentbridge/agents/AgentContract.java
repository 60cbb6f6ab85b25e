package dev.agentbridge.agents;

import static dev.agentbridge.testing.StandIn.print;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.AgentEvent.Text;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.McpServer;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What every backend must do. A vendor's test extends this and says how its stand-in speaks. */
public abstract class AgentContract {
    @RegisterExtension
    protected final Sandbox sandbox = new Sandbox();

    @SuppressWarnings("this-escape") // Each vendor is a constant.
    protected final Trial trial = new Trial(sandbox, vendor());

    protected abstract Vendor vendor();

    protected abstract StandIn install(String script);

    protected abstract ObjectNode init();

    /** One whole message, in as many lines as the CLI would use. */
    protected abstract String says(String text);

    protected abstract ObjectNode result(String text);

    /** A script that fails as the CLI does when the plan is spent. */
    protected abstract String hitsLimit();

    protected abstract String isLoggedOut();

    protected String sessionId() {
        return init().get("session_id").asText();
    }

    /** The task, out of what the stand-in read from stdin. */
    protected String prompt(StandIn.Call call) {
        return call.stdin();
    }

    protected String answers(String answer) {
        return print(init()) + says(answer) + print(result(answer));
    }

    @Test
    void answersWithItsLastMessageWhateverElseItPrints() {
        install(print(
                        "Update available!",
                        init(),
                        "{\"type\":\"novel\"}",
                        "[1]",
                        "{\"type\":\"assistant\",\"message\":7}")
                + says("Looking.")
                + says("Größe: 😀")
                + print(result("Größe: 😀")));

        Ending ending = trial.run();

        assertThat(ending.status()).isEqualTo(Status.OK);
        assertThat(ending.answer()).isEqualTo("Größe: 😀");
        assertThat(ending.sessionId()).isEqualTo(sessionId());
        assertThat(ending.usage().inputTokens()).isEqualTo(100);
        assertThat(ending.exitCode()).isZero();
        assertThat(trial.messages()).containsExactly("Looking.", "Größe: 😀");
    }

    @Test
    void aLargeAwkwardTaskArrivesIntactOnStdin() {
        String task = "-X \"quoted\" 'single' $(date) 😀\r\n".repeat(30_000);
        StandIn cli = install(answers("ok"));

        trial.run(brief -> brief.task(task));

        assertThat(prompt(cli.call(1))).isEqualTo(task);
        assertThat(String.join(" ", cli.call(1).arguments()))
                .hasSizeLessThan(1000)
                .doesNotContain("-X");
        assertThat(cli.call(1).workingDirectory()).isEqualTo(sandbox.workspace());
    }

    @Test
    void attachedTextFollowsTheTask() {
        StandIn cli = install(answers("ok"));

        trial.run(brief -> brief.attachments(List.of(new Attachment.Text("a.txt", "naïve", null))));

        assertThat(prompt(cli.call(1))).isEqualTo("Do the task.\n\n<file name=\"a.txt\">\nnaïve\n</file>");
    }

    @Test
    void inheritsTheEnvironmentLessSecretsAndTheHostSession() {
        sandbox.set("CLAUDECODE", 1)
                .set("CLAUDE_CODE_ENTRYPOINT", "cli")
                .set("GITHUB_TOKEN", "t")
                .set("FORCE_COLOR", 1);
        sandbox.set("ANTHROPIC_API_KEY", "k").set("CURSOR_BRIDGE_API_KEY", "p").set("JAVA_HOME", "/jdk");
        sandbox.set("NPM_TOKEN", "n")
                .set("AGENT_BRIDGE_PASS_ENV", "NPM_TOKEN, ANTHROPIC_API_KEY CURSOR_BRIDGE_API_KEY");
        StandIn cli = install(answers("ok"));

        trial.run();

        assertThat(cli.call(1).environment())
                .containsEntry("FORCE_COLOR", "0")
                .containsKeys("JAVA_HOME", "NPM_TOKEN", "AGENT_BRIDGE_DEPTH")
                .doesNotContainKeys(
                        "CLAUDECODE",
                        "CLAUDE_CODE_ENTRYPOINT",
                        "GITHUB_TOKEN",
                        "ANTHROPIC_API_KEY",
                        "CURSOR_BRIDGE_API_KEY");
    }

    @Test
    void anAnswerAboutLimitsAndLoginsIsASuccess() {
        String answer =
                "Handle \"You've hit your usage limit\", \"Not logged in\" and \"Upgrade your plan to continue\".";
        install(answers(answer) + "echo 'Error: Authentication required for an MCP server' >&2");

        assertThat(trial.run().status()).isEqualTo(Status.OK);
    }

    @Test
    void neitherAnEmptyAnswerNorAMissingResultNorABadExitIsASuccess() {
        install(print(init(), result(" \n")));
        assertThat(trial.run().error()).contains("empty answer");

        install(print(init()) + says("Half")
                + "printf '{\"type\":\"x\",\"text\":\"hit your usage limit'; echo 'It broke' >&2");
        Ending unfinished = trial.run();
        assertThat(unfinished.status()).isEqualTo(Status.FAILED);
        assertThat(unfinished.error()).contains("without a result", "It broke");
        assertThat(unfinished.answer()).isEqualTo("Half");

        install(answers("ok") + "exit 3");
        assertThat(trial.run().error()).contains("code 3");
    }

    @Test
    void aLimitIsNamedAndNotRetriedAndKeepsThePartialAnswer() {
        StandIn cli = install(print(init()) + says("Two of three done.") + hitsLimit());

        Ending ending = trial.run();

        assertThat(ending.status()).isEqualTo(Status.USAGE_LIMIT);
        // The core adds the headline, with the model and the reset time.
        assertThat(ending.error()).startsWith(trial.agent().name() + " said:").contains("hit your");
        assertThat(ending.answer()).isEqualTo("Two of three done.");
        assertThat(ending.sessionId()).isNotNull();
        assertThat(cli.calls()).hasSize(1);
    }

    @Test
    void saysHowToInstallAndHowToLogIn() {
        assertThat(trial.agent().installed()).isFalse();
        assertThat(trial.agent().health().fix()).contains("Install");
        assertThat(trial.run().status()).isEqualTo(Status.NOT_INSTALLED);

        install(isLoggedOut());
        assertThat(trial.run().status()).isEqualTo(Status.AUTH_REQUIRED);
    }

    @Test
    void aCancelKeepsWhatWasSaidAndTheSession() {
        install(print(init()) + says("First.") + says("Second.") + "exec sleep 600");

        Ending ending = trial.cancelsAt(
                        event -> event instanceof Text text && text.text().equals("Second."))
                .run();

        assertThat(ending.status()).isEqualTo(Status.CANCELLED);
        assertThat(ending.answer()).isEqualTo("First.\n\nSecond.");
        assertThat(ending.sessionId()).isNotNull();
    }

    @Test
    protected void mcpServersArriveWithoutShowingTheirSecrets() throws IOException {
        StandIn cli = install("""
                find "$TMPDIR" -name '*mcp.json' -perm 600 -exec cat {} + > "$CALL/config"
                """ + answers("ok"));
        List<McpServer> servers = List.of(
                new McpServer.Stdio("files", "/bin/files", List.of("-v"), Map.of("PASSWORD", "hunter2")),
                new McpServer.Remote("docs", McpServer.Transport.SSE, "http://127.0.0.1:1/sse", Map.of("A", "b")));

        trial.run(AgentOptions.builder().mcpServers(servers));

        assertThat(Jsons.parse(cli.call(1).read("config"))).isEqualTo(Jsons.parse("""
                {"mcpServers": {
                  "files": {"type": "stdio", "command": "/bin/files", "args": ["-v"], "env": {"PASSWORD": "hunter2"}},
                  "docs": {"type": "sse", "url": "http://127.0.0.1:1/sse", "headers": {"A": "b"}}}}
                """));
        assertThat(cli.call(1).arguments().toString()).doesNotContain("hunter2");
        assertThat(PrivateFiles.list(sandbox.temp()))
                .noneMatch(path -> path.toString().contains("-run-"));
    }

    @Test
    void aMultiMegabyteAnswerArrivesWhole() {
        String answer = "Zeile mit \"Größe\" 😀\n".repeat(100_000);
        install(answers(answer));

        assertThat(trial.run().answer()).isEqualTo(answer);
        assertThat(trial.messages()).containsExactly(answer);
    }
}
