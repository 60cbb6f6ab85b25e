package dev.agentbridge.core;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Cursor said or asked reaches the caller, and what its CLI said is never taken for an answer. */
class NothingLostIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aSkippedQuestionIsInTheReceipt() {
        JsonNode args = Jsons.parse("""
                {"questions": [{"id": "q", "prompt": "Delete the 40 rows?", "options": [{"label": "Yes"}, {"label": "No"}]}]}
                """);
        JsonNode skipped = Jsons.parse("{\"rejected\": {\"reason\": \"Questions skipped by the user\"}}");
        sandbox.cursor(StandIn.print(
                        CursorStream.toolStarted("1", "askQuestionToolCall", args),
                        CursorStream.toolCompleted("1", "askQuestionToolCall", args, skipped))
                + CursorStream.answers("Deleted."));

        assertThat(ask().receipt()).containsOnlyOnce("Delete the 40 rows? (Yes / No)");
    }

    @Test
    void earlierMessagesAreStepsAndTheReceiptSaysWhenTheyAreMostOfIt() {
        String key = "sk-ant-api03-" + "a1B2".repeat(24);
        String report = "A finding. ".repeat(40) + key + "\u001b[2J\nThe end.";
        sandbox.cursor("[ $N = 1 ] && " + StandIn.print(CursorStream.message(report))
                + StandIn.print(CursorStream.toolStarted("1", "readToolCall", Jsons.object("path", "a.txt")))
                + CursorStream.answers("See above."));

        McpClient.Result result = ask();

        assertThat(result.answer()).isEqualTo("See above.");
        assertThat(result.receipt()).contains("view steps");
        assertThat(sandbox.runHere("jobs", result.jobId(), "--steps").stdout())
                .isEqualTo("said: " + "A finding. ".repeat(40) + "[REDACTED]\n  The end.\nRead a.txt\n");
        assertThat(ask().receipt()).doesNotContain("view steps");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            Error: RetriableError: Connection stalled                ; failed
            Error: ActionRequiredError: Weekly usage limit reached.  ; usage_limit
            The log ends in Error: RetriableError: Connection stalled ; ok
            Error: TypeError: x is not a function                    ; ok
            """)
    void theClisErrorIsNoAnswer(String message, String status) {
        sandbox.cursor(CursorStream.answers(message));

        McpClient.Result result = ask();

        assertThat(result.status()).isEqualTo(status);
        String shown = status.equals("usage_limit")
                ? result.answer() + sandbox.runHere("jobs", "last", "--full").stderr()
                : result.text();
        assertThat(shown).containsOnlyOnce(message);
    }

    @ParameterizedTest
    @CsvSource({
        "generateImage, description, failed",
        "writeCanvas, name, failed",
        "readMcpResource, downloadPath, failed",
        "readMcpResource, uri, ok"
    })
    void aToolThatWritesStopsAReadOnlyRun(String tool, String argument, String status) {
        sandbox.cursor(StandIn.print(CursorStream.toolStarted("1", tool + "ToolCall", Jsons.object(argument, "x")))
                + CursorStream.answers("Done."));

        assertThat(ask().status()).isEqualTo(status);
    }

    private McpClient.Result ask() {
        return McpClient.start(sandbox).call("ask_cursor", "task", "Go.");
    }
}
