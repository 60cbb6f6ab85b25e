package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.cli.Commands;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The texts and the permissions name the agents that the user has and has agreed to, and no others. */
class AnyTwoPlansTest {
    private static final String RULE = ".cursor/rules/agent-bridge.mdc";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Installing user = new Installing(sandbox);

    @Test
    void claudeGetsCodexOnlyOnceTheUserSaysSoAndThenKeepsIt() throws IOException {
        user.have("claude codex");

        assertThat(user.install())
                .contains("ask_codex(mode:write)", "install --agents")
                .doesNotContain("ask_cursor");
        assertThat(user.subagents()).isEmpty();
        assertThat(user.settings()).doesNotExist();

        user.allow();
        assertThat(user.rules("allow")).containsExactly("ask_codex", "job_result", "second_opinion", "bridge_status");
        assertThat(user.rules("ask")).containsExactly("ask_codex(mode:write)");
        assertThat(user.subagents()).containsExactly("codex-delegate.md");
        assertThat(subagent("codex"))
                .content()
                .contains("name: codex-delegate", "tools: mcp__agent-bridge__ask_codex,", "`web`")
                .doesNotContainIgnoringCase("cursor", "{{", "ask_claude");
        assertThat(snippet()).content().contains("`codex-delegate`").doesNotContainIgnoringCase("cursor", "{{");
        assertThat(user.config()).doesNotExist();

        Map<String, String> installed = Trees.describe(sandbox.home(), true);
        user.install();
        assertThat(Trees.describe(sandbox.home(), true)).isEqualTo(installed);

        assertThat(Commands.run(sandbox, "uninstall").exitCode()).isZero();
        assertThat(subagent("codex")).doesNotExist();
        assertThat(sandbox.state()).doesNotExist();
    }

    @Test
    void cursorsRuleNamesCodexAndDelegatesUnaskedOnlyOnceCodexIsListed() throws IOException {
        user.have("cursor codex");
        user.install();
        Commands.run(sandbox, "init");
        List<Path> rules =
                List.of(sandbox.home().resolve(RULE), sandbox.workspace().resolve(RULE));

        assertThat(rules)
                .allSatisfy(rule -> assertThat(rule)
                        .content()
                        .contains("When the user asks for Codex", "`ask_codex`")
                        .doesNotContainIgnoringCase("claude", "without being asked", "{{"));

        user.list("cursor,codex", false);
        assertThat(rules)
                .allSatisfy(rule -> assertThat(rule)
                        .content()
                        .contains(
                                "runs Codex on its own subscription. Use it without being asked",
                                "Call `ask_codex` to plan")
                        .doesNotContainIgnoringCase("claude", "cursor", "opus", "{{"));
    }

    @Test
    void withThreePlansAndNoListOnlyTheUsualAgentsAreCovered() throws IOException {
        user.have("cursor claude codex");

        user.allow();

        assertThat(user.subagents()).containsExactly("cursor-delegate.md");
        assertThat(user.rules("allow"))
                .containsExactly("ask_cursor", "list_cursor_models", "job_result", "bridge_status");
        assertThat(snippet()).content().contains("billed outside the plan", "no web access");
        assertThat(List.of(subagent("cursor"), snippet()))
                .allSatisfy(text -> assertThat(text)
                        .content()
                        .contains("Claude Code only", "(NO ZDR)")
                        .doesNotContainIgnoringCase("codex", "{{"));
        assertThat(sandbox.home().resolve(RULE))
                .content()
                .contains("`ask_claude`", "`opus`")
                .doesNotContain("ask_codex", "ask_cursor");
    }

    @Test
    void theTextsAndRulesFollowTheListAsItChanges() throws IOException {
        user.have("cursor claude codex");
        sandbox.write(user.settings(), "{\"permissions\": {\"allow\": [\"Read\"]}}");

        user.list("codex,claude,cursor:fast", true);
        assertThat(user.subagents()).containsExactly("codex-delegate.md", "cursor-delegate.md");
        assertThat(snippet()).content().contains("Delegating to Codex", "call `ask_cursor` in the same way");
        assertThat(sandbox.home().resolve(RULE))
                .content()
                .containsSubsequence("Call `ask_codex` to plan", "call `ask_claude` in the same way");
        assertThat(user.rules("allow"))
                .contains("ask_codex", "ask_cursor", "second_opinion")
                .doesNotContain("ask_claude");

        sandbox.write(user.config(), "{\"fallback\": [\"claude\", \"codex\"]}");
        assertThat(user.install())
                .contains("tools.ask_claude.approval_mode")
                .doesNotContain("tools.ask_cursor", "default_tools");
        assertThat(user.subagents()).containsExactly("codex-delegate.md");
        assertThat(user.rules("allow")).containsExactly("Read", "ask_codex", "job_result", "bridge_status");
        assertThat(user.rules("ask")).contains("ask_cursor(mode:write)");

        user.have("cursor claude");
        assertThat(user.install()).contains("codex is on your list, but it is not installed");
        assertThat(user.subagents()).isEmpty();
        assertThat(snippet()).doesNotExist();
        assertThat(user.settings()).content().doesNotContain("codex");
        assertThat(user.rules("allow")).containsExactly("Read");
    }

