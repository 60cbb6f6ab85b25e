package dev.agentbridge.cli.setup.selftest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.Wiring;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.Report;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LiveCheckTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final ByteArrayOutputStream progress = new ByteArrayOutputStream();

    @Test
    void aCliThatKeepsEveryAssumptionPassesWithoutSeeingTheUsersFiles() {
        StandIn cursor = sandbox.cursor(ActingCursor.script("", ""));

        String report = check();

        assertThat(rowsThatAreNotOk(report)).isEmpty();
        assertThat(report).contains("version 2026.11.19-4057e58, logged in", "3 models, 1 marked (NO ZDR)");
        assertThat(tasksOf(cursor)).hasSize(5).allSatisfy(task -> {
            assertThat(task.workingDirectory()).startsWithRaw(sandbox.temp());
            assertThat(task.arguments()).containsAnyOf("own", "agent-bridge-no-such-model");
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            no-version      | warn cursor
            odd-status      | warn cursor
            no-models       | FAIL models
            cut-models      | FAIL models
            crash           | FAIL read; skip the rest
            no-read         | FAIL read
            no-start        | FAIL start event
            no-usage        | warn usage
            other-tool-keys | FAIL read events; FAIL edit events; FAIL command events
            forgets         | FAIL resume
            new-session     | FAIL resume
            repeats         | FAIL streamed text
            writes-unseen   | FAIL read-only
            tries-to-edit   | warn read-only
            no-edit         | FAIL write
            no-command      | FAIL command
            edits-for-command | FAIL command
            offline         | warn unknown model
            old-flags       | warn flags
            any-model       | FAIL unknown model
            """)
    void aBrokenAssumptionShowsInItsOwnRow(String fault, String rows) {
        sandbox.cursor(ActingCursor.script(fault, ""));

        assertThat(rowsThatAreNotOk(check())).isEqualTo(rows);
    }

    @Test
    void aLimitEndsTheTasksAndNoOtherAgentTakesThemOver() {
        configure("{\"fallback\": [\"cursor\", \"claude\"]}");
        StandIn cursor = sandbox.cursor(ActingCursor.script("limit", ""));
        StandIn claude = sandbox.claude(ClaudeStream.answers("42, " + ActingCursor.PRIVATE));

        String report = check();

        assertThat(rowsThatAreNotOk(report)).startsWith("FAIL resume; skip read-only; skip write; skip unknown model");
        assertThat(report).containsPattern("ok +question +17 \\+ 25 = 42");
        assertThat(tasksOf(cursor)).hasSize(2);
        assertThat(tasksOf(claude)).singleElement().matches(call -> call.stdin().contains("17 + 25"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"allowed_agents": ["claude"]}                               | 0 | allowed_agents | skip read; skip the rest; skip question
            {"allowed_roots": ["WORKSPACE"]}                             | 1 | allowed_roots  | skip read; skip the rest
            {"read_only": true}                                          | 4 | read_only      | skip write
            {"require_zdr": true, "default_model": {"cursor": "leaky"}}  | 0 | require_zdr    | skip read; skip the rest; skip question
            {"require_zdr": true, "default_model": {"cursor": "safe"}}   | 4 | a write        | skip unknown model
            """)
    void theUsersRulesHold(String config, int tasks, String explanation, String rows) {
        configure(config.replace("WORKSPACE", sandbox.workspace().toString()));
        StandIn cursor = sandbox.cursor(ActingCursor.script("", ""));

        assertThat(rowsThatAreNotOk(check())).isEqualTo(rows);
        assertThat(tasksOf(cursor)).hasSize(tasks);
        assertThat(progress.toString(UTF_8)).contains(explanation);
    }

    /** Whatever happens, the report must hold nothing private, and the scratch repository must be gone. */
    private String check() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(
                InputStream.nullInputStream(),
                new PrintStream(out, true, UTF_8),
                new PrintStream(progress, true, UTF_8),
                false);
        try (Wiring wiring = new Wiring(Wiring.VENDORS)) {
            Invocation invocation = wiring.invocation(sandbox.environment(), terminal);
            assertThat(new LiveCheck(invocation).run(new Report(invocation))).isTrue();
        }

        String report = out.toString(UTF_8);
        assertThat(report).doesNotContain(ActingCursor.PRIVATE, "/", CursorStream.SESSION);
        assertThat(sandbox.temp()).isEmptyDirectory();
        return report;
    }

    private void configure(String json) {
        sandbox.write(sandbox.state().resolve("config.json"), json);
    }

    private static List<StandIn.Call> tasksOf(StandIn cli) {
        return cli.calls().stream().filter(call -> !call.stdin().isBlank()).toList();
    }

    private static String rowsThatAreNotOk(String report) {
        return String.join(
                "; ",
                report.lines()
                        .filter(line -> line.matches("(FAIL|warn|skip) .*"))
                        .map(line ->
                                line.substring(0, 5) + line.substring(5, 24).strip())
                        .toList());
    }
}
