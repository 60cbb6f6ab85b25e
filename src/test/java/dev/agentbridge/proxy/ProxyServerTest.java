package dev.agentbridge.proxy;

import static dev.agentbridge.proxy.ProxyClient.plain;
import static dev.agentbridge.proxy.ProxyClient.streamed;
import static dev.agentbridge.proxy.ScriptedCursor.ANSWER;
import static dev.agentbridge.testing.Jsons.object;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.Wiring;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.proxy.ProxyClient.Answer;
import dev.agentbridge.proxy.ProxyClient.Call;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The whole door in this JVM, where its waits can be set. */
class ProxyServerTest {
    private static final String INVALID = "invalid_request_error";
    private static final String RETRY_COUNT = "x-stainless-retry-count";
    private static final String IDEMPOTENCY_KEY = "Idempotency-Key";
    private static final Duration NEVER = Waits.PATIENCE;
    private static final Duration SOON = Duration.ofMillis(30);
    private static final Timing PATIENT = new Timing(NEVER, NEVER, SOON, NEVER, NEVER);

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final ByteArrayOutputStream terminal = new ByteArrayOutputStream();
    private ScriptedCursor cursor;
    private Bridge bridge;
    private ProxyServer server;

    @BeforeEach
    void installCursor() {
        cursor = new ScriptedCursor(sandbox);
        sandbox.set("CURSOR_BRIDGE_API_KEY", ProxyClient.TOKEN).set("CURSOR_BRIDGE_PORT", 0);
    }

