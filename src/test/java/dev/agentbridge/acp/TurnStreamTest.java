package dev.agentbridge.acp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentEvent.Progress;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.testing.FailedWrite;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TurnStreamTest {
    private final List<JsonNode> sent = new ArrayList<>();
    private TurnWriter writer;
    private TurnStream stream;

    @BeforeEach
    void open(@TempDir Path directory) {
        Redaction redaction = Redaction.KEYS_ONLY;
        writer = new TurnWriter(new ChatHistory(directory)::nextTurn);
        stream = new TurnStream(sent::add, writer, redaction, directory);
    }

    @AfterEach
    void close() {
        writer.close();
    }

    @Test
    void adjacentMessagesAreSetApartAndTheAnswerIsNotRepeated() {
        stream.on(new AgentEvent.Text("One", true));
        stream.on(new AgentEvent.Text(".", false));
        stream.on(new AgentEvent.Text("Two.", true));
        stream.finish("Two.");

        assertThat(Editor.text(sent, Updates.MESSAGE)).isEqualTo("One.\n\nTwo.");
    }

    @Test
    void anAnswerThatWasNeverStreamedIsSent() {
        stream.finish("Only in the result.");

        assertThat(Editor.text(sent, Updates.MESSAGE)).isEqualTo("Only in the result.");
    }

    @Test
    void everyCallIsAnnouncedOnceAndNoneIsLeftRunning() {
        stream.on(new AgentEvent.Notice("waiting for a slot", AgentEvent.Notice.Kind.WAIT));
        stream.on(new AgentEvent.Notice("starting cursor"));
        stream.on(new AgentEvent.Started(null, null));
        stream.on(new AgentEvent.Notice("Reconnecting"));
        stream.on(new AgentEvent.ToolFinished(
                new ToolCall("1", ToolCall.Kind.EXECUTE, "Unannounced", null, null), ToolCall.Result.DENIED, "```\nx"));
        stream.on(new AgentEvent.BackgroundTask("1", "Build", Progress.IN_PROGRESS));
        stream.on(new AgentEvent.BackgroundTask("1", "Build", Progress.COMPLETED));
        stream.on(new AgentEvent.BackgroundTask("2", "Serve", Progress.IN_PROGRESS));
        stream.finish("");

        assertThat(sent)
                .extracting(update -> update.get("sessionUpdate").asText() + " "
                        + update.get("title").asText() + " "
                        + update.get("status").asText())
                .containsExactly(
                        "tool_call Waiting for a slot in_progress",
                        "tool_call_update Waiting for a slot completed",
                        "tool_call Unannounced failed",
                        "tool_call Build in_progress",
                        "tool_call_update Build completed",
                        "tool_call Serve in_progress",
                        "tool_call_update Serve failed");
        assertThat(sent.get(2).at("/content/0/content/text").asText()).isEqualTo("````\n```\nx\n````");
    }

    @Test
    void aReceiptFitsTwentyLinesWithItsTitleAndErrorAndGivesEachCommandOnce() {
        Outcome failed = FailedWrite.outcome();
        Outcome job = failed.withEnding(failed.ending().withNotes(List.of()).withEndedProcesses(List.of()));

        TurnReport.showReceipt(job, stream);

        String shown = sent.get(0).get("title").asText() + "\n"
                + sent.get(0).at("/content/0/content/text").asText() + "\n" + TurnReport.cause(job);
        assertThat(shown).containsOnlyOnce("--diff").contains("verify: exit code 1");
        assertThat(shown.lines()).hasSizeLessThanOrEqualTo(20);
    }
}
