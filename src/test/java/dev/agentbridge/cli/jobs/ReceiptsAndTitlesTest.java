package dev.agentbridge.cli.jobs;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.cli.Commands;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.text.LocalTimes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReceiptsAndTitlesTest {
    private static final String RAW =
            "Error: ActionRequiredError: You've hit your usage limit. spendLimits: [50,100,200]";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aFailedWriteFitsTwentyLinesAndTheRestIsOneCommandAway() {
        sandbox.cursor("for n in $(seq 50); do echo x > f$n; done\n" + CursorStream.answers("Done."));

        Sandbox.Finished asked =
                run("ask", "cursor", "--write", "--verify", "seq 700; echo FAIL here; seq 701 1400; false", "Go");

        assertThat(asked.stderr()
                        .substring(asked.stderr().indexOf("The agent finished"))
                        .lines())
                .hasSize(20)
                .contains("  FAIL here")
                .anyMatch(line -> line.matches("To see .*: agent-bridge jobs \\S+ --full"));
        assertThat(run("jobs", "last", "--full").stderr()).contains("\n  1\n", "\n  1400\n", "added f9 ", "diff --git");
        assertThat(Jsons.parse(run("jobs", "last", "--json").stdout())
                        .get("receipt")
                        .asText())
                .contains("diff --git", "\n  1\n");
    }

    @Test
    void jobsAreListedByTitleAndJsonKeepsTheTasksFirstLine() {
        sandbox.cursor(CursorStream.answers("Done."));
        run("ask", "cursor", "Repository root: /x\nGoal: Add a clamp");
        run("ask", "cursor", "--title", "Parser " + "語".repeat(80), "Fix it");
        run("ask", "cursor", "--continue-from", "last", "Carry on.");

        assertThat(Jsons.parse(run("jobs", "--json").stdout()))
                .extracting(job -> job.get("title").asText().substring(0, 6) + "/"
                        + job.get("task").asText())
                .containsExactly("Parser/Carry on.", "Parser/Fix it", "Add a /Repository root: /x");
        sandbox.set("CLAUDE_PROJECT_DIR", sandbox.workspace()).set("COLUMNS", "80");
        assertThat(run("jobs").stdout().lines())
                .allMatch(line -> line.replace("語", "xx").length() <= 74)
                .anyMatch(line -> line.endsWith("Add a clamp"));
    }

    @Test
    void sinceKeepsTheJobsOfThatSpan() {
        sandbox.cursor(CursorStream.answers("Done."));
        run("ask", "cursor", "Recent");

        assertThat(run("jobs", "--since", "12h").stdout()).contains("Recent");
        assertThat(run("jobs", "--since", "2999-01-01").stdout()).startsWith("No jobs since");
        assertThat(run("jobs", "--since", "soon").exitCode()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {RAW, "Half done.\n\n" + RAW})
    void aRawLimitIsOnlyInTheWholeReceipt(String lastMessage) {
        sandbox.cursor(StandIn.print(
                CursorStream.init(),
                CursorStream.message("Looking."),
                CursorStream.toolStarted("1", "readToolCall", object("path", "a")),
                CursorStream.message(lastMessage),
                CursorStream.result(lastMessage)));
        StandIn claude = sandbox.claude(ClaudeStream.answers("Done."));
        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"cursor\", \"claude\"]}");

        Sandbox.Finished asked = run("ask", "cursor", "Go");

        assertThat(asked.stderr()).contains("handed over: cursor", "To see the vendor's own message");
        assertThat(asked
                        + run("jobs", "last", "--steps").stdout()
                        + claude.calls().stream().map(StandIn.Call::stdin).toList())
                .contains("Looking.")
                .doesNotContain("spendLimits");
        assertThat(run("jobs", "last", "--full").stderr()).contains("cursor said:\n  " + RAW);
    }

    @Test
    void statusSaysWhichPlanIsBackFirst() {
        sandbox.cursor("echo 'ActionRequiredError: Weekly usage limit reached. It resets in 5 days.' >&2; exit 1");
        sandbox.claude("");
        run("ask", "cursor", "Go");
        assertThat(run("status").stdout()).doesNotContain("Every plan");
        Instant reset = Instant.now().plus(Duration.ofHours(2));
        sandbox.write(
                sandbox.state().resolve("caps/claude.json"),
                object(
                                "format",
                                1,
                                "readAt",
                                Instant.now().toString(),
                                "caps",
                                List.of(object("window", "five_hour", "share", 1, "resetsAt", reset.toString())))
                        .toString());

        assertThat(run("status").stdout())
                .containsPattern("At its limit; it can work again from .*, or from .* if you raise the limit\\.")
                .containsPattern(
                        "Every plan is at its limit. claude is back first, at .*" + LocalTimes.of(reset, reset));
    }

    @Test
    void onlyAWriterIsToldThatItsProcessesEndAndTheReceiptStartsThemAgain() {
        String command = "mkdir -p web; cd web; PORT=4000 sleep 120 >/dev/null 2>&1 &";
        StandIn cursor = sandbox.cursor(StandIn.print(
                        CursorStream.init(),
                        CursorStream.toolCompleted(
                                "1", "shellToolCall", object("command", command), object("success", object())))
                + "(" + command + ")\n" + CursorStream.finishes("Running."));

        run("ask", "cursor", "--write", "Start it");
        String receipt = run("jobs", "last").stderr();
        run("ask", "cursor", "Look");

        assertThat(cursor.call(1).stdin()).contains("Every process that you start is ended");
        assertThat(cursor.call(2).stdin()).isEqualTo("Look");
        assertThat(receipt).contains("start it again: cd " + sandbox.workspace() + "/web && PORT=4000 sleep 120\n");
    }

    @Test
    void aSessionOpensOnItsOwnLoginButNotFromAPrivateCopy() {
        sandbox.claude(ClaudeStream.answers("Done."));
        sandbox.set("CLAUDE_CONFIG_DIR", sandbox.home().resolve("work"));

        assertThat(run("ask", "claude", "Go").stderr())
                .contains("open as a conversation: CLAUDE_CONFIG_DIR=" + sandbox.home() + "/work claude --resume "
                        + ClaudeStream.SESSION);
        assertThat(run("ask", "claude", "--write", "--isolate", "Go").stderr())
                .contains("status: ok")
                .doesNotContain("--resume");
    }

    @Test
    void aWriterGetsAllOfALongReview() {
        StandIn cursor = sandbox.cursor(CursorStream.answers("First finding. " + "More. ".repeat(1000)));
        sandbox.write("a", "1");
        sandbox.commitAll();
        sandbox.write("a", "2");

        assertThat(run("review", "--reviewer", "cursor").stderr()).contains("--write --continue-from");
        run("ask", "cursor", "--write", "--continue-from", "last", "Fix these findings.");

        assertThat(cursor.call(2).stdin()).contains("First finding.");
    }

    @Test
    void anEndedProcessShowsNothingOfAWithheldFile() {
        sandbox.write(".env", "DB_PW=swordfish-77aa\nSTRIPE=abcd1234efgh5678\n");
        sandbox.write("serve.sh", "sleep 120");
        String start = ". ./.env; sh serve.sh -p$DB_PW $STRIPE >/dev/null 2>&1 &";
        sandbox.write("start.sh", start);
        sandbox.cursor("sh start.sh\n" + CursorStream.answers("Running."));

        assertThat(run("ask", "cursor", "--write", "--verify", "sh start.sh", "Go")
                        .stderr())
                .contains("ended 2 processes", "hidden value filled in: sh serve.sh '-p[REDACTED]' '[REDACTED]'")
                .doesNotContain("swordfish", "abcd1234");
    }

    @Test
    void theCommandToCarryOnRunsTheSameCheck() {
        sandbox.cursor("echo x >> a\n" + CursorStream.answers("Done."));

        assertThat(run("ask", "cursor", "--write", "--verify", "exit 3", "--retries", "1", "Go")
                        .stderr())
                .contains("round 2: verify failed with exit code 3", "To carry on with the same check");
        assertThat(run("ask", "cursor", "--write", "--continue-from", "last", "Carry on.")
                        .stderr())
                .contains("verify: exit code 3");
    }

    @Test
    void aResetWithoutAnHourIsShownWithoutOne() {
        sandbox.cursor("echo \"You've hit your usage limit. It resets on 1/17/2999.\" >&2; exit 1");

        assertThat(run("ask", "cursor", "Go").stderr()).contains("work again from Thu 17 Jan 2999.");
        assertThat(run("status").stdout()).contains("work again from Thu 17 Jan 2999,");
    }

    private Sandbox.Finished run(String... arguments) {
        return Commands.run(sandbox, arguments);
    }
}