    @AfterEach
    void stop() {
        bridge.close();
        server.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void failuresBeforeAnyOutputAreHttpErrors(boolean stream) throws IOException {
        ProxyClient proxy = start(PATIENT);

        Answer limit = proxy.post(plain("do:limit").put("stream", stream));
        assertThat(limit.error(429, "rate_limit_error")).contains("usage limit");
        assertThat(Long.parseLong(limit.headers().get("retry-after")))
                .as("no later than the core tries again")
                .isBetween(600L, 901L);
        assertThat(limit.jobId()).isNotBlank();
        proxy.post(plain("do:upgrade").put("stream", stream).put("model", "a")).error(429, "rate_limit_error");
        proxy.post(plain("do:login").put("stream", stream).put("model", "b")).error(401, "authentication_error");
        proxy.post(plain("do:nothing").put("stream", stream).put("model", "c")).error(500, "api_error");
        proxy.post(plain("hello").put("stream", stream).put("model", "--force")).error(400, INVALID);
    }

    @Test
    void theAnswerArrivesOnceAndRedacted() throws IOException {
        ProxyClient proxy = start(PATIENT);

        assertThat(proxy.post(streamed("do:key")).text()).isEqualTo("Use [REDACTED] there.");
        assertThat(proxy.post(plain("do:key")).text()).isEqualTo("Use [REDACTED] there.");
        assertThat(proxy.post(streamed("do:plan")).text())
                .containsOnlyOnce(ScriptedCursor.PLAN)
                .containsOnlyOnce("Planning.");
        assertThat(proxy.post(plain("do:plan")).text()).containsOnlyOnce(ScriptedCursor.PLAN);
    }

    @Test
    void aRequestCanOnlyLowerTheMode() throws IOException {
        ProxyClient proxy = start(PATIENT);
        ObjectNode withTools = plain("summary").set("tools", Jsons.parse("[{\"name\":\"Read\"}]"));

        proxy.post(plain("default"));
        proxy.post(plain("header"), JobRequests.MODE_HEADER, "plan");
        proxy.post(plain("body").put("mode", "ask"));
        proxy.post(plain("title"), "x-app", "cli");
        proxy.post(withTools, "x-app", "cli", "x-claude-code-request-class", "compaction");

        assertThat(cursor.run("default").arguments()).doesNotContain("--mode", "--force");
        for (String prompt : List.of("header", "body", "title", "summary")) {
            assertThat(cursor.run(prompt).arguments()).containsSequence("--mode", "ask");
        }
        stop();
        sandbox.set("CURSOR_BRIDGE_MODE", "ask");
        start(PATIENT).post(plain("raised"), JobRequests.MODE_HEADER, "agent").error(403, "permission_error");
    }

    @ParameterizedTest
    @ValueSource(strings = {"AGENT_BRIDGE_DEPTH", "AGENT_BRIDGE_READ_ONLY"})
    void theCoresRulesApply(String variable) throws IOException {
        sandbox.set(variable, 1);

        // This name needs the model list, so listing too early would show as a process.
        start(PATIENT).post(streamed("do:edit").put("model", "claude-opus-4-5")).error(400, INVALID);

        assertThat(cursor.calls()).isEmpty();
    }

    @Test
    void aRunThatPassesItsDeadlineIsA504() throws IOException {
        sandbox.set("CURSOR_BRIDGE_TIMEOUT_MS", 200);

        start(PATIENT).post(plain("do:silent")).error(504, "timeout_error");
    }

    @Test
    void imagesReachTheAgent() throws IOException {
        JsonNode image =
                object("type", "image", "source", object("type", "base64", "media_type", "image/png", "data", "AAAA"));
        JsonNode body = object("model", "auto", "messages", List.of(object("role", "user", "content", List.of(image))));

        assertThat(start(PATIENT).post(body).text()).isEqualTo(ANSWER);

        StandIn.Call run = cursor.run("[image-1.png]");
        assertThat(run.stdin() + run.arguments())
                .containsPattern(Pattern.quote(sandbox.temp().toString()) + "\\S+\\.png");
    }

    @Test
    void aSilentStreamIsPingedAndADroppedOneEndsItsJob() throws IOException {
        Call call = start(new Timing(SOON, SOON, SOON, NEVER, NEVER)).open(streamed("do:silent"));
        long pid = cursor.run("do:silent").pid();

        call.until("event: ping").close();

        Waits.untilGone(pid);
        awaitLogged("cancelled");
    }

    @Test
    void aQueuedStreamIsPingedSoThatADroppedOneNeverStarts() throws IOException {
        ProxyClient proxy = start(PATIENT);
        Call first = proxy.open(streamed("do:wait")).until("event: ping");

        proxy.open(streamed("do:edit")).until("event: ping").close();

        awaitLogged("cancelled");
        cursor.release();
        assertThat(first.answer().text()).isEqualTo(ANSWER);
        assertThat(cursor.runs("do:edit")).isEmpty();
    }

    @Test
    void aDroppedRequestWithoutStreamingEndsItsJobAndAQueuedOneNeverStarts() throws IOException {
        ProxyClient proxy = start(PATIENT);
        Call running = proxy.open(plain("do:silent"));
        long pid = cursor.run("do:silent").pid();
        Call queued = proxy.open(plain("do:edit"));
        Waits.until(
                "the second job is queued",
                () -> bridge.runningJobs().stream()
                        .map(job -> job.current().activity())
                        .anyMatch(activity -> activity != null && activity.queued()));

        queued.close();
        awaitLogged("cancelled");
        running.close();

        Waits.untilGone(pid);
        assertThat(cursor.runs("do:edit")).isEmpty();
    }

    @Test
    void aClientThatStopsReadingLosesItsJob() throws IOException {
        try (Call call = start(new Timing(SOON, SOON, SOON, Duration.ofMillis(500), NEVER))
                .open(streamed("do:flood"))) {
            call.until("word");

            awaitLogged("cancelled");
        }
    }

    @Test
    void aFailureAfterAnEditCompletesABlockAndIsNotRunAgainForARetry() throws IOException {
        sandbox.commitAll();
        ProxyClient proxy = start(PATIENT);

        Answer first = proxy.post(streamed("do:crash"));

        assertThat(first.eventTypes()).endsWith("content_block_stop", "error");
        assertThat(first.text()).contains("fell over", "agent-bridge undo " + first.jobId());
        assertThat(proxy.post(plain("do:crash")).error(400, INVALID)).contains(first.jobId(), "fell over");
        proxy.post(streamed("do:crash")).error(400, INVALID);
        proxy.post(streamed("do:crash"), RETRY_COUNT, "1").error(400, INVALID);
        assertThat(cursor.runs("do:crash")).hasSize(1);
    }

    @Test
    void aRetryJoinsTheFirstJobButADeliberateRepeatRuns() throws IOException {
        ProxyClient proxy = start(PATIENT);
        Call first = proxy.open(streamed("do:wait")).until("event: ping");
        Call retry = proxy.open(plain("do:wait"));
        awaitShown("is a retry");
        first.close();
        awaitShown("client has gone");
        cursor.release();

        Answer joined = retry.answer();
        Answer replayed = proxy.post(streamed("do:wait"), RETRY_COUNT, "2");

        assertThat(List.of(joined.text(), replayed.text())).containsOnly(ANSWER);
        assertThat(replayed.jobId()).isEqualTo(joined.jobId());
        assertThat(cursor.runs("do:wait")).hasSize(1);
        assertThat(proxy.post(plain("do:wait"), RETRY_COUNT, "0").text()).isEqualTo(ANSWER);
        assertThat(cursor.runs("do:wait")).hasSize(2);
    }

    @Test
    void aFailureThatWroteNothingIsRunAgain() throws IOException {
        ProxyClient proxy = start(PATIENT);

        proxy.post(streamed("do:nothing")).error(500, "api_error");
        proxy.post(plain("do:nothing")).error(500, "api_error");

        assertThat(cursor.runs("do:nothing")).hasSize(2);
    }

    @Test
    void aRepeatDoesNotJoinAJobThatIsBeingCancelled() throws IOException {
        ProxyClient proxy = start(new Timing(SOON, SOON, SOON, NEVER, NEVER));
        Call first = proxy.open(streamed("do:stubborn"));
        Waits.untilExists(cursor.run("do:stubborn").directory().resolve("trapped"));
        first.close();
        awaitShown("client has gone");

        assertThat(proxy.post(plain("do:stubborn")).text()).isEqualTo(ANSWER);
    }

    @Test
    void anIdempotencyKeySaysWhichRequestsAreTheSame() throws IOException {
        ProxyClient proxy = start(PATIENT);
        Call first = proxy.open(streamed("do:wait"), IDEMPOTENCY_KEY, "a").until("event: ping");
        Call other = proxy.open(plain("do:wait"), IDEMPOTENCY_KEY, "b");
        awaitShown("#2");
        cursor.release();
        String job = first.answer().jobId();

        assertThat(other.answer().jobId()).isNotEqualTo(job);
        assertThat(proxy.post(plain("do:wait"), IDEMPOTENCY_KEY, "a").jobId()).isEqualTo(job);
        assertThat(cursor.runs("do:wait")).hasSize(2);
    }

    @Test
    void aLimitHandsTheRequestToTheFallbackWithinTheDataRules() throws IOException {
        StandIn claude = sandbox.claude(ClaudeStream.answers("From Claude."));
        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"claude\"]}");
        ProxyClient proxy = start(PATIENT);

        assertThat(proxy.post(streamed("do:limit")).text()).isEqualTo("From Claude.");
        awaitShown("handing over to claude");
        int calls = claude.calls().size();

        sandbox.write(".agent-bridge.json", "{\"allowed_agents\": [\"cursor\"]}");
        proxy.post(streamed("do:limit")).error(429, "rate_limit_error");
        sandbox.write(".agent-bridge.json", "{\"allowed_agents\": [\"claude\"]}");
        assertThat(proxy.post(plain("hello")).error(400, INVALID)).contains("allowed_agents");
        sandbox.write(".agent-bridge.json", "{\"require_zdr\": true}");
        assertThat(proxy.post(streamed("hello").put("model", "kept-1")).error(400, INVALID))
                .contains("require_zdr");

        assertThat(claude.calls()).hasSize(calls);
        assertThat(cursor.runs("hello")).isEmpty();
    }

    @Test
    void aRetryIsRecognisedAfterARestart() throws IOException {
        try (Call call = start(PATIENT).open(streamed("do:wait"))) {
            call.until("event: ping");
            stop();
        }

        start(PATIENT).post(plain("do:wait"), RETRY_COUNT, "1").error(400, INVALID);

        assertThat(cursor.runs("do:wait")).hasSize(1);
    }

    private ProxyClient start(Timing timing) {
        Environment environment = sandbox.environment();
        bridge = new Wiring(Wiring.VENDORS).bridge(environment);
        server = new ProxyServer(
                ProxySettings.read(environment), environment, bridge, new PrintStream(terminal, true, UTF_8), timing);
        return new ProxyClient(server.port());
    }

    private void awaitShown(String words) {
        Waits.until(
                "the terminal shows " + words, () -> terminal.toString(UTF_8).contains(words));
    }

    private void awaitLogged(String status) {
        Waits.until(
                "the job is " + status,
                () -> sandbox.logRows().get(0).path("status").asText().equals(status));
    }
}
