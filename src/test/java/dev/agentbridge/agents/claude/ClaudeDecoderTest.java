package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.Jsons.object;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Replay;
import dev.agentbridge.agents.Trial;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentEvent.ToolFinished;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.BriefBuilder;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Source;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.process.Exit;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Replays trimmed recordings of Claude Code 2.1.358, made against the mock API. */
class ClaudeDecoderTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Agent claude;

    @BeforeEach
    void install() {
        sandbox.claude("");
        claude = new Trial(sandbox, Claude.VENDOR).agent();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            background-subagent-two-results  |   0 | OK            | main turn 3          |
            resumed-after-sigterm-two-results|   0 | OK            | Hello from the mock. |
            retry-then-success               |   0 | OK            | ok                   |
            rate-limit-warning               |   0 | OK            | ok                   |
            structured                       |   0 | OK            | {"name":"Ada"}       |
            empty-result                     |   0 | FAILED        | THE REAL ANSWER      | empty answer
            structured-never-produced        |   0 | FAILED        | no json              | without the structured output
            killed-sigint                    |   0 | FAILED        |                      | stopped from outside
            killed-sigterm                   | 143 | FAILED        |                      | code 143 without a result
            error-429                        |   1 | FAILED        |                      | per-minute rate limit
            error-529                        |   1 | FAILED        |                      | Overloaded
            error-max-budget                 |   1 | FAILED        | partial              | maximum budget
            error-resume-unknown             |   1 | FAILED        |                      | No conversation found
            error-unknown-model              |   1 | FAILED        |                      | no-such-model
            error-401-oauth                  |   1 | AUTH_REQUIRED |                      | token has expired
            error-not-logged-in              |   1 | AUTH_REQUIRED |                      | /login
            error-credit-balance             |   1 | USAGE_LIMIT   |                      | Credit balance
            error-usage-limit                |   1 | USAGE_LIMIT   |                      | resets 12:44pm
            """)
    void classifies(String recording, int exitCode, Status status, String answer, String error) {
        AgentOptions options = AgentOptions.builder()
                .schema(recording.startsWith("structured") ? "{\"type\":\"object\"}" : null)
                .build();

        Ending ending = Replay.of(claude, brief().options(options).build(), lines(recording), exitCode)
                .ending();

        assertThat(ending.status()).isEqualTo(status);
        assertThat(ending.answer().lines().findFirst()).isEqualTo(Optional.ofNullable(answer));
        assertThat(String.valueOf(ending.error())).contains(String.valueOf(error));
    }

    @Test
    void aResumedCallCostsOnlyItsOwnShare() {
        Ending ending = Replay.of(claude, brief().sessionId("s").build(), lines("resumed"), 0)
                .ending();
        assertThat(ending.usage().costUsd()).isCloseTo(0.0004, within(1e-9));
        assertThat(ending.sessionCostUsd()).isCloseTo(0.0008, within(1e-9));

        Ending olderCli = Replay.of(claude, brief().sessionId("s").build(), List.of(ClaudeStream.result("ok")), 0)
                .ending();
        assertThat(olderCli.usage().costUsd()).isNull();
        assertThat(olderCli.sessionCostUsd()).isEqualTo(0.25);
    }

    @Test
    void aLimitHasItsResetTimeAndAWarningHasOnlyCaps() {
        Instant reset = Instant.ofEpochSecond(1798202697);
        Ending limited = replay("error-usage-limit").ending();
        assertThat(limited.limitResetsAt()).isEqualTo(reset);
        assertThat(limited.caps()).containsExactly(new CapUse("five_hour", 1, reset));

        Ending warned = replay("rate-limit-warning").ending();
        assertThat(warned.limitResetsAt()).isNull();
        assertThat(warned.caps()).extracting(CapUse::window).containsExactlyInAnyOrder("five_hour", "seven_day");
    }

    @Test
    void namesDenialsSourcesAndEdits() {
        assertThat(replay("denied-write").ending().denied()).containsExactly("Bash touch x");
        assertThat(replay("search").ending().sources())
                .containsExactly(new Source("Example", "https://example.com/java"));
        assertThat(replay("write-mode").events(ToolFinished.class))
                .extracting(finished -> finished.call().edit())
                .containsExactly(null, new ToolCall.Edit("alpha", "omega"), new ToolCall.Edit(null, "x\n"), null, null);
    }

    @Test
    void aConversationThatTheCliNoLongerHasIsLost() {
        Ending lost = replay("error-resume-unknown").ending();

        assertThat(lost.sessionLost()).isTrue();
        assertThat(lost.sessionId()).isNull();
        assertThat(replay("error-529").ending().sessionLost()).isFalse();
    }

    @Test
    void textComesOnceAndASubagentsNotAtAll() {
        assertThat(replay("tool-use-partial-messages").text()).isEqualTo("|Reading it.|The file says alpha.");

        Replay delegated = replay("background-subagent-two-results");
        assertThat(delegated.text()).isEqualTo("|main turn 2|main turn 3");
        assertThat(delegated.ending().usage().inputTokens()).isEqualTo(300);
        assertThat(delegated.events(AgentEvent.BackgroundTask.class))
                .extracting(AgentEvent.BackgroundTask::progress)
                .containsExactly(AgentEvent.Progress.IN_PROGRESS, AgentEvent.Progress.COMPLETED);
    }

    @Test
    void aTimeoutNamesTheLastRetryAndKeepsTheRest() {
        List<Object> lines = new ArrayList<>(List.of(ClaudeStream.init(), ClaudeStream.message("Half")));
        lines("error-529").stream().filter(line -> line.contains("api_retry")).forEach(lines::add);

        Ending ending = Replay.of(claude, brief().build(), lines, new Exit(Exit.Cause.TIMED_OUT, null, ""))
                .ending();

        assertThat(ending.status()).isEqualTo(Status.TIMED_OUT);
        assertThat(ending.error()).contains("overloaded (HTTP 529), attempt 2 of");
        assertThat(ending.answer()).isEqualTo("Half");
        assertThat(ending.sessionId()).isEqualTo(ClaudeStream.SESSION);
    }

    @Test
    void anEarlyResultDoesNotEndTheTurn() {
        ObjectNode pending =
                ClaudeStream.event("system", "subtype", "background_tasks_changed", "tasks", List.of(object()));

        assertThat(replay(List.of(ClaudeStream.result("").put("num_turns", 0))).turnOver())
                .isFalse();
        assertThat(replay(List.of(pending, ClaudeStream.result("Started it."))).turnOver())
                .isFalse();
        assertThat(replay("resumed-after-sigterm-two-results").turnOver()).isTrue();
        assertThat(replay("empty-result").turnOver()).isTrue();
        assertThat(replay(List.of(ClaudeStream.result(""))).turnOver()).isTrue();
    }

    @Test
    void deltasCutAnywhereAmongNoiseGiveTheSameText() {
        Random random = new Random(5);
        String answer = "  Größe <think>is text here</think> 😀\n\\n \"done\"";
        List<String> noise = List.of(
                "warning", "{\"type\":\"novel\"}", "{\"type\":\"result\"", "{\"type\":\"user\",\"message\":[]}");
        for (int i = 0; i < 100; i++) {
            List<Object> lines = new ArrayList<>();
            for (String piece : Replay.split(answer, random)) {
                lines.add(ClaudeStream.event(
                        "stream_event", "event", object("delta", object("type", "text_delta", "text", piece))));
                lines.add(noise.get(random.nextInt(noise.size())));
            }
            lines.addAll(List.of(ClaudeStream.message(answer), ClaudeStream.result(answer)));
            Replay replay = replay(lines);

            assertThat(replay.text()).isEqualTo("|" + answer);
            assertThat(replay.ending().answer()).isEqualTo(answer);
        }
    }

    @Test
    void aRecordingCutAnywhereIsNeverASuccess() {
        Random random = new Random(6);
        String recording = String.join("\n", lines("write-mode"));
        for (int i = 0; i < 100; i++) {
            List<String> cut = recording
                    .substring(0, random.nextInt(recording.length()))
                    .lines()
                    .toList();
            assertThat(replay(cut).ending().status()).isEqualTo(Status.FAILED);
        }
    }

    private Replay replay(String recording) {
        return replay(lines(recording));
    }

    private Replay replay(List<?> lines) {
        return Replay.of(claude, brief().build(), lines, 0);
    }

    private BriefBuilder brief() {
        return Brief.builder("claude", "Do it.", sandbox.workspace());
    }

    private static List<String> lines(String recording) {
        try (InputStream in = ClaudeDecoderTest.class.getResourceAsStream("/agent/claude/" + recording + ".jsonl")) {
            return new String(in.readAllBytes(), UTF_8).lines().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
