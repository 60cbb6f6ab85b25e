package dev.agentbridge.cli;

import static dev.agentbridge.testing.CursorStream.answers;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Finding jobs again, and the other commands of a day in a terminal. */
class TerminalIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void jobsShowsEachTaskFitsTheScreenAndHasOneRowForAReview() throws IOException {
        sandbox.cursor(answers("Fine."));
        sandbox.commitAll();
        Path elsewhere = Files.createDirectory(sandbox.root().resolve("elsewhere"));
        sandbox.runJar("ask", "cursor", "--cwd", elsewhere.toString(), "Over there " + "日本語".repeat(20));
        sandbox.runJar("ask", "cursor", "\nExplain " + "the retry logic ".repeat(9) + "\nSecond line");
        sandbox.runJar("review", "--reviewer", "cursor:a", "--reviewer", "cursor:b", "Is it safe?");

        assertThat(Jsons.parse(sandbox.runJar("jobs", "--json").stdout()).findValuesAsText("task"))
                .containsExactly(
                        "Is it safe?",
                        "Explain " + "the retry logic ".repeat(9).strip(),
                        "Over there " + "日本語".repeat(20));
        assertThat(sandbox.runJar("jobs", "--here").stdout()).hasLineCount(3).doesNotContain("Over there");
        assertThat(sandbox.runJar("jobs", "last").stderr()).startsWith("task:\n  Is it safe?");
        assertThat(McpClient.start(sandbox).call("bridge_status").answer()).contains(": Is it safe?");
        String jobs = sandbox.jarCommand(List.of(), "jobs").stream()
                .map(StandIn::quote)
                .collect(Collectors.joining(" "));
        assertThat(sandbox.run(sandbox.command(List.of("script", "-qc", "stty cols 72; " + jobs, "/dev/null")), "")
                        .stdout()
                        .lines())
                .allMatch(line -> line.replaceAll("[日本語]", "xx").length() <= 72)
                .anyMatch(line -> line.contains("Explain the retry logic") && line.length() > 68);
    }

    @Test
    void theBareNameOnATerminalShowsTheHelp() {
        String bare = sandbox.jarCommand(List.of()).stream().map(StandIn::quote).collect(Collectors.joining(" "));

        assertThat(sandbox.run(sandbox.command(List.of("script", "-qec", bare, "/dev/null")), "")
                        .stdout())
                .contains("Usage: agent-bridge", "Examples:");
    }

    @Test
    void aHostThatTalksThroughATerminalGetsAServer() {
        String bare = sandbox.jarCommand(List.of()).stream().map(StandIn::quote).collect(Collectors.joining(" "));
        String ping = "{\"jsonrpc\":\"2.0\",\"id\":7,\"method\":\"ping\"}\n";

        assertThat(sandbox.run(sandbox.command(List.of("script", "-qec", bare, "/dev/null")), ping)
                        .stdout())
                .contains("\"result\"")
                .doesNotContain("Usage:");
    }

    @Test
    void aFailedReviewersSectionSpeaksToAPerson() {
        sandbox.git("init", "--quiet");
        sandbox.write("new.txt", "new");
        sandbox.write(".cursor/hooks.json", "{\"hooks\": {\"stop\": [{\"command\": \"true\"}]}}");
        sandbox.cursor(answers("Fine."));
        sandbox.claude(ClaudeStream.answers("Fix it, or have the user add a test."));

        Sandbox.Finished review = sandbox.runJar("review", "--reviewer", "cursor", "--reviewer", "claude:opus");

        assertThat(review.stdout())
                .as("%s", review)
                .contains("Ask another agent instead, or add", "or have the user add a test");
        assertThat(review.stderr()).contains("> starting claude:opus", "agent: cursor + claude:opus, plan mode");
    }

    @Test
    void wrongUsageThatOnlyABackgroundWorkerFindsAlsoExitsWithTwo() {
        sandbox.cursor("");

        Sandbox.Finished ask = sandbox.runJar("ask", "cursor", "--background", "--write", "--retries", "1", "Go.");

        assertThat(ask.exitCode()).isEqualTo(2);
        assertThat(ask.stderr()).contains("--verify or --isolate");
    }

    @Test
    void jsonHasTheAnswerAndWaitingInputIsLeftUnread() {
        StandIn cursor = sandbox.cursor(answers("Fine."));
        String ask = sandbox.jarCommand(List.of(), "ask", "cursor", "--json", "Look").stream()
                .map(StandIn::quote)
                .collect(Collectors.joining(" "));

        List<String> lines = sandbox.run(sandbox.command(List.of("sh", "-c", ask + "; cat")), "the loop's\n")
                .stdout()
                .lines()
                .toList();

        JsonNode job = Jsons.parse(lines.get(0));
        assertThat(lines).endsWith("the loop's");
        assertThat(cursor.call(1).stdin()).doesNotContain("loop's");
        assertThat(job.path("receipt").asText()).contains("was not sent");
        assertThat(Jsons.parse(sandbox.runJar("jobs", job.path("jobId").asText(), "--json")
                                .stdout())
                        .toString())
                .contains("\"status\":\"ok\"", "\"answer\":\"Fine.\"", "\"inputTokens\":100", "\"sessionId\":");
    }

    @ParameterizedTest
    @CsvSource({
        "'', +staged +unsaved, +committed",
        "--staged, +staged, +unsaved",
        "main, +committed +unsaved, +theirs",
        "main...work, +committed, +staged"
    })
    void aReviewTakesTheDiffThatItIsAskedFor(String range, String shown, String hidden) {
        StandIn cursor = sandbox.cursor(answers("Fine."));
        sandbox.git("init", "-qb", "main");
        sandbox.commitAll();
        sandbox.git("branch", "work");
        sandbox.write("theirs", "theirs\n");
        sandbox.commitAll();
        sandbox.git("checkout", "-q", "work");
        sandbox.write("a", "committed\n");
        sandbox.commitAll();
        sandbox.write("b", "staged\n");
        sandbox.git("add", "b");
        sandbox.write("c", "unsaved\n");

        Sandbox.Finished review = sandbox.runJar(("review " + range).split(" ", 0));

        assertThat(review.stdout()).as("%s", review).contains("## cursor\n\nFine.");
        assertThat(cursor.call(1).stdin()).contains(shown.split(" ", 0)).doesNotContain(hidden);
    }

    @Test
    void modelsAndCompletion() {
        assertThat(sandbox.runJar("models", "claude").stdout().lines()).contains("opus - Opus");
        assertThat(sandbox.runJar("models").stdout().lines()).contains("claude:opus - Opus");
        sandbox.write("completion", sandbox.runJar("completion").stdout());

        String script =
                "source completion; COMP_WORDS=(agent-bridge ask --back); COMP_CWORD=2; COMP_LINE='agent-bridge ask --back'; _complete_agent-bridge; echo $COMPREPLY";

        assertThat(sandbox.run(sandbox.command(List.of("bash", "-c", script)), "")
                        .stdout())
                .isEqualTo("--background\n");
    }

    @Test
    void timesAreLocal() {
        sandbox.set("TZ", "Asia/Tokyo").cursor(answers("Fine."));
        McpClient client = McpClient.start(sandbox);
        client.call("ask_cursor", "task", "a");

        String started = Jsons.parse(sandbox.runJar("jobs", "--json").stdout())
                .at("/0/startedAt")
                .asText();
        assertThat(started).endsWith("+09:00");
        assertThat(client.call("bridge_status").answer())
                .containsPattern("started \\w+ \\d+ \\w+ " + started.substring(11, 16));
    }
}