    @Test
    void aChangeOfPlansReachesTheOtherLoginAndSparesAnEditedSubagent() throws IOException {
        user.have("cursor claude codex");
        Path work = Files.createDirectory(sandbox.root().resolve("work"));
        sandbox.set("CLAUDE_CONFIG_DIR", work);
        user.allow();
        sandbox.unset("CLAUDE_CONFIG_DIR");
        user.install();
        Files.writeString(subagent("cursor"), "my own words");

        assertThat(user.list("codex", false)).contains("kept your edited " + subagent("cursor"));

        assertThat(PrivateFiles.list(work.resolve("agents"))).containsExactly(work.resolve("agents/codex-delegate.md"));
        assertThat(work.resolve("settings.json")).content().doesNotContain("ask_cursor\"", "ask_codex");
        assertThat(subagent("cursor")).hasContent("my own words");
    }

    @Test
    void aNoToEveryAgentHoldsUntilTheUserListsOne() throws IOException {
        user.have("cursor claude");

        user.install(new InstallChoices(false, true, InstallChoices.Writes.AS_BEFORE, List.of()));
        user.install();

        assertThat(user.subagents()).isEmpty();
        assertThat(user.settings()).doesNotExist();
        assertThat(sandbox.home().resolve(RULE)).content().doesNotContain("Claude");
        user.allow();
        assertThat(user.subagents()).isEmpty();

        user.list("claude,cursor", true);
        assertThat(user.subagents()).containsExactly("cursor-delegate.md");
    }

    @Test
    void faultySettingsLeaveTheTextsAsTheyAre() throws IOException {
        user.have("cursor claude");
        user.allow();
        sandbox.write(user.config(), "{\"falback\": []}");
        Map<String, String> before = Trees.describe(sandbox.home(), true);

        assertThat(user.install()).contains("left as they are", "unknown key");

        assertThat(Trees.describe(sandbox.home(), true)).isEqualTo(before);
    }

    @Test
    void anUpgradeGivesCodexNothingUntilTheUserAgrees() throws IOException {
        user.have("claude codex");
        String granted = asReleased();

        assertThat(user.install()).contains("to Codex", "If you agree");

        assertThat(user.settings()).hasContent(granted);
        assertThat(user.config()).doesNotExist();
        assertThat(user.subagents()).isEmpty();
        assertThat(sandbox.workspace().resolve(RULE)).content().doesNotContain("Codex", "an earlier release");

        user.list("claude,codex", true);
        assertThat(user.settings()).content().contains("ask_codex").doesNotContain("cursor");
    }

    @Test
    void anUpgradeKeepsCursorsSubagentUnderAnOldListUntilThatListChanges() throws IOException {
        user.have("cursor claude codex");
        String granted = asReleased();
        sandbox.write(user.config(), "{\"fallback\": [\"claude:haiku\"]}");

        user.install();
        assertThat(user.install()).contains("as before the upgrade");

        assertThat(user.subagents()).containsExactly("cursor-delegate.md");
        assertThat(subagent("cursor")).content().contains("word for word");
        assertThat(user.settings()).hasContent(granted);

        user.list("claude:haiku", false);
        assertThat(user.subagents()).isEmpty();
        assertThat(user.rules("allow")).containsExactly("job_result", "bridge_status");
    }

    /** Leaves the texts, the record and the rules as `install --allow` and `init` of release 0.2.0 did. Returns the settings. */
    private String asReleased() throws IOException {
        InstallRecord record = new InstallRecord(new Layout(sandbox.environment()).recordFile());
        for (Path text :
                List.of(subagent("cursor"), snippet(), sandbox.workspace().resolve(RULE))) {
            sandbox.write(text, "an earlier release");
            record.put(InstallRecord.Section.TEXTS, text, InstallRecord.digest(Files.readAllBytes(text)));
        }
        record.put(InstallRecord.Section.REPOSITORIES, sandbox.workspace(), "");
        return Files.readString(sandbox.write(user.settings(), """
                {"permissions": {
                  "allow": ["mcp__agent-bridge__ask_cursor", "mcp__agent-bridge__job_result",
                    "mcp__agent-bridge__list_cursor_models", "mcp__agent-bridge__second_opinion",
                    "mcp__agent-bridge__bridge_status"],
                  "ask": ["mcp__agent-bridge__ask_cursor(mode:write)"]}}
                """));
    }

    private Path subagent(String agent) {
        return sandbox.home().resolve(".claude/agents/" + agent + "-delegate.md");
    }

    private Path snippet() {
        return sandbox.state().resolve("claude-md-snippet.md");
    }
}
