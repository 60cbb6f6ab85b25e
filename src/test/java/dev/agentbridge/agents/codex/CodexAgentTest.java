package dev.agentbridge.agents.codex;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.StandIn.print;
import static dev.agentbridge.testing.StandIn.quote;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.AgentContract;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.Replay;
import dev.agentbridge.agents.Vendor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Deadline;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.McpServer;
import dev.agentbridge.model.Source;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CodexAgentTest extends AgentContract {
    private static final Path RECORDINGS =
            Path.of("src/test/resources/agent/codex").toAbsolutePath();
    private static final String SESSION = "01a2adb6-4560-7da0-9f23-d42b395c9127";

    @Override
    protected Vendor vendor() {
        return Codex.VENDOR;
    }

    @Override
    protected StandIn install(String script) {
        return sandbox.standIn("codex", script);
    }

    @Override
    protected ObjectNode init() {
        return object("type", "thread.started", "thread_id", SESSION);
    }

    @Override
    protected String sessionId() {
        return SESSION;
    }

    @Override
    protected String says(String text) {
        return print(item("type", "agent_message", "text", text));
    }

    @Override
    protected ObjectNode result(String text) {
        return object("type", "turn.completed", "usage", object("input_tokens", 100));
    }

    @Override
    protected String hitsLimit() {
        return "tail -n 2 " + quote(RECORDINGS.resolve("usage-limit.jsonl")) + "; exit 1";
    }

    @Override
    protected String isLoggedOut() {
        return plays("not-logged-in.jsonl") + "exit 1";
    }

    /** Codex reads no such file as the other CLIs get, so its secrets travel in variables. */
    @Test
    @Override
    protected void mcpServersArriveWithoutShowingTheirSecrets() {
        StandIn cli = install(answers("ok"));

        Ending ending = trial.run(AgentOptions.builder()
                .mcpServers(List.of(
                        new McpServer.Stdio("my.files", "/bin/files", List.of("-v"), Map.of("PASSWORD", "hunter2")),
                        new McpServer.Remote(
                                "docs", McpServer.Transport.HTTP, "http://127.0.0.1:1/", Map.of("A", "hunter3")),
                        new McpServer.Stdio("mover", "/bin/files", List.of(), Map.of("HOME", "/elsewhere")),
                        new McpServer.Remote("old", McpServer.Transport.SSE, "http://127.0.0.1:1/sse", Map.of()))));

        assertThat(cli.call(1).arguments())
                .contains(
                        "mcp_servers.my_files={\"command\"=\"/bin/files\",\"args\"=[\"-v\"],\"env_vars\"=[\"PASSWORD\"]}",
                        "mcp_servers.docs={\"url\"=\"http://127.0.0.1:1/\",\"env_http_headers\"={\"A\"=\"AGENT_BRIDGE_SECRET_1\"}}")
                .noneMatch(argument -> argument.contains("hunter"));
        assertThat(cli.call(1).environment())
                .containsEntry("PASSWORD", "hunter2")
                .containsEntry("AGENT_BRIDGE_SECRET_1", "hunter3")
                .containsEntry("HOME", sandbox.home().toString());
        assertThat(ending.notes().toString()).contains("server mover", "server old");
    }

    static Stream<Map.Entry<String, JsonNode>> recordings() throws IOException {
        return Jsons.parse(Files.readString(RECORDINGS.resolve("index.json"))).propertyStream();
    }

    @ParameterizedTest
    @MethodSource("recordings")
    void everyRecordingGivesItsStatus(Map.Entry<String, JsonNode> recording) {
        JsonNode expected = recording.getValue();
        String end = "exit " + expected.get("exitCode");
        if (recording.getKey().startsWith("sigterm")) {
            end = "exec sleep 600";
            trial.cancelsAt(event -> event.toString().contains("sleep 307"));
        }
        install(plays(recording.getKey()) + "printf %s "
                + quote(expected.get("stderr").asText()) + " >&2\n" + end);

        assertThat(trial.run().status().wireName())
                .isEqualTo(expected.get("status").asText());
    }

    @Test
    void recordingsGiveTheirStepsSourcesAndCauses() {
        assertThat(play("write-mode.jsonl").answer()).isEqualTo("Changed a.txt.");
        assertThat(trial.thoughts()).isEqualTo("Plan the edit.");
        assertThat(trial.events(AgentEvent.ToolFinished.class))
                .extracting(step -> step.call().title() + ": " + step.result())
                .containsSubsequence("Edit /repo/a.txt: OK", "Shell cat a.txt: OK", "Shell git commit -qam x: FAILED");
        assertThat(play("web-search.jsonl").sources()).containsExactly(new Source("J", "https://example.com/j"));
        assertThat(play("subagent.jsonl").answer()).isEqualTo("Main done.");
        assertThat(trial.events(AgentEvent.BackgroundTask.class)).hasSize(2);
        assertThat(play("unknown-model.jsonl").error()).startsWith("codex failed: The 'nope' model is not supported");
        assertThat(play("sandbox-unavailable.jsonl").error())
                .contains("bwrap: Creating new namespace", "user namespaces");
    }

    @Test
    void aLimitsResetIsInLocalTime() throws IOException {
        install("");
        Environment tokyo = new Environment(
                sandbox.set("TZ", "Asia/Tokyo").environment().variables(),
                sandbox.workspace(),
                Clock.fixed(Instant.parse("2026-12-25T14:52:09Z"), ZoneOffset.UTC),
                Deadline.STEADY_CLOCK);
        Agent agent = new Agents(new Vendors(List.of(vendor())), tokyo, new ProcessRunner(tokyo)).named("codex");
        Brief brief = Brief.builder("codex", "hi", sandbox.workspace()).build();

        Ending ending = Replay.of(agent, brief, Files.readAllLines(RECORDINGS.resolve("usage-limit.jsonl")), 1)
                .ending();

        assertThat(ending.limitResetsAt()).isEqualTo("2026-12-25T16:51:00Z");
    }

    @Test
    void aFailedEditIsTheSandboxsFaultOnlyWhenThatCantStart() {
        String run = print(init(), item("type", "file_change", "status", "failed")) + says("Done.") + print(result(""));

        install("[ $1 = sandbox ] && exit 0\n" + run);
        assertThat(trial.run().status()).isEqualTo(Status.OK);

        install("[ $1 = sandbox ] && { echo 'bwrap: No permissions' >&2; exit 1; }\n" + run);
        assertThat(trial.run().error()).contains("sandbox can't start", "bwrap: No permissions");
    }

    @Test
    void anUnknownSessionIsNeverTakenForTheOneAskedFor() {
        StandIn cli = install(answers("ok"));

        assertThat(trial.run(brief -> brief.sessionId("--last")).status()).isEqualTo(Status.REFUSED);
        assertThat(cli.calls()).isEmpty();

        Ending other = trial.run(brief -> brief.sessionId(SESSION.replace('7', '8')));
        assertThat(other.error()).contains("started a new session");
        assertThat(other.sessionLost()).isTrue();

        // Without the session's file, its earlier tokens can't be taken off.
        assertThat(trial.run(brief -> brief.sessionId(SESSION)).usage().inputTokens())
                .isNull();
    }

    @Test
    void aKeyThatWasHeldBackIsExplainedOnce() {
        sandbox.set("CODEX_API_KEY", "dummy").set("OTHER_TOKEN", "dummy");
        install(isLoggedOut());

        Ending ending = trial.run();

        assertThat(ending.error()).contains("CODEX_API_KEY was held back");
        // The note would advise AGENT_BRIDGE_PASS_ENV, which doesn't pass this key on.
        assertThat(String.join(" ", ending.notes())).contains("OTHER_TOKEN").doesNotContain("CODEX_API_KEY");
    }

    @Test
    void theApiKeyNeedsTheOptIn() {
        sandbox.set("CODEX_API_KEY", "dummy").set("AGENT_BRIDGE_PASS_ENV", "CODEX_API_KEY");
        StandIn cli = install(isLoggedOut());

        assertThat(trial.run().error()).contains("codex login", "AGENT_BRIDGE_CODEX_USE_API_KEY=1");
        sandbox.set("AGENT_BRIDGE_CODEX_USE_API_KEY", "1");
        trial.run();

        assertThat(cli.call(1).environment()).doesNotContainKey("CODEX_API_KEY");
        assertThat(cli.call(2).environment()).containsEntry("CODEX_API_KEY", "dummy");
        assertThat(trial.agent().health().login()).isEqualTo(AgentHealth.Login.API_KEY);
    }

    @Test
    void onlyTheHarmlessSettingsAreHandedBack() {
        sandbox.set("CORP_KEY", "k").set("OTHER_KEY", "o");
        config("\uFEFF" + """
  model = "mine" # Größe
  model_provider = "corp.eu"
  forced_login_method = "chatgpt"
  notify = ["touch", "x"]
  sandbox_workspace_write.writable_roots = ["/cache"]
  [model_providers."corp.eu"]
  env_key = "CORP_KEY"
  http_headers = { Team = "hunter2" }
  [windows]
  sandbox = "elevated"
  [model_providers.other]
  env_key = "OTHER_KEY"
  """.replace("\n", "\r\n"));
        StandIn cli = install(answers("ok"));

        trial.run(brief -> brief.access(Access.EDIT));

        assertThat(cli.call(1).arguments())
                .contains(
                        "model=\"mine\"",
                        "model_provider=\"corp.eu\"",
                        "web_search=\"disabled\"",
                        "windows.sandbox=\"elevated\"",
                        "sandbox_workspace_write={\"writable_roots\"=[\"/cache\"],\"network_access\"=false}")
                .noneMatch(argument -> argument.matches(".*(forced_login|notify|hunter2|OTHER_KEY).*"));
        assertThat(cli.call(1).environment())
                .containsKey("CORP_KEY")
                .containsValue("hunter2")
                .doesNotContainKey("OTHER_KEY");
    }

    @Test
    void settingsThatCantBeReadRefuseTheRunWithoutQuotingThem() throws IOException {
        StandIn cli = install(answers("ok"));

        Path file = config("model = \"m\"\ntoken = \"hunter2\n");
        assertThat(trial.run().error()).contains(file.toString(), "line 2").doesNotContain("hunter2");
        Files.writeString(file, "model = \"m\"", StandardCharsets.UTF_16);
        assertThat(trial.run().error()).contains("not UTF-8");
        assertThat(cli.calls()).isEmpty();
    }

    @Test
    void aSchemaIsCheckedHereAndGoesInThePromptUnlessItIsStrict() {
        String loose = "{\"type\":\"object\",\"properties\":{\"n\":{\"type\":\"integer\"}},\"required\":[\"n\"]}";
        String strict = loose.replace("]}", "],\"additionalProperties\":false}");

        StandIn cli = install(answers("{\"n\": 1}"));
        assertThat(trial.run(AgentOptions.builder().schema(loose)).answer()).isEqualTo("{\"n\":1}");
        install(answers("{\"n\": \"one\"}"));
        assertThat(trial.run(AgentOptions.builder().schema(strict)).error()).contains("does not fit the schema");

        install(answers("```json\n{\"n\": 2}\n```\n"));
        assertThat(trial.run(AgentOptions.builder().schema(loose)).answer()).isEqualTo("{\"n\":2}");

        assertThat(cli.call(1).stdin()).contains(loose);
        assertThat(cli.call(1).arguments()).doesNotContain("--output-schema");
        assertThat(cli.call(2).arguments()).contains("--output-schema");
    }

    @Test
    void anyTextSurvivesAsASetting() throws IOException {
        Random random = new Random(1);
        int[] alphabet = "a \"'\\\n\t\0\u007f=#.{}é😀".codePoints().toArray();
        for (int round = 0; round < 300; round++) {
            String text = new String(
                    random.ints(12, 0, alphabet.length).map(i -> alphabet[i]).toArray(), 0, round % 13);
            JsonNode value = object(text, List.of(text, round, true));

            assertThat(Toml.value(value)).matches("[ -~]*");
            assertThat(Toml.parse("key=" + Toml.value(value)).get("key")).isEqualTo(value);
        }
    }

    @Test
    void damagedOutputEndsInAnAnswerOrAReason() throws IOException {
        Random random = new Random(1);
        for (String name : recordings().map(Map.Entry::getKey).toList()) {
            for (int round = 0; round < 20; round++) {
                byte[] output = Files.readAllBytes(RECORDINGS.resolve(name));
                for (int i = 0; i < output.length / 200; i++) {
                    output[random.nextInt(output.length)] = output[random.nextInt(output.length)];
                }
                CodexStreamFuzzer.fuzzerTestOneInput(output);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "bwrap: Unable to find \"/newroot/absent\" in mount table",
                "failed to enumerate unreadable glob paths"
            })
    void aStartAtWhichTheSandboxLostItsOwnPlaceholderIsMadeAgain(String complaint) {
        String tried = quote(sandbox.root().resolve("tried"));
        install("if [ ! -e " + tried + " ]; then touch " + tried
                + "; echo 'fs sandbox helper failed: " + complaint + "' >&2; exit 1; fi\n"
                + print(init()) + says("Done.") + print(result("Done.")));

        assertThat(trial.run().answer()).isEqualTo("Done.");
    }

    private Ending play(String recording) {
        install(plays(recording));
        return trial.run();
    }

    private Path config(String text) {
        return sandbox.write(sandbox.home().resolve(".codex/config.toml"), text);
    }

    private static String plays(String recording) {
        return "cat " + quote(RECORDINGS.resolve(recording)) + "\n";
    }

    private static ObjectNode item(Object... fields) {
        return object("type", "item.completed", "item", object(fields));
    }
}
