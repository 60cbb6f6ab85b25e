package dev.agentbridge.mcp.compat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.ToolChoice;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompatSettingsTest {
    @Test
    void defaultsAreThoseOfTheToolThatWeReplace() {
        CompatSettings query = settings(PromptKind.QUERY, Map.of());
        CompatSettings search = settings(PromptKind.SEARCH, Map.of());

        assertThat(query.model()).isEqualTo("sonnet");
        assertThat(query.fallbackModel()).contains("haiku");
        assertThat(query.effort()).isNull();
        assertThat(query.budget()).isNull();
        assertThat(search.effort()).isEqualTo("medium");
        assertThat(search.tools()).isEqualTo(new ToolChoice.Only(List.of("WebSearch", "WebFetch")));
        assertThat(search.access()).isEqualTo(Access.READ);
    }

    @Test
    void aToolsOwnVariableBeatsTheGeneralOne() {
        Map<String, String> variables = Map.of(
                "CLAUDE_DEFAULT_MODEL",
                "opus",
                "CLAUDE_SEARCH_MODEL",
                "haiku",
                "CLAUDE_SEARCH_EFFORT",
                "High",
                "CLAUDE_FALLBACK_MODEL",
                "None",
                "CLAUDE_MAX_BUDGET_USD",
                "0");
        CompatSettings search = settings(PromptKind.SEARCH, variables);

        assertThat(settings(PromptKind.STRUCTURED, variables).model()).isEqualTo("opus");
        assertThat(search.model()).isEqualTo("haiku");
        assertThat(search.effort()).isEqualTo("high");
        assertThat(search.fallbackModel()).isEmpty();
        assertThat(search.budget()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                   | ''             | READ
            ${env:TOOLS}         | Read Glob Grep | READ
            ',Read, WebFetch  '  | Read WebFetch  | READ
            Read Bash            | Read Bash      | FULL
            SomethingNew         | SomethingNew   | FULL
            default              |                | FULL
            """)
    void anyToolNotKnownToBeHarmlessMakesAWrite(String value, String names, Access access) {
        CompatSettings settings = settings(PromptKind.QUERY, Map.of("CLAUDE_QUERY_TOOLS", value));

        assertThat(settings.access()).isEqualTo(access);
        assertThat(settings.tools())
                .isEqualTo(
                        names == null
                                ? new ToolChoice.All()
                                : new ToolChoice.Only(names.isEmpty() ? List.of() : List.of(names.split(" "))));
    }

    @Test
    void aValueThatCantBeReadIsRefusedByName() {
        CompatSettings settings = settings(
                PromptKind.QUERY,
                Map.of(
                        "CLAUDE_QUERY_TOOLS",
                        "Bash(git *)",
                        "CLAUDE_QUERY_EFFORT",
                        "hard",
                        "CLAUDE_MAX_BUDGET_USD",
                        "1,5"));

        assertThatThrownBy(settings::tools).hasMessageContaining("CLAUDE_QUERY_TOOLS");
        assertThatThrownBy(settings::effort).hasMessageContaining("CLAUDE_QUERY_EFFORT");
        assertThatThrownBy(settings::budget).hasMessageContaining("CLAUDE_MAX_BUDGET_USD");
    }

    private static CompatSettings settings(PromptKind kind, Map<String, String> variables) {
        return new CompatSettings(new Environment(variables, Path.of(".")), kind);
    }
}
