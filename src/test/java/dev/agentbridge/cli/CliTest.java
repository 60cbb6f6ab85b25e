package dev.agentbridge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.config.Version;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CliTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void printsItsVersion() {
        assertThat(Commands.run(sandbox, "--version"))
                .isEqualTo(new Finished(0, "agent-bridge " + Version.NUMBER + "\n", ""));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "install",
                "uninstall",
                "init",
                "doctor",
                "ask",
                "jobs",
                "queue",
                "undo",
                "redo",
                "steer",
                "cancel",
                "review",
                "models",
                "completion",
                "stats",
                "acp",
                "proxy"
            })
    void everyCommandIsListedAndHasHelp(String command) {
        assertThat(Commands.run(sandbox, "--help").stdout()).containsPattern("(?m)^  " + command + " +[A-Z]");
        Finished help = Commands.run(sandbox, command, "--help");
        assertThat(help.exitCode()).isZero();
        assertThat(help.stdout()).startsWith("Usage: agent-bridge " + command);
        assertThat(sandbox.home()).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            docter                             | doctor
            --live                             | works only with --self-test
            ask cursor                         | TASK
            ask gemini hi                      | Name cursor, claude or codex
            ask cursor --wrte hi               | Unknown option: '--wrte'
            ask cursor --wrte                  | Unknown option: '--wrte'
            ask cursor two words               | Put it in quotes
            ask cursor --timeout 0 hi          | 1 to 3600
            ask cursor --web hi                | claude and codex only
            ask claude --max-budget-usd 0 hi   | above 0
            jobs --diff                        | need a job id
            redo --all                         | Unknown option
            """)
    void wrongUsageExitsWithTwo(String commandLine, String message) {
        Finished finished = Commands.run(sandbox, commandLine.split(" "));
        assertThat(finished.exitCode()).isEqualTo(2);
        assertThat(finished.stdout()).isEmpty();
        assertThat(finished.stderr()).contains(message, "--help");
    }

    @Test
    void aRefusalIsOneLineAndExitsWithOne() {
        Finished finished = Commands.run(sandbox, "init", "~");
        assertThat(finished.exitCode()).isOne();
        assertThat(finished.stderr()).hasLineCount(1).contains("never the home directory");
    }

    @Test
    void theDoctorGivesAFixForEachFailure() {
        sandbox.claude(
                "[ \"$1\" = auth ] || { echo '2.1.358 (Claude Code)'; exit; }\necho '{\"loggedIn\":false,\"authMethod\":\"none\"}'; exit 1");
        sandbox.set("AGENT_BRIDGE_LOG", sandbox.workspace()).set("AGENT_BRIDGE_DEPTH", 1);

        Finished doctor = Commands.run(sandbox, "doctor", "--json");

        assertThat(doctor.exitCode()).isOne();
        assertThat(Jsons.parse(doctor.stdout())
                        .get("checks")
                        .valueStream()
                        .filter(check -> check.get("status").asText().equals("failed")))
                .allSatisfy(check -> assertThat(check.get("fix").textValue()).isNotBlank())
                .extracting(check -> check.get("name").asText())
                .containsExactly("claude", "depth guard", "launcher", "Claude Code server", "log");
    }

    @Test
    void theDoctorSeesAMissingGitAndACliThatCannotRun() {
        sandbox.set("PATH", sandbox.bin()).write(sandbox.bin().resolve("cursor-agent"), "");

        assertThat(Commands.run(sandbox, "doctor").stdout())
                .containsPattern("warn +git +.*no undo")
                .containsPattern("FAIL +cursor +.*not executable");
    }

    @Test
    void theDoctorChecksTheMcpServersOwnVariables() {
        sandbox.set("AGENT_BRIDGE_WAIT_SECONDS", "soon");

        assertThat(Commands.run(sandbox, "doctor").stdout())
                .containsPattern("FAIL +settings +AGENT_BRIDGE_WAIT_SECONDS");
    }

    @Test
    void statsAccountsForCallsThatItsTableLeavesOut() {
        Commands.run(sandbox, "ask", "cursor", "Hello.");
        Commands.run(sandbox, "undo", "unknown");

        assertThat(Commands.run(sandbox, "stats").stdout()).containsPattern("^2 calls in .*, 1 of them to no agent");
    }

    @Test
    void coloursOnlyATerminalAndHonoursNoColor() {
        sandbox.set("TERM", "xterm");
        assertThat(Commands.run(sandbox, "", true, "doctor").stdout()).contains("\u001b[31mFAIL");
        assertThat(Commands.run(sandbox, "", false, "doctor").stdout()).doesNotContain("\u001b");
        sandbox.set("NO_COLOR", "1");
        assertThat(Commands.run(sandbox, "", true, "doctor").stdout())
                .contains("FAIL")
                .doesNotContain("\u001b");
    }
}
