package dev.agentbridge.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.agentbridge.Wiring;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Checks the manual's JSON. An object is a tool call if it has {@code name} and {@code arguments}. It is the arguments
 * alone, for the {@code ask_claude} tool unless the text above names another, if it has a {@code task}. Otherwise it
 * holds settings if it has a key of {@code config.json}.
 */
class JsonExamplesTest {
    private static final Pattern IN_PROSE = Pattern.compile("`(\\{\"[^`]*})`|`(\"\\w+\": [^`]+)`");
    private static final Pattern ASK_TOOL = Pattern.compile("\\bask_(cursor|claude|codex)\\b");

    /** Comments and trailing commas are allowed in our settings. */
    private static final ObjectReader READER = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .build()
            .readerFor(JsonNode.class);

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    /** {@code lead} is the nearest line of prose above a block, and is empty for JSON within a line. */
    private record Sample(String place, String lead, JsonNode json) {
        List<String> keys() {
            return keysOf(json);
        }
    }

    @Test
    void everyExampleOfSettingsIsAccepted() {
        List<String> keys = keysOfSettings();
        List<Sample> settings = samples().stream()
                .filter(sample -> !sample.json().has("task"))
                .filter(sample -> sample.keys().stream().anyMatch(keys::contains)
                        || sample.lead().matches(".*(config\\.json|\\.agent-bridge\\.json)`[^.]*:"))
                .toList();

        assertThat(settings)
                .isNotEmpty()
                .allSatisfy(sample -> assertThatCode(
                                () -> readAsSettings(sample.json().toString()))
                        .as(sample.place())
                        .doesNotThrowAnyException());
    }

    @Test
    void oneExampleHasEveryKeyOfTheSettings() {
        List<String> largest = samples().stream()
                .filter(sample -> sample.place().startsWith("docs/configuration.md"))
                .map(Sample::keys)
                .filter(keys -> keys.contains("fallback"))
                .reduce(List.of(), (one, other) -> one.size() > other.size() ? one : other);

        assertThat(largest).containsExactlyInAnyOrderElementsOf(keysOfSettings());
    }

    @Test
    void everyToolCallFitsItsToolsSchema() {
        Map<String, JsonNode> schemas = schemasOfTools();
        Map<Sample, String> calls = new HashMap<>();
        for (Sample sample : samples()) {
            JsonNode call = sample.json().has("params") ? sample.json().get("params") : sample.json();
            if (call.has("name") && call.has("arguments")) {
                calls.put(
                        new Sample(sample.place(), sample.lead(), call.get("arguments")),
                        call.get("name").asText());
            } else if (call.has("task") && !call.has("status")) {
                calls.put(
                        sample,
                        ASK_TOOL.matcher(sample.lead())
                                .results()
                                .map(MatchResult::group)
                                .findFirst()
                                .orElse("ask_claude"));
            }
        }

        assertThat(calls).isNotEmpty().allSatisfy((arguments, tool) -> {
            assertThat(schemas).as(arguments.place()).containsKey(tool);
            JsonNode schema = schemas.get(tool);
            assertThat(arguments.keys()).as(arguments.place()).isSubsetOf(keysOf(schema.path("properties")));
            assertThat(SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                            .getSchema(schema)
                            .validate(arguments.json()))
                    .as(arguments.place())
                    .isEmpty();
        });
    }

    /** Every block must parse. A fragment within a line, which may have a placeholder, need not. */
    private static List<Sample> samples() {
        List<Sample> samples = new ArrayList<>();
        for (Page page : Page.all()) {
            List<String> prose = page.prose();
            for (Page.Block block : page.blocks("json", "jsonc", "jsonl")) {
                String place = page.place(block.start());
                String lead = prose.subList(0, block.start()).stream()
                        .filter(line -> !line.isBlank())
                        .reduce("", (earlier, later) -> later);
                try {
                    READER.<JsonNode>readValues(block.text())
                            .readAll()
                            .forEach(json -> samples.add(new Sample(place, lead, json)));
                } catch (IOException e) {
                    throw new AssertionError(place + " is not JSON", e);
                }
            }
            for (int i = 0; i < prose.size(); i++) {
                for (MatchResult code : IN_PROSE.matcher(prose.get(i)).results().toList()) {
                    String text = code.group(1) != null ? code.group(1) : "{" + code.group(2) + "}";
                    try {
                        samples.add(new Sample(page.place(i), "", READER.readValue(text)));
                    } catch (IOException hasPlaceholder) {
                        // It shows a form, and is not meant to be pasted.
                    }
                }
            }
        }
        return samples;
    }

    private static List<String> keysOf(JsonNode object) {
        return object.properties().stream().map(Map.Entry::getKey).toList();
    }

    /** The reader lists its keys when it meets one that it doesn't know. */
    private List<String> keysOfSettings() {
        String refusal = catchThrowableOfType(Refusal.class, () -> readAsSettings("{\"?\": 1}"))
                .getMessage();
        return Pattern.compile("\\w+(, \\w+){10,}")
                .matcher(refusal)
                .results()
                .map(list -> List.of(list.group().split(", ", -1)))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No keys are listed in: " + refusal));
    }

    private void readAsSettings(String json) {
        sandbox.write(sandbox.state().resolve("config.json"), json);
        new Vendors(Wiring.VENDORS).rulesFiles(sandbox.environment()).user();
    }

    private Map<String, JsonNode> schemasOfTools() {
        // Codex has a tool only where it is installed.
        sandbox.standIn("codex", "exit 1");
        Map<String, JsonNode> schemas = new HashMap<>();
        McpClient.startHere(sandbox)
                .peer()
                .request("tools/list", Jsons.object())
                .at("/result/tools")
                .forEach(tool -> schemas.put(tool.get("name").asText(), tool.get("inputSchema")));
        return schemas;
    }
}
