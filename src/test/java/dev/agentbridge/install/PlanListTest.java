package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.Wiring;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.cli.Commands;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlanListTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Installing user = new Installing(sandbox);

    @Test
    void writesTheListInOrderAndKeepsTheRestOfTheFile() throws IOException {
        String settings = """
                // Mine, café.
                {"fallback": %s, /* why */
                 "accounts": {"claude@work": {"home": "~/w"}},}
                """;
        sandbox.write(user.config(), settings.formatted("[\"gone\"]"));

        user.list("Codex, claude@work:opus,cursor:big[a=1,b=2]", false);

        assertThat(Files.readString(user.config()).replaceFirst("(?s)\\[.*]", "LIST"))
                .isEqualTo(settings.formatted("LIST"));
        assertThat(new Vendors(Wiring.VENDORS)
                        .rulesFiles(sandbox.environment())
                        .user()
                        .fallback())
                .map(Target::toString)
                .containsExactly("codex", "claude@work:opus", "cursor:big[a=1,b=2]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            codex,gemini | "gemini" names no agent
            auto         | "auto" names no agent
            codex,       | "" names no agent
            codex,codex  | twice
            claude:      | needs a model
            claude:-x    | needs a model
            claude@work  | not under "accounts"
            cursor@work  | only one login
            """)
    void aBadEntryIsWrongUsageAndChangesNothing(String list, String message) {
        Sandbox.Finished install = Commands.run(sandbox, "install", "--agents", list);

        assertThat(install.exitCode()).isEqualTo(2);
        assertThat(install.stderr()).contains(message);
        assertThat(sandbox.home()).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"read_only\": ", "{\"readonly\": true}"})
    void faultySettingsAreNotWrittenOver(String settings) {
        sandbox.write(user.config(), settings);

        assertThatThrownBy(() -> user.list("codex", false))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("config.json");

        assertThat(user.config()).hasContent(settings);
    }

    @Test
    void aTerminalIsAskedOnlyWhileThereIsNoListAtAll() throws IOException {
        user.have("claude codex");

        assertThat(Commands.run(sandbox, "", false, "install").stderr()).doesNotContain("[y/N]");
        assertThat(Commands.run(sandbox, "y\ny\n", true, "install").stderr())
                .containsSubsequence("May Claude Code take work", "May Codex take work")
                .doesNotContain("Cursor");
        sandbox.write(user.config(), "{\"fallback\": []}");
        assertThat(Commands.run(sandbox, "y\ny\n", true, "install").stderr()).doesNotContain("[y/N]");
    }
}
