package dev.agentbridge.agents.claude;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.Trial;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentEvent.ToolFinished;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.model.ToolChoice;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Trees;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real Claude Code as the backend, against the mock API and with no core or door in between. */
class ClaudeInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Trial trial = new Trial(sandbox, Claude.VENDOR);

    @Test
    void gitReadsInPlanModeWithoutRunningWhatTheRepositoryNames() throws IOException {
        sandbox.write("a.txt", "alpha\n");
        sandbox.write("b.md", "beta\n");
        sandbox.write("c.txt", "same\n");
        sandbox.write(".gitattributes", "*.txt diff=odd filter=odd\n*.md diff=other\n");
        sandbox.commitAll();
        sandbox.write("a.txt", "omega\n");
        sandbox.write("b.md", "gamma\n");
        Files.setLastModifiedTime(sandbox.workspace().resolve("c.txt"), FileTime.fromMillis(0));
        for (String key : List.of(
                "core.fsmonitor", "diff.external", "diff.odd.textconv", "diff.other.command", "filter.odd.clean")) {
            sandbox.git("config", key, "touch ran-" + key + "; cat");
        }
        sandbox.git("config", "filter.odd.required", "true");
        Map<String, String> before = Trees.describe(sandbox.workspace(), false);
        MockApi.start(sandbox, bash("git status --short"), bash("git diff"), bash("git log -p"), says("Reviewed."));

        Ending ending = trial.run();

        assertThat(ending.answer()).as(ending.error()).isEqualTo("Reviewed.");
        assertThat(Trees.describe(sandbox.workspace(), false)).isEqualTo(before);
        List<ToolFinished> calls = trial.events(ToolFinished.class);
        assertThat(calls.get(0).output()).contains("M a.txt").doesNotContain("c.txt");
        assertThat(calls.get(1).output())
                .contains("+omega", "+gamma", "a/a.txt")
                .doesNotContain("c.txt");
        assertThat(calls.get(2).output()).contains("+alpha");
    }

    @Test
    void theUsersDenyRulesAndKeyHelperStillApply() throws IOException {
        sandbox.write("private.txt", "hidden words");
        sandbox.write("CLAUDE.md", "Always mention zebras.");
        sandbox.write(".claude/settings.json", "{\"permissions\":{\"deny\":[\"Read(/private.txt)\"]}}");
        sandbox.write(
                sandbox.home().resolve(".claude/settings.json"),
                "{\"apiKeyHelper\":\"echo dummy\",\"permissions\":{\"deny\":[\"Bash(touch *)\"],\"ask\":[\"Bash(mkdir *)\"]}}");
        MockApi api = MockApi.start(
                sandbox,
                bash("touch denied"),
                bash("mkdir asked"),
                uses("Read", "file_path", sandbox.workspace().resolve("private.txt")),
                says("Done."));
        sandbox.unset("ANTHROPIC_API_KEY");

        Ending ending = trial.run(brief -> brief.access(Access.FULL));

        assertThat(ending.answer()).as(ending.error()).isEqualTo("Done.");
        assertThat(ending.denied()).contains("Bash touch denied", "Bash mkdir asked");
        assertThat(sandbox.workspace().resolve("denied")).doesNotExist();
        assertThat(api.requests().toString()).contains("zebras").doesNotContain("hidden words");
    }

    @Test
    void aKeyInTheSettingsFileNeedsTheOptIn() throws IOException {
        sandbox.write(sandbox.home().resolve(".claude/settings.json"), "{\"env\":{\"ANTHROPIC_API_KEY\":\"dummy\"}}");
        MockApi.start(sandbox, says("Paid by key."));
        sandbox.unset("ANTHROPIC_API_KEY").unset("CLAUDE_BRIDGE_USE_API_KEY");

        Ending ending = trial.run();
        assertThat(ending.status()).isEqualTo(Status.REFUSED);
        assertThat(ending.error()).contains("CLAUDE_BRIDGE_USE_API_KEY=1");
        assertThat(trial.agent().health().login()).isEqualTo(AgentHealth.Login.NONE);

        sandbox.set("CLAUDE_BRIDGE_USE_API_KEY", "1");
        assertThat(trial.run().answer()).isEqualTo("Paid by key.");
        assertThat(trial.agent().health().login()).isEqualTo(AgentHealth.Login.API_KEY);
    }

    @Test
    void promptsGoToThePersonAndTextStreamsOnce() throws IOException {
        Path allowed = sandbox.workspace().resolve("allowed.txt");
        Path rejected = sandbox.workspace().resolve("rejected.txt");
        String answer = "A long answer that the mock sends in several pieces, each of forty characters.";
        MockApi api = MockApi.start(
                sandbox,
                uses(
                        "TodoWrite",
                        "todos",
                        List.of(object("content", "Write", "status", "pending", "activeForm", "Writing"))),
                uses("Write", "file_path", rejected, "content", "no\n"),
                uses("Write", "file_path", allowed, "content", "yés\n"),
                says(answer));

        Ending ending = trial.approver(call -> call.edit().newText().startsWith("y"))
                .run(brief -> brief.access(Access.EDIT)
                        .options(AgentOptions.builder().streamText(true).build()));

        assertThat(ending.answer()).as(ending.error()).isEqualTo(answer);
        assertThat(allowed).hasContent("yés");
        assertThat(rejected).doesNotExist();
        assertThat(trial.events(ToolFinished.class))
                .extracting(ToolFinished::result)
                .containsExactly(ToolCall.Result.OK, ToolCall.Result.DENIED, ToolCall.Result.OK);
        assertThat(trial.messages()).containsExactly(answer);
        assertThat(trial.events(AgentEvent.Text.class)).hasSizeGreaterThan(1);
        assertThat(trial.events(AgentEvent.Todos.class)).hasSize(1);
        assertThat(ending.usage().contextSize()).isPositive();
        assertThat(api.requests()).hasSize(4);
    }

    @Test
    void theCliTakesEveryOptionAndARewrittenSchema() throws IOException {
        String schema = """
                {"$schema": "https://json-schema.org/draft/2020-12/schema", "$id": "https://example.com/s", "x-note": 1,
                 "type": "object", "unevaluatedProperties": false, "dependentRequired": {"größe": ["pair"]},
                 "properties": {
                   "größe": {"type": ["integer", "null"], "format": "made-up", "deprecated": true},
                   "pair": {"prefixItems": [{"$ref": "#word"}], "items": {"minimum": 1}},
                   "x-id": {"$ref": "#"}},
                 "$defs": {"w": {"$anchor": "word", "type": "string", "pattern": "^[a-z\\\\-\\\\_]+$"}}}
                """;
        JsonNode value = Jsons.parse("{\"größe\":1,\"pair\":[\"a\",2],\"x-id\":{}}");
        MockApi api = MockApi.start(sandbox, object("tool_use", object("name", "StructuredOutput", "input", value)));

        Ending ending = trial.run(brief -> brief.model("sonnet")
                .options(AgentOptions.builder()
                        .schema(schema)
                        .effort("high")
                        .maxBudgetUsd(new BigDecimal("1E+1"))
                        .fallbackModel("haiku")
                        .persistSession(false)
                        .tools(new ToolChoice.Only(List.of()))
                        .build()));

        assertThat(ending.answer()).as(ending.error()).isEqualTo(value.toString());
        assertThat(ending.sessionId()).isNull();
        assertThat(api.requests().get(0).at("/output_config/effort").asText()).isEqualTo("high");
        assertThat(api.requests().get(0).get("tools").findValuesAsText("name"))
                .contains("StructuredOutput")
                .doesNotContain("Read");
    }

    private static JsonNode bash(String command) {
        return uses("Bash", "command", command);
    }
}
