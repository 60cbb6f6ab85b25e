package dev.agentbridge.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RulesFilesTest {
    private static final String CONFIG = """
            // The team's rules
            {
              "read_only": true, /* for now */
              "require_zdr": true,
              "allowed_agents": ["Cursor",],
              "allowed_roots": ["~/café"],
              "default_model": {"claude": "sonnet"},
              "fallback": ["claude:opus", "cursor"],
            }
            """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @CsvSource({"UTF-8,false", "UTF-8,true", "UTF-16LE,true", "UTF-16BE,true", "UTF-16LE,false", "UTF-32LE,true"})
    void readsTheSameRulesHoweverTheyWereSaved(String charset, boolean bom) throws IOException {
        for (String ending : List.of("\n", "\r\n", "\r")) {
            Path file = config("");
            Files.write(
                    file, ((bom ? "\uFEFF" : "") + CONFIG.replace("\n", ending)).getBytes(Charset.forName(charset)));

            assertThat(files().user())
                    .isEqualTo(new Rules(
                            file,
                            true,
                            true,
                            List.of("cursor"),
                            List.of(sandbox.home().resolve("café")),
                            Map.of("claude", "sonnet"),
                            List.of(new Target("claude", "opus"), new Target("cursor", null)),
                            Rules.OnCap.ASK,
                            true,
                            List.of(),
                            Map.of(),
                            JobRequest.DEFAULT_TIMEOUT,
                            false,
                            false,
                            List.of(),
                            false,
                            List.of(),
                            10,
                            Rules.OnPlan.ASK,
                            null,
                            Rules.OnSubagent.ASK,
                            List.of(),
                            Rules.ConfinedWrites.UNATTENDED));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"// nothing yet", "{}", "{\"require_zdr\": null}"})
    void aFileMaySetNoRule(String content) {
        Path file = config(content);

        assertThat(files().user()).isEqualTo(Rules.none(file));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "requireZdr": true | the keys are read_only, require_zdr, allowed_agents
            "readonly": true | unknown key "readonly"; the keys are read_only
            "agents": [] | allowed_agents, allowed_roots, default_model, fallback
            "read_only": "no" | true or false
            "read_only": true, "read_only": false | Duplicate field
            "allowed_agents": "cursor" | a list of strings
            "allowed_agents": ["cursr"] | unknown agent "cursr"; the agents are
            "allowed_roots": ["work"] | must be absolute
            "fallback": ["sonnet"] | unknown agent
            "default_model": "sonnet" | a model for each agent
            "read_only" true | not valid JSON
            }{"read_only": true | more after the closing brace
            """)
    void namesTheFileTheLineAndTheFix(String line, String complaint) {
        Path file = config("{\n\n" + line + "\n}");

        assertThatThrownBy(() -> files().user())
                .isInstanceOf(Refusal.class)
                .hasMessageContainingAll(file + ", line 3", complaint);
    }

    @Test
    void aRepositoryCanOnlyRestrict() {
        sandbox.write(".agent-bridge.json", "{\"fallback\": [\"claude\"]}");

        assertThatThrownBy(() -> files().above(sandbox.workspace()))
                .hasMessageContaining("\"fallback\" belongs in ~/.agent-bridge/config.json");
    }

    @Test
    void aBrokenLinkIsNotTakenForNoRules() throws IOException {
        Files.createSymbolicLink(sandbox.workspace().resolve(".agent-bridge.json"), Path.of("missing"));

        assertThatThrownBy(() -> files().above(sandbox.workspace())).isInstanceOf(Refusal.class);
    }

    @Test
    void aDamagedFileKeepsItsRuleOrIsRefused() {
        String rule = "{\"require_zdr\":true,\"allowed_agents\":[\"cursor\"]}";
        Random random = new Random(6);
        int refused = 0;
        for (int round = 0; round < 500; round++) {
            StringBuilder text = new StringBuilder(rule);
            int at = 1 + random.nextInt(rule.length() - 1);
            config(text.replace(at, at + random.nextInt(2), "" + "{}[],:\"' \nxt0\\".charAt(random.nextInt(14)))
                    .toString());
            try {
                Rules rules = files().user();
                assertThat(rules.requireZdr()).as("%s", text).isTrue();
                assertThat(rules.allowedAgents()).as("%s", text).containsExactly("cursor");
            } catch (Refusal refusal) {
                refused++;
            }
        }
        assertThat(refused).isBetween(300, 499);
    }

    @Test
    void anEmptyFileIsNotTakenForNoRules() {
        config(" \n");

        assertThatThrownBy(() -> files().user()).hasMessageContaining("write {} for no rules");
    }

    private Path config(String content) {
        return sandbox.write(sandbox.state().resolve("config.json"), content);
    }

    private RulesFiles files() {
        return new RulesFiles(
                sandbox.environment(),
                new AgentNames(List.of("cursor", "claude"), List.of("claude"), List.of("claude")));
    }

    @Test
    void anotherEncodingIsRefusedWithTheFix() throws IOException {
        Path file = Files.writeString(config(""), CONFIG, Charset.forName("windows-1252"));

        assertThatThrownBy(() -> files().user()).hasMessageContainingAll(file + " is not UTF-8", "saved as UTF-8");
    }

    @Test
    void onCapTakesFourWords() throws IOException {
        config("{\"on_cap\": \"plan\", \"pace\": false}");
        assertThat(files().user()).extracting(Rules::onCap, Rules::pace).containsExactly(Rules.OnCap.PLAN, false);

        config("{\"on_cap\": true}");
        assertThatThrownBy(() -> files().user())
                .hasMessageContaining("must be \"ask\", \"off\", \"plan\" or \"write\"");
    }
}
