package dev.agentbridge.agents.cursor;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.StandIn.print;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Vendor;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.AgentHealth.Login;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class CursorAgentTest extends CursorContract {
    @Override
    protected Vendor vendor() {
        return Cursor.VENDOR;
    }

    @Override
    protected StandIn install(String script) {
        return sandbox.cursor(script);
    }

    @Override
    protected String isLoggedOut() {
        return "echo \"Error: Authentication required. Please run 'agent login' first\" >&2; exit 1";
    }

    @Test
    void eachAccessHasItsOwnFlags() {
        StandIn cli = install(answers("ok"));

        trial.run();
        trial.run(brief -> brief.access(Access.EDIT).model("gpt-5").sessionId("older"));
        trial.run(brief -> brief.access(Access.FULL));

        assertThat(cli.call(1).arguments())
                .containsExactly(
                        "-p",
                        "--output-format",
                        "stream-json",
                        "--trust",
                        "--workspace",
                        sandbox.workspace().toString(),
                        "--mode",
                        "ask");
        assertThat(cli.call(2).arguments())
                .containsSequence("--model", "gpt-5")
                .containsSequence("--resume", "older")
                .doesNotContain("--mode", "--force");
        assertThat(cli.call(3).arguments()).contains("--force").doesNotContain("--mode");
    }

    @Test
    void aPlanRunThatSwitchesModeIsStoppedBeforeItWrites() {
        StandIn cli = install(
                print(init(), CursorStream.toolStarted("1", "switchModeToolCall", object("targetModeId", "agent")))
                        + "sleep 600 && echo edited > a.txt");

        Ending ending = trial.run();

        assertThat(ending.status()).isEqualTo(Status.FAILED);
        assertThat(ending.error()).contains("switch mode");
        assertThat(Waits.isRunning(cli.call(1).pid())).isFalse();
        assertThat(sandbox.workspace()).isEmptyDirectory();
    }

    @Test
    void aLineTooLongToReadIsReportedAndCanStillStopAPlanRun() {
        String longLine = "printf '%s'; head -c 17000000 /dev/zero; echo\n";
        install(longLine.formatted("{\"type\": \"tool_call\", \"tool_call\": {\"editToolCall\": \"") + answers("ok"));
        assertThat(trial.run().error()).contains("change a file");

        install(says("Looking.") + longLine.formatted("{\"type\":\"assistant\",\"") + print(result("Found.")));
        Ending ending = trial.run();
        assertThat(ending.status()).isEqualTo(Status.OK);
        assertThat(ending.answer()).isEqualTo("Found.");
        assertThat(ending.notes().toString()).contains("Skipped 1 line");
    }

    @Test
    void callersThatWaitedForAListingShareItsFailure() throws InterruptedException {
        Path gate = sandbox.root().resolve("gate");
        StandIn cli = install(StandIn.waitFor(gate) + "exit 1");
        Agent agent = trial.agent();
        Thread first = new Thread(agent::models);
        Thread second = new Thread(agent::models);
        first.start();
        cli.call(1);
        second.start();
        Waits.until("the second caller waits", () -> second.getState() == Thread.State.BLOCKED);

        sandbox.write(gate, "");
        first.join();
        second.join();

        assertThat(cli.calls()).hasSize(1);
    }

    @Test
    void aCliThatLingersAfterItsResultHasStillAnswered() {
        install(answers("ok") + "exec sleep 600");

        assertThat(trial.run().status()).isEqualTo(Status.OK);
    }

    @Test
    void theTrustBannerIsAnErrorDespiteExitZero() {
        install(print("⚠ Workspace Trust Required", "  Pass --trust if you trust this directory"));

        Ending ending = trial.run();

        assertThat(ending.status()).isEqualTo(Status.FAILED);
        assertThat(ending.error()).contains("does not trust the workspace");
    }

    @Test
    void theSettingsRaceIsRetriedOnceAndOnlyBeforeAnyWork() {
        String race = "echo \"Error: ENOENT: no such file, rename '/h/.cursor/cli-config.json.tmp'\" >&2; exit 1\n";
        StandIn cli = install("if [ $N = 1 ]; then " + race + "fi\n" + answers("ok"));
        assertThat(trial.run().answer()).isEqualTo("ok");

        install(race);
        assertThat(trial.run().error()).contains("ENOENT");
        assertThat(cli.calls()).hasSize(4);

        install(print(init()) + race);
        assertThat(trial.run().status()).isEqualTo(Status.FAILED);
        assertThat(cli.calls()).hasSize(5);
    }

    @Test
    void aMonthlyLimitGivesItsResetDate() {
        install(
                "echo \"You've hit your usage limit. It resets when your monthly cycle ends on 1/17/2999.\" >&2; exit 1");

        assertThat(trial.run().limitResetsAt()).isEqualTo("2999-01-17T00:00:00.001Z");
    }

    @Test
    void getsItsOwnLoginAndNothingOfAnthropics() {
        StandIn cli = install(answers("ok"));
        trial.run();
        sandbox.set("CURSOR_AUTH_TOKEN", "t").set("CURSOR_API_KEY", "k");
        sandbox.set("ANTHROPIC_BASE_URL", "http://127.0.0.1:1").set("CLAUDE_CODE_OAUTH_TOKEN", "o");
        trial.run();

        assertThat(cli.call(1).environment()).doesNotContainKey("CURSOR_SKIP_KEYCHAIN");
        assertThat(cli.call(2).environment())
                .containsKeys("CURSOR_AUTH_TOKEN", "CURSOR_API_KEY", "CURSOR_SKIP_KEYCHAIN")
                .doesNotContainKeys("ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN");
    }

    @Test
    void refusesWhatOnlyClaudeTakesAndValuesThatLookLikeFlags() {
        StandIn cli = install(answers("ok"));

        assertThat(trial.run(AgentOptions.builder().effort("high")).error()).contains("effort");
        assertThat(trial.run(brief -> brief.sessionId("--force")).status()).isEqualTo(Status.REFUSED);
        assertThat(cli.calls()).isEmpty();
    }

    @Test
    void healthReadsTheLoginAndNotTheExitCode() {
        String script = "case $1 in --version) echo 2026.08.31-4057e58;; status) echo '%s';; esac";
        install(script.formatted("{\"isAuthenticated\":true,\"userInfo\":{\"email\":\"a@example.invalid\"}}"));
        AgentHealth health = trial.agent().health();
        assertThat(health.version()).isEqualTo("2026.08.31-4057e58");
        assertThat(health.login()).isEqualTo(Login.SUBSCRIPTION);

        install(script.formatted("Not logged in"));
        assertThat(trial.agent().health().login()).isEqualTo(Login.NONE);

        sandbox.set("CURSOR_API_KEY", "k");
        assertThat(trial.agent().health().login()).isEqualTo(Login.API_KEY);
    }

    @Test
    void theModelListComesWholeThroughAFileAndOnlyAGoodOneIsCached() {
        StandIn cli = install("""
                list() { echo 'Available models'; for i in $(seq 600); do echo "model-$i - Model $i"; done; echo 'Tip: use --model'; }
                case $N in
                  1) echo 'No models available for this account.';;
                  2) echo 'Error: Authentication required.' >&2; exit 1;;
                  *) if [ -p /dev/stdout ]; then list | head -c 8192; else list; fi;;
                esac
                """);
        Agent agent = trial.agent();

        assertThat(agent.models().models()).isEmpty();
        assertThat(agent.models().status()).isEqualTo(Status.AUTH_REQUIRED);
        assertThat(agent.models().models()).hasSize(600);
        assertThat(agent.models().complete()).isTrue();
        assertThat(cli.calls()).hasSize(3);
    }
}
