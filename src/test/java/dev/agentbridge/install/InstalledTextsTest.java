package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.cli.Commands;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the installed texts tell a model, and which earlier texts they replace. */
class InstalledTextsTest {
    private static final String RULE = ".cursor/rules/agent-bridge.mdc";
    private static final Path RELEASED_RULE =
            Path.of("src/test/resources/release-1/files/home/dot-cursor/rules/agent-bridge.mdc");

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Installing user = new Installing(sandbox);

    @Test
    void claudeIsToldToCallTheToolItselfAndTheSubagentOnlyRelays() throws IOException {
        user.have("cursor claude");
        user.install();

        assertThat(sandbox.state().resolve("claude-md-snippet.md"))
                .content()
                .contains("Call `ask_cursor` yourself", "subagent only when the user names it");
        assertThat(sandbox.home().resolve(".claude/agents/cursor-delegate.md"))
                .content()
                .contains(
                        "only when the user names",
                        "the whole message that you were given, word for word",
                        "the tool's whole result, word for word")
                .doesNotContain("proactively", "conventions");
    }

    @Test
    void eachTextSaysWhenNotToDelegateAndWhatEachKindOfWorkNeeds() throws IOException {
        user.have("cursor claude");
        user.install();

        assertThat(List.of(
                        sandbox.state().resolve("claude-md-snippet.md"),
                        sandbox.home().resolve(RULE)))
                .allSatisfy(text -> assertThat(text)
                        .content()
                        .contains("not worth it", "the reason", "the decisions", "what has been tried")
                        .containsSubsequence("Building:", "Finding out:", "Debugging:", "Reviewing:")
                        .contains("`title`", "`view: diff`")
                        .doesNotContain("{{"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void aReleasedRuleThatCameWithACloneIsReplacedUnlessItWasEdited(String lineEnd) throws IOException {
        user.have("cursor claude");
        String released = Files.readString(RELEASED_RULE).replace("\n", lineEnd);
        Path edited = sandbox.write(sandbox.home().resolve(RULE), released + "Always use opus.");
        Path cloned = sandbox.write(RULE, released);

        user.install();
        Commands.run(sandbox, "init");

        assertThat(cloned).content().contains("Debugging:");
        assertThat(edited).content().isEqualTo(released + "Always use opus.");
    }
}
