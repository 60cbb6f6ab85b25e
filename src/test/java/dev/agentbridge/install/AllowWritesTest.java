package dev.agentbridge.install;

import static dev.agentbridge.install.InstallChoices.Writes.ASK_FIRST;
import static dev.agentbridge.install.InstallChoices.Writes.UNASKED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.cli.Commands;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The question before each write stops only when the user says so, and comes back when they take that back. */
class AllowWritesTest {
    private static final String CURSORS_WRITES = "ask_cursor(mode:write)";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Installing user = new Installing(sandbox);

    @Test
    void theChoiceOutlivesLaterInstallsUntilItIsTakenBack() throws IOException {
        user.have("cursor claude");
        assertThat(user.install()).contains("\"don't ask again\" can't", "--allow-writes");
        assertThat(user.allow()).contains("\"don't ask again\" can't", "--allow-writes");
        assertThat(doctor()).contains("write calls ask first", "install --allow-writes");

        assertThat(user.writes(UNASKED)).contains("add ask_claude to Cursor's allowlist");
        user.install();
        user.allow();
        assertThat(user.rules("allow")).contains("ask_cursor");
        assertThat(user.rules("ask")).isEmpty();
        assertThat(doctor()).contains("write calls also run without asking").doesNotContain("--allow-writes");

        user.writes(ASK_FIRST);
        assertThat(user.rules("ask")).containsExactly(CURSORS_WRITES);
        assertThat(user.rules("allow")).contains("ask_cursor");
        assertThat(user.answering(true)).as("that was a no").isEmpty();
    }

    @Test
    void theChoiceCoversNeitherALaterAgentNorOneThatLeftTheListAndCameBack() throws IOException {
        user.have("cursor claude codex");
        user.list("cursor,claude", false);
        user.writes(UNASKED);

        user.list("cursor,codex,claude", true);
        assertThat(user.rules("ask")).containsExactly("ask_codex(mode:write)");

        user.list("codex,claude", false);
        assertThat(user.rules("ask")).contains(CURSORS_WRITES);
        assertThat(codexConfig()).content().contains("tools.ask_claude").doesNotContain("ask_cursor");

        user.list("cursor,claude", true);
        assertThat(user.rules("ask")).contains(CURSORS_WRITES);
    }

    @Test
    void takingItBackReachesEveryLogin() throws IOException {
        user.have("cursor claude");
        Path work = Files.createDirectory(sandbox.root().resolve("work"));
        sandbox.set("CLAUDE_CONFIG_DIR", work);
        user.writes(UNASKED);
        sandbox.unset("CLAUDE_CONFIG_DIR");

        user.writes(ASK_FIRST);

        assertThat(work.resolve("settings.json")).content().contains(CURSORS_WRITES);
        assertThat(user.rules("ask")).containsExactly(CURSORS_WRITES);
        assertThat(user.rules("allow")).isEmpty();
    }

    @Test
    void theDoctorNamesAProjectsRuleThatStillAsks() throws IOException {
        user.have("cursor claude");
        user.writes(UNASKED);
        Path project = sandbox.write(
                ".claude/settings.json",
                "{\"permissions\": {\"ask\": [\"mcp__agent-bridge__" + CURSORS_WRITES + "\"]}}");

        assertThat(doctor())
                .contains("write calls ask first", "for writes from " + project)
                .doesNotContain("--allow-writes");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"model\": \"opus\"}",
                "{\n  \"permissions\": {\n    \"deny\": [\"Read(.env)\"]\n  }\n}\n",
                "{\"permissions\": {\"allow\": [\"mcp__agent-bridge__ask_cursor\"], \"ask\": [\"Bash\", \"mcp__agent-bridge__ask_cursor(mode:write)\"]}}"
            })
    void anUninstallLeavesTheRulesAsTheUserHadThem(String settings) throws IOException {
        user.have("cursor claude");
        sandbox.write(user.settings(), settings);
        user.allow();
        user.writes(UNASKED);
        assertThat(user.rules("ask")).doesNotContain(CURSORS_WRITES);

        assertThat(Commands.run(sandbox, "uninstall").exitCode()).isZero();

        assertThat(user.settings()).content().isEqualTo(settings);
    }

    @Test
    void anUninstallDeletesAFileThatHeldOnlyOurRules() throws IOException {
        user.have("cursor claude codex");
        user.writes(UNASKED);

        Commands.run(sandbox, "uninstall");

        assertThat(user.settings()).doesNotExist();
        assertThat(codexConfig()).doesNotExist();
    }

    @Test
    void aTerminalAsksAboutReadsAndThenWritesAndRemembersANo() throws IOException {
        user.have("cursor claude");

        assertThat(user.answering()).hasSize(1);
        assertThat(user.settings()).as("the end of the input grants nothing").doesNotExist();

        assertThat(user.answering(true, false))
                .satisfiesExactly(
                        reads -> assertThat(reads).contains("read-only tasks, and so your code, to Cursor"),
                        writes -> assertThat(writes).contains("\"don't ask again\" can't", "any command"));
        assertThat(user.rules("ask")).containsExactly(CURSORS_WRITES);
        assertThat(user.answering(true, true)).isEmpty();
    }

    @Test
    void aNoToReadsIsNotFollowedByTheQuestionAboutWrites() throws IOException {
        user.have("cursor claude");

        assertThat(user.answering(false, true)).hasSize(1);

        assertThat(user.settings()).doesNotExist();
    }

    @Test
    void eachHostGetsOnlyItsOwnYes() throws IOException {
        user.have("claude codex");
        user.list("claude,codex", false);

        assertThat(user.answering(true, true, false)).last().asString().contains("outside Codex's sandbox");

        assertThat(user.rules("allow")).contains("ask_codex");
        assertThat(user.rules("ask")).isEmpty();
        assertThat(codexConfig()).content().doesNotContain("approve");
    }

    @Test
    void codexIsApprovedOnlyWithWritesAndGetsItsFileBack() throws IOException {
        user.have("claude codex");
        user.list("claude,codex", true);
        String before = Files.readString(codexConfig());
        assertThat(doctor()).contains("Codex asks before each call to Claude Code");

        assertThat(user.writes(UNASKED)).doesNotContain("Codex asks");
        user.install();
        assertThat(doctor()).contains("Codex calls Claude Code without asking, also to write");

        user.writes(ASK_FIRST);
        assertThat(codexConfig()).content().isEqualTo(before);
    }

    @Test
    void theUsersOwnModesInCodexStayAndAreNamed() throws IOException {
        user.have("cursor claude codex");
        user.list("cursor,claude", false);
        Files.writeString(codexConfig(), """
                default_tools_approval_mode = "approve"
                [mcp_servers.agent-bridge.tools.ask_cursor]
                approval_mode = "prompt"
                """, StandardOpenOption.APPEND);
        String own = Files.readString(codexConfig());

        assertThat(user.writes(UNASKED)).contains("asks before each call to Cursor", "Remove your own approval_mode");
        assertThat(user.writes(ASK_FIRST)).contains("Codex calls Claude Code without asking", "or every tool");

        assertThat(codexConfig()).content().isEqualTo(own);
    }

    private Path codexConfig() {
        return sandbox.home().resolve(".codex/config.toml");
    }

    private String doctor() {
        return Commands.run(sandbox, "doctor").stdout();
    }
}
