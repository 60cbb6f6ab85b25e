package dev.agentbridge.agents.codex;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.Trial;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Holds our lists against what the real Codex reports. After an update of Codex, class each key that this names in {@link CodexKeys}. */
class CodexKeysInterop {
    /** Codex reports a table's keys only once the table exists. */
    private static final String TABLES = """
            [agents]
            [cloud]
            [code_mode]
            [feedback]
            [goals]
            [memories]
            [orchestrator]
            [otel.tool_result]
            [responses]
            [rollout_trace]
            [tools.web_search.location]
            [windows]
            [model_providers.amazon-bedrock.aws]
            [model_providers.other]
            name = "other"
            capabilities = {}
            auth.command = "true"
            """;

    private static final List<String> NAMED_BESIDE_ANY = List.of("otel.span_attributes", "otel.tracestate");

    /** A rate limit and a lack of capacity pass within moments, and a session's budget is the user's own. */
    private static final String NO_LIMITS = """
            rate_limit_exceeded flex_unavailable server_overloaded policy_capacity_unavailable session_budget_exceeded
            context_window_exceeded model_not_found cyber_policy bio_policy misalignment_policy_violation too_many_denials
            internal_server_error unauthorized bad_request thread_rollback_failed sandbox_error inference_hook_denied other""";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void everyKeyOfTheSchemaIsClassed() throws IOException {
        RealCodex.start(sandbox).configure(TABLES);
        CodexCredentials credentials =
                CodexCredentials.of(new Trial(sandbox, Codex.VENDOR).agent().cli());
        JsonNode schema = AppServer.ask(
                        credentials,
                        "\"method\":\"config/read\",\"params\":{}",
                        Waits.PATIENCE,
                        result -> Optional.of(Jsons.parse(result.get("config").json())))
                .orElseThrow();

        List<String> unclassed = new ArrayList<>();
        collect(List.of(), schema, unclassed);

        assertThat(schema.size()).isGreaterThan(100);
        assertThat(schema.at("/model_providers/other").size()).isGreaterThan(20);
        assertThat(unclassed).isEmpty();
    }

    @Test
    void everyFeatureIsClassed() throws IOException {
        List<String> features = RealCodex.start(sandbox)
                .run("", "features", "list")
                .stdout()
                .lines()
                .map(line -> "features." + line.split(" ", 2)[0])
                .toList();

        assertThat(features).hasSizeGreaterThan(100);
        assertThat(features)
                .filteredOn(key -> CodexKeys.of(List.of(key.split("\\.", -1))).isEmpty())
                .isEmpty();
    }

    @Test
    void everyCodeOfAFailureIsClassed() throws IOException {
        Path schemas = sandbox.root().resolve("schemas");
        RealCodex.start(sandbox).run("", "app-server", "generate-json-schema", "--out", schemas.toString());
        List<String> codes = Jsons.parse(Files.readString(schemas.resolve("v2/TurnCompletedNotification.json")))
                .at("/definitions/CodexErrorInfo")
                .findValues("enum")
                .stream()
                .flatMap(JsonNode::valueStream)
                .map(code -> code.asText().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT))
                .toList();

        assertThat(codes).contains("usage_limit_exceeded");
        assertThat(codes)
                .filteredOn(code ->
                        CodexLimit.ofCode(code, "", sandbox.environment()).isEmpty())
                .containsExactlyInAnyOrder(NO_LIMITS.split("\\s+", -1));
    }

    private static void collect(List<String> key, JsonNode value, List<String> unclassed) {
        if (CodexKeys.of(key).filter(CodexKeys.Replaced.class::isInstance).isPresent()) {
            return;
        }
        if (value.isObject()) {
            value.forEachEntry((name, inner) ->
                    collect(Stream.concat(key.stream(), Stream.of(name)).toList(), inner, unclassed));
        } else if (CodexKeys.of(key).isEmpty() && !isListedTable(key)) {
            unclassed.add(String.join(".", key));
        }
    }

    /**
     * A table that the settings don't have shows no keys. Where a table of any name is classed, as a role is among
     * {@code agents}, that must not pass for a new key.
     */
    private static boolean isListedTable(List<String> key) {
        List<String> sibling = new ArrayList<>(key);
        sibling.set(key.size() - 1, "any other name");
        return CodexKeys.isTable(key)
                && (!CodexKeys.isTable(sibling) || NAMED_BESIDE_ANY.contains(String.join(".", key)));
    }
}
