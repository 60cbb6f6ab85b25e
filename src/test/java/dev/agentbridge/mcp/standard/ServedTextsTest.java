package dev.agentbridge.mcp.standard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.Wiring;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.testing.Sandbox;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the server tells a host's model follows from the user's plans. */
class ServedTextsTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cursor-agent claude codex |                    | claude-code      | ask_cursor to, ask_codex only
            claude codex              |                    | claude-code      | ask_codex only
            cursor-agent codex        |                    | Cursor           | ask_codex only
            cursor-agent claude codex | "codex", "claude"  | claude-code      | ask_codex to
            cursor-agent claude codex | "codex", "claude"  | Cursor           | ask_codex to, ask_claude for
            claude codex              | "cursor", "claude" | codex-mcp-client | ask_claude for
            cursor-agent claude       | "faulty"           | claude-code      | ''
            """)
    void theInstructionsNameOnlyTheUsersOtherAgents(String programs, String list, String client, String named) {
        have(programs, list);

        assertThat(Pattern.compile("ask_\\w+ \\w+")
                        .matcher(texts().instructions(client))
                        .results()
                        .map(MatchResult::group)
                        .collect(Collectors.joining(", ")))
                .isEqualTo(named);
    }

    @Test
    void anAgentThatIsNotOnTheListKeepsItsToolButIsNotRecommended() {
        have("cursor-agent claude codex", "\"claude\", \"codex\"");

        List<Tool.Definition> tools =
                texts().tools(null).stream().map(Tool::definition).toList();

        assertThat(tools.get(0).name()).isEqualTo("ask_cursor");
        assertThat(tools.get(0).description()).contains("only if the user asks").doesNotContain("bulk edits");
        assertThat(tools.get(2).description()).contains("Codex").doesNotContain("if the user");
        assertThat(tools.toString()).contains("Each claude, codex or agent:model");
    }

    /** Claude Code cuts a server's instructions at 2,048 characters. */
    @Test
    void theLongestInstructionsReachClaudeCodeWhole() {
        have("cursor-agent claude codex", "\"cursor\", \"codex\"");

        assertThat(texts().instructions("claude-code"))
                .containsSubsequence("tools yourself", "costs more", "to build", "to find out", "to debug", "to review")
                .hasSizeLessThan(2048);
    }

    private void have(String programs, String list) {
        Stream.of(programs.split(" ", -1)).forEach(program -> sandbox.standIn(program, ""));
        if (list != null) {
            sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [" + list + "]}");
        }
    }

    private StandardTools texts() {
        return new StandardTools(
                sandbox.environment(), new Bridge(sandbox.environment(), new Vendors(Wiring.VENDORS), () -> 1));
    }
}
