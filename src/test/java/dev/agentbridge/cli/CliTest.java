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

class CliTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void printsItsVersion() {
        assertThat(Commands.run(sandbox, "--version"))
                .isEqualTo(new Finished(0, "agent-bridge " + Version.NUMBER + "\n", ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            docter                                  | Unknown command: 'docter'. Did you mean `agent-bridge doctor`?
            hand-off                                | Did you mean `agent-bridge handoff`?
            version                                 | Did you mean `agent-bridge --version`?
            cursor hi                               | Did you mean `agent-bridge ask cursor`?
            retry q1                                | Did you mean `agent-bridge queue retry`?
            queue ad hi                             | Did you mean `agent-bridge queue add`?
            help queue remvoe                       | Did you mean `agent-bridge queue remove`?
            --selftest                              | Did you mean --self-test?
            --live                                  | works only with --self-test
            ask cursor                              | TASK is missing
            ask gemini hi                           | AGENT must be cursor, claude, codex or auto, not 'gemini'.
            ask cusror hi                           | Did you mean cursor?
            ask cursor --wirte hi                   | Unknown option: '--wirte'. Did you mean --write?
            ask --wirte cursor hi                   | Did you mean --write?
            ask cursor --wrte                       | Unknown option: '--wrte'
            ask cursor --continue_from              | Did you mean --continue-from?
            ask cursor two words                    | Put it in quotes
            ask cursor hi --model                   | --model needs a value
            ask cursor --title a --title b hi       | --title can be given only once
            ask cursor --write=please hi            | --write takes no value
            ask cursor --timeout 0 hi               | 1 to 3600
            ask cursor --timeout 5m hi              | --timeout takes a whole number, not '5m'
            ask cursor --web hi                     | --web is for claude and codex only
            ask cursor --verify true hi             | --verify is for a task that changes files, so it needs --write
            ask cursor --hold hi                    | --hold is for a task that changes files
            ask cursor --isolate hi                 | --isolate is for a task that changes files
            ask cursor --retries 1 hi               | --retries is for a task that changes files
            ask cursor --write --retries 1 hi       | so it needs --verify or --isolate
            ask cursor --model=-x hi                | is not a model id
            ask cursor -                            | The task is empty
            ask auto:opus hi                        | auto takes no account or model
            ask auto --model opus hi                | auto takes no --model
            ask claude --effort hihg hi             | Did you mean high?
            ask claude --schema {oops hi            | --schema: the schema is not valid JSON
            ask claude --max-budget-usd 0 hi        | above 0
            queue add --verify true hi              | so it needs --write
            queue add --agent codx hi               | Did you mean codex?
            queue add --lsit TODO.md                | Did you mean --list?
            review --reviewer claud                 | Did you mean claude?
            handoff --to curser                     | Did you mean cursor?
            models codx                             | Did you mean codex?
            acp --agent claud                       | Did you mean claude?
            jobs --diff                             | need a job id
            jobs --folow                            | Did you mean --follow?
            doctor json                             | Unexpected argument: 'json'. Did you mean --json?
            steer last go on                        | Put an argument that has spaces in quotes
            ask hi                                  | AGENT is missing
            ask cursor --mode write hi              | To allow edits, pass --write.
            queue add cursor hi                     | pass --agent cursor
            queue list                              | To see the tasks, run `agent-bridge queue`.
            jobs --since yesterday                  | --since takes a span such as 30m
            proxy --port abc                        | --port takes a number from 0 to 65535 or the word project, not 'abc'.
            redo --all                              | Unknown option
            """)
    void wrongUsageExitsWithTwo(String commandLine, String message) {
        Finished finished = Commands.run(sandbox, commandLine.split(" "));
        assertThat(finished.exitCode()).isEqualTo(2);
        assertThat(finished.stdout()).isEmpty();
        assertThat(finished.stderr()).contains(message, "--help");
    }

    @Test
    void aMistakeNeverRepeatsAnOptionsValueOrSuggestsAHiddenCommand() {
        assertThat(Commands.run(sandbox, "proxy", "--key=hunter2").stderr())
                .contains("'--key'")
                .doesNotContain("hunter2");
        assertThat(Commands.run(sandbox, "proxy", "--key", "hunter2").stderr()).doesNotContain("hunter2");
        assertThat(Commands.run(sandbox, "plugn").stderr())
                .contains("Unknown command")
                .doesNotContain("Did you mean");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ask cursor --session lost hi        | Leave out --session to start a new session.
            ask cursor --continue-from lost hi  | --continue-from: There is no job
            ask cursor --write --cwd ~ hi       | Run this in the project's folder.
            ask cursor --cwd lost hi            | Give the path of the project's folder.
            queue add --agent cursor --write --cwd ~ hi | Run this in the project's folder.
            review                              | Run this in one.
            """)
    void aRefusalSpeaksOfFlagsAndExitsWithOne(String commandLine, String message) {
        sandbox.cursor("");

        Finished finished = Commands.run(sandbox, commandLine.split(" "));

        assertThat(finished.exitCode()).isOne();
        assertThat(finished.stderr()).contains(message).doesNotContain("session_id", "continue_from", " cwd");
    }

    @Test
    void aTaskInPlaceOfACommandIsLedToAsk() {
        assertThat(Commands.run(sandbox, "Fix the cart").stderr()).contains("agent-bridge ask AGENT");
    }

    @Test
    void aBrokenSchemaIsExplainedWithoutTheParsersSettings() {
        assertThat(Commands.run(sandbox, "ask", "claude", "--schema", "{", "hi").stderr())
                .contains("not valid JSON")
                .doesNotContain("StreamReadFeature");
    }

    @Test
    void whatACliSaidIsNeverReworded() {
        sandbox.cursor("echo 'Pay up, or have the user add a card.' >&2; exit 1");

        assertThat(Commands.run(sandbox, "ask", "cursor", "hi").stderr()).contains("or have the user add a card");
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

        assertThat(Commands.run(sandbox, "stats").stdout())
                .containsPattern("^2 calls in .*, including 1 that needed no agent");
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
